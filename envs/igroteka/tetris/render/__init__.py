"""The terminal of the original, as text and as a green screen, and a person's keys."""

from igroteka.tetris.render.screens import KeyboardScreen, PlacementScreen

__all__ = ["KeyboardScreen", "PlacementScreen"]
