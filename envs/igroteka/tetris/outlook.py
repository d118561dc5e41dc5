"""Where the falling piece would land after each number of turns and of steps sideways.

It goes by the heights of the columns alone, as if the piece came from above the well. All the
rotations of a piece lie in one box, 4 wide, so the same ground serves them all. The places are
measured side by side, a byte each, which is several times faster than one at a time.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.records import Lined
from igroteka.engine.shuffles import picker
from igroteka.engine.simd import (
    Vector,
    convert,
    greater,
    least,
    lesser,
    load,
    repeated,
    same,
    store,
    where,
)
from igroteka.kit import inlined, wide
from igroteka.tetris.pieces import (
    HOME_COLUMN,
    SHAPE_WIDTH,
    SHAPES,
    SPAN,
    TOPSIDE,
    TURNED,
    UNDERSIDE,
    WIDTH,
)
from igroteka.tetris.state import KEYBOARD_HEIGHT, PADDED_WIDTH, Falling, Well

TURNS = 4
FARTHEST_LEFT = 5  # steps; with 4 to the right, that covers the well from where a piece appears
MARKS = 3  # fit, depth and contact
OUTLOOK = MARKS * TURNS * WIDTH
FULL_MARK = 8

_PLACES = TURNS * WIDTH  # one for each place, in the order of the observation
_BOX_LEFT = HOME_COLUMN.min()  # at the start
_OVERHANG = HOME_COLUMN.max() - _BOX_LEFT  # how far the box can stand out of the well
_WALL = KEYBOARD_HEIGHT + SPAN  # so high that a piece on it is above any landing

Bytes = NDArray[np.int8]


def _profile(shape: int) -> Bytes:
    """Over the box and a column on each side: underside, presence, and the height of a flank."""
    first, width = 1 + HOME_COLUMN[shape] - _BOX_LEFT, SHAPE_WIDTH[shape]
    underside, present, flank = profile = np.zeros((3, SPAN + 2), np.int8)
    underside[:] = _WALL
    underside[first : first + width] = UNDERSIDE[shape, :width]
    present[first : first + width] = -1
    flank[[first - 1, first + width]] = TOPSIDE[shape, [0, width - 1]]
    return profile


def _by_place(shape: int) -> Bytes:
    profiles = []
    for _ in range(TURNS):
        profiles.append(_profile(shape))
        shape = TURNED[shape]
    return np.repeat(np.stack(profiles, axis=-1), WIDTH, axis=-1)


# Each is by [shape, column, place].
_UNDERSIDE, _PRESENT, _FLANK = np.stack(
    [_by_place(shape) for shape in range(SHAPES)], axis=1
).copy()

# The heights between thick walls, from the first column that any profile can reach.
_COLUMNS = np.arange(32) - FARTHEST_LEFT - _OVERHANG - 1
_lay_ground = picker([column if 0 <= column < WIDTH else -1 for column in _COLUMNS], _WALL)

Ground = Annotated[Bytes, Lined(len(_COLUMNS))]


@inlined
def write_outlook(well: Well, piece: Falling, ground: Bytes, out: NDArray[np.float32]) -> None:
    shape = piece.shape_index
    here = piece.left - wide(HOME_COLUMN[shape]) + _BOX_LEFT + _OVERHANG
    _lay_ground(ground, 0, well.columns, 0)
    lowest = least(load(ground, FARTHEST_LEFT, PADDED_WIDTH))
    bottom = gaps = contact = same(np.int8(0), _PLACES)
    for i in range(1, SPAN + 1):
        bottom = greater(bottom, _under(ground, here + i) - load(_UNDERSIDE[shape, i], 0, _PLACES))
    for i in range(1, SPAN + 1):
        gap = bottom - (_under(ground, here + i) - load(_UNDERSIDE[shape, i], 0, _PLACES))
        gaps = gaps + (gap & load(_PRESENT[shape, i], 0, _PLACES))
    for i in range(SPAN + 2):
        rise = _excess(_under(ground, here + i), bottom)
        contact = contact + lesser(rise, load(_FLANK[shape, i], 0, _PLACES))
    inside = bottom <= KEYBOARD_HEIGHT
    fit = where(gaps == 0, FULL_MARK, _excess(same(np.int8(3), _PLACES), gaps))
    depth = _excess(same(lowest, _PLACES) + FULL_MARK, bottom)
    _write_mark(out, 0, where(inside, fit, 0))
    _write_mark(out, 1, where(inside, depth, 0))
    _write_mark(out, 2, where(inside, contact, 0))


@inlined
def _under(ground: Bytes, first: int) -> Vector:
    """The height under one column of the profile, at each place."""
    return repeated(load(ground, first, PADDED_WIDTH), WIDTH, TURNS)


@inlined
def _write_mark(out: NDArray[np.float32], mark: int, eighths: Vector) -> None:
    store(out, mark * _PLACES, convert(eighths, np.float32) * (1 / FULL_MARK))


@inlined
def _excess(high: Vector, low: Vector) -> Vector:
    """By how much one is above the other, or 0. Without signs that is a single instruction."""
    high, low = convert(high, np.uint8), convert(low, np.uint8)
    return convert(where(high > low, high - low, 0), np.int8)
