"""The nine afterstate features of the literature, for all placements at once.

Each placement's board is laid out in a slot of its own, where a row is a number with a bit for each
column. Sixteen boards are then measured at once.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.primitives import count_bits, lowest_bit
from igroteka.engine.records import Lined
from igroteka.engine.simd import Vector, bits_of, lesser, load, ones_in, same, store
from igroteka.kit import Record, Shape, clear, compiled, inlined, wide
from igroteka.tetris.pieces import FULL_ROW, SHAPE_HEIGHT, SHAPE_ROWS, SPAN, WIDTH
from igroteka.tetris.rules.placement import shape_of
from igroteka.tetris.rules.well import stack_height
from igroteka.tetris.state import MAX_HEIGHT, NOWHERE, PLACEMENTS, PlacementGame, Well


class Feature(IntEnum):
    LANDING_HEIGHT = 0  # kept in half rows
    ERODED_CELLS = 1
    ROW_TRANSITIONS = 2
    COLUMN_TRANSITIONS = 3
    HOLES = 4
    WELLS = 5
    HOLE_DEPTH = 6
    ROWS_WITH_HOLES = 7
    DIVERSITY = 8


FEATURES = len(Feature)
UNITS = np.array([0.5] + [1.0] * (FEATURES - 1), np.float32)
CEILINGS = np.array(  # what no feature can pass in the tallest well
    [
        MAX_HEIGHT,
        SPAN * SPAN,
        WIDTH * MAX_HEIGHT,
        WIDTH * (MAX_HEIGHT + 1),
        WIDTH * MAX_HEIGHT,
        WIDTH * MAX_HEIGHT * (MAX_HEIGHT + 1) // 2,
        WIDTH * MAX_HEIGHT,
        MAX_HEIGHT,
        5,
    ]
)

SLOTS = 48  # the 40 placements, rounded up to whole runs
_RUN = 16  # slots that are measured at once
_DEPTH_BITS = MAX_HEIGHT.bit_length()

Words = NDArray[np.uint16]


class Afterstates(Record):
    features: Annotated[Words, Lined(FEATURES, SLOTS)]
    placed: int
    used_slots: Annotated[NDArray[np.uint8], Shape(PLACEMENTS)]  # the first `placed` of them
    last_slot: int
    top: int  # every slot is empty from this row up
    rows: Annotated[Words, Lined(MAX_HEIGHT + SPAN, SLOTS)]
    depths: Annotated[Words, Lined(_DEPTH_BITS * _RUN)]  # into a well: each binary digit apart


@compiled
def survey(boards: Afterstates, game: PlacementGame) -> None:
    """Measure every safe placement of the game's piece."""
    copy_well(boards, game.well)
    safe = bits_of(load(game.landings, 0, PLACEMENTS) > NOWHERE)
    while safe:
        placement = lowest_bit(safe)
        safe &= safe - 1
        shape, bottom = shape_of(game.piece, placement), wide(game.landings[placement])
        place(boards, placement, shape, placement % WIDTH, bottom)
    measure(boards, game.well.height)


@inlined
def copy_well(boards: Afterstates, well: Well) -> None:
    clear(boards.features)
    boards.placed = boards.last_slot = 0
    boards.top = stack_height(well) + SPAN
    for row in range(boards.top):
        store(boards.rows[row], 0, same(well.rows[row], SLOTS))


@inlined
def place(boards: Afterstates, slot: int, shape: int, left: int, bottom: int) -> None:
    """Lay a shape into a slot's board, and take the two features of the move itself."""
    boards.used_slots[boards.placed] = slot
    boards.placed, boards.last_slot = boards.placed + 1, max(boards.last_slot, slot)
    boards.features[Feature.LANDING_HEIGHT, slot] = 2 * bottom + wide(SHAPE_HEIGHT[shape]) - 1
    full = False
    for i in range(SPAN):
        cells = wide(boards.rows[bottom + i, slot]) | (wide(SHAPE_ROWS[shape, i]) << left)
        boards.rows[bottom + i, slot] = cells
        full |= cells == FULL_ROW
    if full:
        _erode(boards, slot, shape, bottom)


