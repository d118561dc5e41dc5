"""Where the falling piece would land after each number of turns and of steps sideways.

It goes by the heights of the columns alone, as if the piece came from above the well. All the
rotations of a piece lie in one box, 4 wide, so the same ground serves them all. The places are
measured side by side, a byte each, which is several times faster than one at a time.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.vectors import picker
from igroteka.kit import Record, Shape, inlined, wide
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
from igroteka.tetris.state import KEYBOARD_HEIGHT, Falling, Well

TURNS = 4
FARTHEST_LEFT = 5  # steps; with 4 to the right, that covers the well from where a piece appears
MARKS = 3  # fit, depth and contact
OUTLOOK = MARKS * TURNS * WIDTH
FULL_MARK = 8

_STRIP = 16  # lanes for each turn: one for each place of the box, then some that stay zero
_LANES = TURNS * _STRIP
_BOX_LEFT = HOME_COLUMN.min()  # at the start
_OVERHANG = HOME_COLUMN.max() - _BOX_LEFT  # how far the box can stand out of the well
_WALL = KEYBOARD_HEIGHT + SPAN  # so high that a piece on it is above any landing

Bytes = NDArray[np.int8]
byte = np.int8  # a cast after each sum keeps the lanes narrow


def _profile(shape: int) -> Bytes:
    """Over the box and a column on each side: underside, presence, and the height of a flank."""
    first, width = 1 + HOME_COLUMN[shape] - _BOX_LEFT, SHAPE_WIDTH[shape]
    underside, present, flank = profile = np.zeros((3, SPAN + 2), byte)
    underside[:] = _WALL
    underside[first : first + width] = UNDERSIDE[shape, :width]
    present[first : first + width] = -1
    flank[[first - 1, first + width]] = TOPSIDE[shape, [0, width - 1]]
    return profile


def _by_lane(shape: int) -> Bytes:
    profiles = []
    for _ in range(TURNS):
        profiles.append(_profile(shape))
        shape = TURNED[shape]
    return np.repeat(np.stack(profiles, axis=-1), _STRIP, axis=-1)


# Each is by [shape, column, lane].
_UNDERSIDE, _PRESENT, _FLANK = np.stack([_by_lane(shape) for shape in range(SHAPES)], axis=1).copy()

_COLUMNS = np.arange(-1, SPAN + 1)[:, None] + np.arange(_LANES) % _STRIP - _OVERHANG
_lay_ground = picker([column if 0 <= column < WIDTH else -1 for column in _COLUMNS.flat], _WALL)
_write_marks = picker(
    [row * _STRIP + shift for row in range(MARKS * TURNS) for shift in range(WIDTH)],
    scale=1 / FULL_MARK,
)


class Workings(Record):
    ground: Annotated[Bytes, Shape((SPAN + 2) * _LANES)]  # by column, then lane
    marks: Annotated[Bytes, Shape(MARKS * _LANES + 2 * _STRIP)]  # between two strips of zeros


@inlined
def look_ahead(well: Well, piece: Falling, work: Workings, out: NDArray[np.float32]) -> None:
    shape, lowest = piece.shape_index, KEYBOARD_HEIGHT
    for column in range(WIDTH):
        lowest = min(lowest, wide(well.columns[column]))
    _lay_ground(work.ground, 0, well.columns, 0)
    for lane in range(_LANES):
        _mark(work, shape, lane, byte(lowest))
    here = piece.left - wide(HOME_COLUMN[shape]) + _BOX_LEFT + _OVERHANG
    _write_marks(out, 0, work.marks, _STRIP + here - FARTHEST_LEFT)


@inlined
def _mark(work: Workings, shape: int, lane: int, lowest: Any) -> None:
    bottom = gaps = contact = zero = byte(0)
    for i in range(1, SPAN + 1):
        bottom = max(bottom, byte(work.ground[i * _LANES + lane] - _UNDERSIDE[shape, i, lane]))
    for i in range(1, SPAN + 1):
        gap = bottom + _UNDERSIDE[shape, i, lane] - work.ground[i * _LANES + lane]
        gaps = byte(gaps + (gap & _PRESENT[shape, i, lane]))
    for i in range(SPAN + 2):
        rise = max(zero, byte(work.ground[i * _LANES + lane] - bottom))
        contact = byte(contact + min(rise, _FLANK[shape, i, lane]))
    inside = byte(-1) if bottom <= byte(KEYBOARD_HEIGHT) else zero
    fit = byte(FULL_MARK) if gaps == zero else max(zero, byte(3 - gaps))
    work.marks[_STRIP + lane] = fit & inside
    work.marks[_STRIP + _LANES + lane] = max(zero, byte(FULL_MARK + lowest - bottom)) & inside
    work.marks[_STRIP + 2 * _LANES + lane] = contact & inside
