"""A small picture of each unit, facing right. Only its upper half is spelled out."""

import functools

import numpy as np
from numpy.typing import NDArray

from igroteka.kit import Frame
from igroteka.viewer.text import Colour

# "#" is hull, "+" dark plating, "o" a light, "*" an engine. The last row is the middle one.
_HALVES = {
    "dart": ("+#.....", ".*##+..", "..##o##"),
    "hauler": (".+++++..", "*#+#+#+.", "*#+#+#o#"),
    "jammer": ("....o..o", ".+..+.+.", "*###+#..", ".##o###o"),
    "lancer": ("++#.......", ".*##+.....", "..##o###oo"),
    "spore": ("...+##+.", "+.+#o##+", ".+###o##", "++#o####"),
    "corvette": ("..+#+o...", "*####+...", ".+###++#o", "*###o###."),
    "sapper": (".+####+o.", "*##+.....", ".###+....", "*##o#+oo."),
    "bulwark": ("....+##o.", ".....+##o", "*+##++##o", "*###o+##o", "*####+##o"),
    "cruiser": ("..++#+......", "*#####++....", ".+#+#####+..", "*####o####oo"),
    "bomber": ("+##+.......", ".+###+.....", "..*####+...", ".+#+#+###+.", "*#####o####"),
    "battleship": (
        "...+#+.+#+....", "*+#########+..", "*##+#o#+#o###+", ".+##########+.", "*####oo######o"
    ),
    "worldbreaker": (
        "....+####+....", "..+########+..", ".+##+##+####+.", "*#########+...", "*#+##+###+o...",
        "*########+ooo.", "*++++++++oooo*",
    ),
    "turret": ("+++...", "+##+..", "+#o##o"),
    "ion_gun": ("+++.o.o.", "+##+#+#.", "+#o####o"),
    "cannon": ("++++......", "+###+.....", "+###+####o", "+#o##+++.."),
    "dome": ("++oo....", "+...oo..", "+#....o.", "+##+..o.", "+#o#+..o"),
}  # fmt: skip

_ENGINE, _LIGHT = (255, 170, 60), (255, 255, 235)


@functools.cache
def icon(name: str, colour: Colour, scale: int, mirrored: bool) -> tuple[Frame, NDArray[np.bool_]]:
    """Its colours, and where it is solid."""
    half = _HALVES[name]
    marks = np.array([list(row) for row in (*half, *half[-2::-1])])[:, :: -1 if mirrored else 1]
    marks = marks.repeat(scale, 0).repeat(scale, 1)
    picture = np.zeros((*marks.shape, 3), np.uint8)
    dark = tuple(part * 11 // 20 for part in colour)
    for mark, shade in {"#": colour, "+": dark, "o": _LIGHT, "*": _ENGINE}.items():
        picture[marks == mark] = shade
    return picture, marks != "."


def stamp(
    frame: Frame, name: str, x: int, y: int, colour: Colour, scale: int, mirrored: bool = False
) -> None:
    """Draw a unit with its middle at (x, y), which must leave it room."""
    picture, solid = icon(name, colour, scale, mirrored)
    top, left = y - solid.shape[0] // 2, x - solid.shape[1] // 2
    frame[top : top + solid.shape[0], left : left + solid.shape[1]][solid] = picture[solid]