@compiled
def _erode(boards: Afterstates, slot: int, shape: int, bottom: int) -> None:
    cleared = own_cells = 0
    for row in range(bottom, boards.top):
        cells = boards.rows[row, slot]
        boards.rows[row, slot] = 0
        if cells == FULL_ROW:
            cleared += 1
            own_cells += count_bits(SHAPE_ROWS[shape, row - bottom])
        else:
            boards.rows[row - cleared, slot] = cells
    boards.features[Feature.ERODED_CELLS, slot] = cleared * own_cells


@compiled
def measure(boards: Afterstates, height: int) -> None:
    """Take the seven features of each used slot's board."""
    top = min(boards.top, height)
    for first in range(0, boards.last_slot + 1, _RUN):
        _count_transitions(boards, first, top, height)
        _count_holes(boards, first, top)
        _count_wells(boards, first, top)
        _count_steps(boards, first, top)


@inlined
def _in_all(value: int) -> Vector:
    return same(np.uint16(value), _RUN)


@inlined
def _row(boards: Afterstates, row: int, first: int) -> Vector:
    return load(boards.rows[row], first, _RUN)


@inlined
def _note(boards: Afterstates, feature: Feature, first: int, values: Vector) -> None:
    store(boards.features[wide(feature)], first, values)


@inlined
def _count_transitions(boards: Afterstates, first: int, top: int, height: int) -> None:
    """The walls and the floor are filled, so each empty row has two."""
    sideways, upwards, below = _in_all(2 * (height - top)), _in_all(0), _in_all(FULL_ROW)
    for row in range(top):
        cells = _row(boards, row, first)
        empty = cells ^ FULL_ROW
        sideways = sideways + ones_in(empty ^ (empty << 1))
        upwards, below = upwards + ones_in(cells ^ below), cells
    _note(boards, Feature.ROW_TRANSITIONS, first, sideways)
    _note(boards, Feature.COLUMN_TRANSITIONS, first, upwards + ones_in(below))


@inlined
def _count_holes(boards: Afterstates, first: int, top: int) -> None:
    holes = holed_rows = depth = covered = hollow = _in_all(0)
    for row in range(top):
        downwards, upwards = _row(boards, top - 1 - row, first), _row(boards, row, first)
        in_row = ones_in(covered & ~downwards)
        holes, holed_rows = holes + in_row, holed_rows + lesser(in_row, 1)
        depth = depth + ones_in(upwards & hollow)
        covered, hollow = covered | downwards, hollow | ~upwards
    _note(boards, Feature.HOLES, first, holes)
    _note(boards, Feature.ROWS_WITH_HOLES, first, holed_rows)
    _note(boards, Feature.HOLE_DEPTH, first, depth)


@inlined
def _count_wells(boards: Afterstates, first: int, top: int) -> None:
    """Each cell of a well adds how deep in the well it is, which sums to d(d+1)/2."""
    total = in_well = _in_all(0)
    for row in range(top - 1, -1, -1):
        empty = _row(boards, row, first) ^ FULL_ROW
        going_on = in_well & empty
        carry = in_well = going_on | (empty & ~(empty << 1) & ~(empty >> 1))
        for digit in range(_DEPTH_BITS):  # add 1 to the depths of all ten columns at once
            old = load(boards.depths, digit * _RUN, _RUN) & going_on
            store(boards.depths, digit * _RUN, old ^ carry)
            total, carry = total + (ones_in(old ^ carry) << digit), carry & old
    _note(boards, Feature.WELLS, first, total)


@inlined
def _count_steps(boards: Afterstates, first: int, top: int) -> None:
    """Compare the columns whose top is in each row with neighbours up to two rows higher."""
    covered = one_up = two_up = level = rise = high_rise = drop = high_drop = _in_all(0)
    for row in range(top - 1, -2, -1):
        cells = _row(boards, row, first) if row >= 0 else _in_all(FULL_ROW)
        here, covered = cells & ~covered, covered | cells
        level = level | (here & (here << 1))
        rise, high_rise = rise | (one_up & (here << 1)), high_rise | (two_up & (here << 1))
        drop, high_drop = drop | (one_up & (here >> 1)), high_drop | (two_up & (here >> 1))
        one_up, two_up = here, one_up
    sloping = lesser(rise, 1) + lesser(high_rise, 1) + lesser(drop, 1) + lesser(high_drop, 1)
    _note(boards, Feature.DIVERSITY, first, lesser(level, 1) + sloping)
