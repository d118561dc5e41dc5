"""The errors of bad input, under their public names."""

from igroteka.support.mistakes import BadType, BadValue, Mistake

__all__ = ["BadType", "BadValue", "Mistake"]
