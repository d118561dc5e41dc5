"""The shared 5x7 font with a shadow; at larger sizes its corners are rounded."""

from enum import Enum
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.render.canvas import Picture, packed, paste
from igroteka.bullet_hell.render.palette import WHITE
from igroteka.viewer.text import CELL_WIDTH, Colour, ink


class Align(Enum):
    LEFT = 0
    CENTRE = 0.5
    RIGHT = 1


def _doubled(lit: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Twice the size, with steps turned into slopes (the Scale2x rule)."""
    around = np.pad(lit, 1)
    rows, columns = (around[:-2, 1:-1], around[2:, 1:-1]), (around[1:-1, :-2], around[1:-1, 2:])
    slopes = (rows[0] != rows[1]) & (columns[0] != columns[1])
    doubled = lit.repeat(2, 0).repeat(2, 1)
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            doubled[i::2, j::2] = np.where(slopes & (row == column), row, lit)
    return doubled


@cache
def _glyph(character: str, colour: Colour, size: float) -> Picture:
    lit = np.pad(ink([character]), ((1, 1), (1, 1)))
    cover = lit.astype(np.float64)
    if size > 1:
        fine = _doubled(_doubled(lit)).repeat(round(2 * size), 0).repeat(round(2 * size), 1)
        cover = fine.reshape(len(fine) // 8, 8, -1, 8).mean((1, 3))
    shadow = np.maximum.reduce([np.roll(cover, step, (0, 1)) for step in ((1, 1), (1, 0), (0, 1))])
    shade = np.linspace(1.15, 0.75 if size > 1 else 0.95, len(cover))[:, None]
    planes = [cover * np.minimum(channel * shade, 255) for channel in colour]
    return packed(np.array([*planes, 255 * np.maximum(cover, 0.85 * shadow)]))


@lru_cache(maxsize=256)
def _line(text: str, colour: Colour, size: float) -> Picture:
    advance, (height, width) = round(CELL_WIDTH * size), _glyph(" ", colour, size).shape
    line = np.zeros((height, advance * len(text) + width), np.uint32)
    for place, character in enumerate(text):
        paste(line, _glyph(character, colour, size), place * advance, 0)
    return line


def write(
    canvas: Picture,
    text: str,
    x: float,
    y: float,
    colour: Colour = WHITE,
    size: float = 1,
    align: Align = Align.LEFT,
    opacity: float = 1,
) -> None:
    """One line, with its top at `y`. `size` is a multiple of a half."""
    left = round(x - align.value * CELL_WIDTH * size * len(text) - size)
    paste(canvas, _line(text, colour, size), left, round(y - size), opacity)
