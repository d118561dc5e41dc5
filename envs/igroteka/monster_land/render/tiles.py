"""Tiles: a ground, and an icon from `data/icons.txt`, where each letter is a colour."""

import functools
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from igroteka.kit import Frame
from igroteka.viewer.text import Colour

ZOOM = 2
TILE = 12 * ZOOM  # pixels

INK, FAINT, GOLDEN, ALARM = (236, 232, 220), (168, 164, 170), (255, 216, 48), (255, 96, 80)
PALETTE: dict[str, Colour] = {
    "k": (28, 24, 30),
    "d": (92, 92, 104),
    "s": (158, 160, 170),
    "w": (244, 244, 236),
    "n": (104, 64, 34),
    "t": (206, 164, 100),
    "f": (244, 196, 156),
    "r": (208, 44, 44),
    "o": (214, 126, 26),
    "y": (255, 216, 48),
    "m": (30, 72, 44),
    "e": (40, 200, 110),
    "l": (200, 240, 150),
    "c": (130, 204, 244),
    "b": (44, 62, 140),
    "p": (140, 72, 176),
}
GRASS: Colour = (104, 156, 76)
DEEP: Colour = (44, 104, 184)
GROUNDS: dict[str, Colour] = {
    "unseen": (72, 104, 62),
    "swamp": (92, 124, 74),
    "shallows": (84, 152, 204),
    "water": DEEP,
    "sunken_gold": DEEP,
    "river_gate": DEEP,
    "rock": (112, 106, 96),
}


@functools.cache
def _icons() -> dict[str, NDArray[np.str_]]:
    text = (Path(__file__).parent.parent / "data" / "icons.txt").read_text(encoding="utf-8")
    icons = {}
    for block in text.strip().split("\n\n"):
        for name, *rows in zip(*map(str.split, block.splitlines()), strict=True):
            icons[name] = np.array([list(row) for row in rows]).repeat(ZOOM, 0).repeat(ZOOM, 1)
    return icons


def stamp(area: Frame, name: str) -> None:
    """Draw an icon, if the name has one, over an area of a tile's size."""
    if (icon := _icons().get(name)) is not None:
        for letter, colour in PALETTE.items():
            area[icon == letter] = colour


@functools.cache
def tile(name: str) -> Frame:
    picture = np.full((TILE, TILE, 3), GROUNDS.get(name, GRASS), np.uint8)
    picture[-1] -= picture[-1] // 12  # a faint grid, to count steps by
    picture[:, -1] -= picture[:, -1] // 12
    stamp(picture, name)
    return picture
