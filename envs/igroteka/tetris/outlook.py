"""Where the falling piece would land after each number of turns and of steps sideways.

It goes by the heights of the columns alone, as if the piece came from above the well. All the
rotations of a piece lie in one box, 4 wide, so the same ground serves them all. The places are
measured side by side, a byte each, which is several times faster than one at a time.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.lanes import (
    Lanes,
    greater,
    least,
    lesser,
    load,
    numbered,
    repeated,
    same,
    store,
    where,
)
from igroteka.engine.records import Lined
from igroteka.engine.vectors import picker
from igroteka.kit import Record, inlined, wide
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
from igroteka.tetris.state import COLUMN_LANES, KEYBOARD_HEIGHT, Falling, Well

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


def _profile(shape: int) -> Bytes:
    """Over the box and a column on each side: underside, presence, and the height of a flank."""
    first, width = 1 + HOME_COLUMN[shape] - _BOX_LEFT, SHAPE_WIDTH[shape]
    underside, present, flank = profile = np.zeros((3, SPAN + 2), np.int8)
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

# A strip of heights for each column of the profile, between thick walls.
_COLUMNS = np.add.outer(np.arange(SPAN + 2), np.arange(_STRIP)).ravel() - 1 - _OVERHANG
_lay_ground = picker([column if 0 <= column < WIDTH else -1 for column in _COLUMNS], _WALL)
_write_marks = picker(
    [row * _STRIP + shift for row in range(MARKS * TURNS) for shift in range(WIDTH)],
    scale=1 / FULL_MARK,
)


class Workings(Record):
    ground: Annotated[Bytes, Lined(len(_COLUMNS))]
    marks: Annotated[Bytes, Lined((MARKS + 2) * _LANES)]  # between two rows of zeros


@inlined
def look_ahead(well: Well, piece: Falling, work: Workings) -> None:
    shape, heights = piece.shape_index, load(well.columns, 0, COLUMN_LANES)
    lowest = least(where(numbered(0, COLUMN_LANES) < WIDTH, heights, _WALL))
    _lay_ground(work.ground, 0, well.columns, 0)
    bottom = gaps = contact = same(np.int8(0), _LANES)
    for i in range(1, SPAN + 1):
        bottom = greater(bottom, _ground(work, i) - load(_UNDERSIDE[shape, i], 0, _LANES))
    for i in range(1, SPAN + 1):
        gap = bottom + load(_UNDERSIDE[shape, i], 0, _LANES) - _ground(work, i)
        gaps = gaps + (gap & load(_PRESENT[shape, i], 0, _LANES))
    for i in range(SPAN + 2):
        rise = greater(_ground(work, i) - bottom, 0)
        contact = contact + lesser(rise, load(_FLANK[shape, i], 0, _LANES))
    inside, fit = bottom <= KEYBOARD_HEIGHT, where(gaps == 0, FULL_MARK, greater(3 - gaps, 0))
    store(work.marks, _LANES, where(inside, fit, 0))
    store(work.marks, 2 * _LANES, where(inside, greater(FULL_MARK + lowest - bottom, 0), 0))
    store(work.marks, 3 * _LANES, where(inside, contact, 0))


@inlined
def _ground(work: Workings, column: int) -> Lanes:
    return repeated(load(work.ground, column * _STRIP, _STRIP), TURNS)


@inlined
def write_outlook(piece: Falling, work: Workings, out: NDArray[np.float32]) -> None:
    """Best called a while after `look_ahead`: a load that straddles fresh stores waits for them."""
    here = piece.left - wide(HOME_COLUMN[piece.shape_index]) + _BOX_LEFT + _OVERHANG
    _write_marks(out, 0, work.marks, _LANES + here - FARTHEST_LEFT)
