"""A picture of each unit, of any size."""

import functools

import numpy as np
from numpy.typing import NDArray

from igroteka.fleet_battle.catalogue import NAMES
from igroteka.kit import Frame
from igroteka.viewer.text import Colour

# The upper half of a unit that faces right, as layers of polygons between -10 and 10. A layer is
# "#" hull, "+" dark plating, "o" a light or "*" an engine, and then its corners.
_HALVES = {
    "dart": "* -7,0 -4,1.5 -4,0; + -6,6 -3,5 2,1 -4,1; # -4,0 -4,2 1,2 8,0; o 0,0 1,1 4,0",
    "hauler": "* -10,2 -7,4 -7,0; + -7,0 -7,3 6,3 6,0; # -7,1 -7,6 -2,6 -2,1; "
    "# -1,1 -1,6 4,6 4,1; # 5,0 5,3 8,2 9,0; o 6,0 6,1.2 8,0",
    "jammer": "* -9,0 -5,2 -5,0; + -3,1 -6,7 -4,7 0,1; # -6,0 -5,3 0,3 2,0; "
    "# 1,0 2,4 6,7 4,3 3.5,0; + 2,0 2,0.7 7,0.7 7,0; o 6,0 7.5,1.5 9,0; o -6,6 -6,8 -4,8 -4,6",
    "lancer": "* -10,0 -7,1.5 -7,0; + -9,6 -6,5 -2,1 -7,1; # -7,0 -7,2.2 -1,2.2 3,0; "
    "o -1,0 -1,0.8 10,0.4 10,0",
    "spore": "+ -9,6 -4,5 0,5 -2,1 -5,3; + -10,0 -3,2 -3,0; "
    "# -4,0 -3,4 0,6 4,6 7,3.5 8,0; + 0,0 1,2.5 4,3 6,0; o 2,0 3,1.5 5,0",
    "corvette": "* -10,2.5 -7,4 -7,1; + -7,1 -7,6 -2,6 1,2; o -3,4.5 -3,5.6 5,5.6 5,4.5; "
    "# -7,0 -6,3 3,3 9,1 9,0; o 2,0 2,1.2 6,0",
    "sapper": "* -10,0 -7,2 -7,0; + -6,2 -4,7 4,7 9,4 3,4.5 -1,4 -1,1; # -7,0 -7,3 -2,4 3,2 3,0; "
    "o 6,4 7,5.5 10,3.5; o -2,0 -1,1.3 2,0",
    "bulwark": "* -10,0 -7,2.5 -7,0; + -7,0 -7,4 3,3 3,0; # -1,9 3,9 6,5 7,0 2,0 1.5,5; "
    "o 4,9 5,9 8,5 9,0 8,0 7,5; # -6,0 -6,2 -1,2 -1,0",
    "cruiser": "* -10,3 -8,4.5 -8,1.5; + -8,1 -8,6 -4,6 -1,2; # -8,0 -7,3 0,2.5 3,4.5 7,4 9,1 9,0; "
    "+ -4,0 -4,1.2 6,1.2 6,0; o 5,0 5,1.2 10,1 10,0",
    "bomber": "* -8,3 -4,5 -3,1; # -8,9.5 -4,9.5 9,0 -6,0 -3,4; + -5,8 -4,8 3,3 -1,3; "
    "+ -7,0 -6,1.6 4,1.6 4,0; o 3,0 3,1.3 7,0",
    "battleship": "* -10,1.5 -8,3 -8,0; * -10,5 -8,6.5 -8,3.5; + -8,0 -8,7.5 -1,7.5 2,3 2,0; "
    "# -8,0 -8,4 3,4.5 10,1 10,0; o -2,5.5 -2,6.6 6,6.6 6,5.5; + -6,0 -5,2 1,2 3,0; "
    "o -3,0 -2,1 1,0",
    "worldbreaker": "# -9.5,0 -8.5,5 -5,8.5 0,9.7 5,8.5 9,4.5 4,3.5 2,0; "
    "+ -6.5,0 -5.5,4 -2,6.5 3,6.5 5,5 0,4 -2,2.5 -3,0; * 0,0 2,3 5,3 8,0; o 2,0 3.5,1.5 6,0",
    "turret": "+ -6,0 -6,3 -3,6 1,6 4,3 4,0; # -4,0 -3,3 1,3 2,0; o 0,0 0,1 8,1 8,0",
    "ion_gun": "+ -9,0 -3,7 2,0; # -6,0 -3,3.5 0,1.3 7,1.3 7,0; o 2,0 2,3.5 3.3,3.5 3.3,0; "
    "o 5,0 5,2.5 6.3,2.5 6.3,0; o 7,0 8,1.3 10,0",
    "cannon": "+ -9,0 -9,8 3,8 3,0; # -7,0 -7,5.5 0,5.5 2,3 2,0; o 0,1.2 0,3.4 10,3.4 10,1.2",
    "dome": "o -9,0 -8,4.5 -4.5,8 0,9 4.5,8 8,4.5 9,0; + -8,0 -7,4 -4,7 0,8 4,7 7,4 8,0; "
    "# -5,0 -2.5,4.3 2.5,4.3 5,0; o -2,0 0,2 2,0",
}  # fmt: skip

_ENGINE, _LIGHT, _OUTLINE = (255, 170, 60), (255, 255, 235), (8, 9, 20)
_REACH = 10.8  # of a picture from its middle, with the outline
_FINE = 3  # samples along a pixel's side


def _inside(
    corners: NDArray[np.float64], x: NDArray[np.float64], y: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """A point is in a polygon if a ray from it crosses an odd number of sides."""
    inside = np.zeros((y.size, x.size), np.bool_)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, 0), strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


def _icon(kind: int, colour: Colour, size: int) -> NDArray[np.float32]:
    """Red, green and blue, already weighted by the fourth plane: how much of a pixel is covered."""
    steps = ((np.arange(size * _FINE) + 0.5) / (size * _FINE) * 2 - 1) * _REACH
    shades = {"#": colour, "+": [part * 0.55 for part in colour], "o": _LIGHT, "*": _ENGINE}
    picture = np.zeros((len(steps), len(steps), 4), np.float32)
    for layer in _HALVES[NAMES[kind]].split(";"):
        mark, *corners = layer.split()
        points = np.array([corner.split(",") for corner in corners], np.float64)
        picture[_inside(points, steps, abs(steps)[:, None] + 1e-6)] = (*shades[mark], 1)
    solid = picture[..., 3] > 0
    grown = np.any([np.roll(solid, by, axis) for by in (-_FINE, _FINE) for axis in (0, 1)], axis=0)
    picture[grown & ~solid] = (*_OUTLINE, 1)
    return np.asarray(picture.reshape(size, _FINE, size, _FINE, 4).mean(axis=(1, 3)))


@functools.lru_cache(maxsize=512)
def _layers(
    kind: int, colour: Colour, size: int, mirrored: bool
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The share of the background that stays, and what is added to it.

    Both are laid out as a frame is, so that NumPy blends a row at a time and not a pixel.
    """
    icon = _icon(kind, colour, size)[:, :: -1 if mirrored else 1]
    return (1 - icon[..., 3:]).repeat(3, axis=2), icon[..., :3].copy()


def stamp(
    frame: Frame, kind: int, x: int, y: int, colour: Colour, size: int, mirrored: bool = False
) -> None:
    """Draw a unit in a square of `size` around (x, y), which must fit the frame."""
    kept, added = _layers(kind, colour, size, mirrored)
    top, left = y - size // 2, x - size // 2
    area = frame[top : top + size, left : left + size]
    area[:] = area * kept + added
