"""The window: the split screen or the map, and the keyboard that two people share."""

from igroteka.kombat.render.screen import SplitScreen

__all__ = ["SplitScreen"]
