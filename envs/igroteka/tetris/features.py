"""The nine afterstate features of the literature, for all placements at once.

Each placement's board is laid out in a lane of its own. The measuring loops then run across the
lanes in 16-bit vector instructions, several times faster than a board at a time.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.primitives import copy_items, count_bits, count_bits16, rotate16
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

LANES = 48  # the 40 placements, rounded up to whole vectors
_DEPTH_BITS = MAX_HEIGHT.bit_length()

Lanes = NDArray[np.uint16]


class Scan(Record):
    """What the scan down the rows remembers; but for `steps`, a bit for each column."""

    cells: Annotated[Lanes, Shape(LANES)]
    above: Annotated[Lanes, Shape(LANES)]
    covered: Annotated[Lanes, Shape(LANES)]
    in_well: Annotated[Lanes, Shape(LANES)]
    depth: Annotated[Lanes, Shape(_DEPTH_BITS, LANES)]  # into a well: each binary digit apart
    peaks: Annotated[Lanes, Shape(2, LANES)]  # columns whose top is one row up, and two
    steps: Annotated[Lanes, Shape(LANES)]  # a bit for each difference of heights seen
    hollow: Annotated[Lanes, Shape(LANES)]  # on the way up: an empty cell lies below


class Afterstates(Record):
    features: Annotated[Lanes, Shape(FEATURES, LANES)]
    placed: int
    used_lanes: Annotated[NDArray[np.uint8], Shape(PLACEMENTS)]  # the first `placed` of them
    scan: Scan
    rows: Annotated[Lanes, Shape(MAX_HEIGHT + SPAN, LANES)]
    top: int  # every lane is empty from this row up


@compiled
def survey(boards: Afterstates, game: PlacementGame) -> None:
    """Measure every safe placement of the game's piece."""
    copy_well(boards, game.well)
    for placement in range(PLACEMENTS):
        bottom = wide(game.landings[placement])
        if bottom != NOWHERE:
            place(boards, placement, shape_of(game.piece, placement), placement % WIDTH, bottom)
    measure(boards, game.well.height)


@inlined
def copy_well(boards: Afterstates, well: Well) -> None:
    clear(boards.features)
    boards.placed = 0
    boards.top = stack_height(well) + SPAN
    for row in range(boards.top):
        cells = well.rows[row]
        for lane in range(LANES):
            boards.rows[row, lane] = cells


@inlined
def place(boards: Afterstates, lane: int, shape: int, left: int, bottom: int) -> None:
    """Lay a shape into a lane's board, and take the two features of the move itself."""
    boards.used_lanes[boards.placed] = lane
    boards.placed += 1
    boards.features[Feature.LANDING_HEIGHT, lane] = 2 * bottom + wide(SHAPE_HEIGHT[shape]) - 1
    full = False
    for i in range(SPAN):
        cells = wide(boards.rows[bottom + i, lane]) | wide(SHAPE_ROWS[shape, i]) << left
        boards.rows[bottom + i, lane] = cells
        full |= cells == FULL_ROW
    if full:
        _erode(boards, lane, shape, bottom)


@compiled
def _erode(boards: Afterstates, lane: int, shape: int, bottom: int) -> None:
    cleared = own_cells = 0
    for row in range(bottom, boards.top):
        cells = boards.rows[row, lane]
        boards.rows[row, lane] = 0
        if cells == FULL_ROW:
            cleared += 1
            own_cells += count_bits(SHAPE_ROWS[shape, row - bottom])
        else:
            boards.rows[row - cleared, lane] = cells
    boards.features[Feature.ERODED_CELLS, lane] = cleared * own_cells


@compiled
def measure(boards: Afterstates, height: int) -> None:
    """Take the seven features of each lane's board."""
    scan, features = boards.scan, boards.features
    clear(scan)
    top = min(boards.top, height)
    for row in range(top - 1, -1, -1):
        _load_row(boards, row)
        for lane in range(LANES):
            cells = wide(scan.cells[lane])
            _count_transitions(boards, lane, cells)
            _count_holes(boards, lane, cells)
            _count_wells(boards, lane, cells)
            _note_steps(scan, lane, cells)
    for row in range(top):
        _load_row(boards, row)
        for lane in range(LANES):
            cells, hollow = wide(scan.cells[lane]), wide(scan.hollow[lane])
            _add(boards, Feature.HOLE_DEPTH, lane, count_bits16(cells & hollow))
            scan.hollow[lane] = hollow | cells ^ FULL_ROW
    for lane in range(LANES):  # the floor, and the empty rows that were skipped
        floor = count_bits16(wide(scan.above[lane]) ^ FULL_ROW)
        _add(boards, Feature.COLUMN_TRANSITIONS, lane, floor)
        _add(boards, Feature.ROW_TRANSITIONS, lane, 2 * (height - top))
        _note_steps(scan, lane, FULL_ROW)
        features[Feature.DIVERSITY, lane] = count_bits16(scan.steps[lane])


@inlined
def _load_row(boards: Afterstates, row: int) -> None:
    """With the row in a fixed place, the compiler can prove that the lanes are independent."""
    copy_items(boards.scan.cells, 0, boards.rows[row], 0, LANES)


@inlined
def _add(boards: Afterstates, feature: Feature, lane: int, amount: int) -> None:
    boards.features[feature, lane] = wide(boards.features[feature, lane]) + amount


@inlined
def _count_transitions(boards: Afterstates, lane: int, cells: int) -> None:
    empty = cells ^ FULL_ROW  # beyond the walls nothing is empty
    sideways = empty ^ rotate16(empty, 1)
    downwards = cells ^ wide(boards.scan.above[lane])
    _add(boards, Feature.ROW_TRANSITIONS, lane, count_bits16(sideways))
    _add(boards, Feature.COLUMN_TRANSITIONS, lane, count_bits16(downwards))
    boards.scan.above[lane] = cells


@inlined
def _count_holes(boards: Afterstates, lane: int, cells: int) -> None:
    holes = count_bits16(wide(boards.scan.covered[lane]) & (cells ^ FULL_ROW))
    _add(boards, Feature.HOLES, lane, holes)
    _add(boards, Feature.ROWS_WITH_HOLES, lane, min(holes, 1))


@inlined
def _count_wells(boards: Afterstates, lane: int, cells: int) -> None:
    """Each cell of a well adds how deep in the well it is, which sums to d(d+1)/2."""
    scan = boards.scan
    empty = cells ^ FULL_ROW
    walled = (rotate16(empty, 1) | rotate16(empty, -1)) ^ 0xFFFF
    in_well = (wide(scan.in_well[lane]) | walled) & empty
    scan.in_well[lane] = in_well
    carry, total = in_well, 0
    for digit in range(_DEPTH_BITS):  # add 1 to the depths of all ten columns at once
        old = wide(scan.depth[digit, lane]) & in_well
        scan.depth[digit, lane] = old ^ carry
        total += count_bits16(old ^ carry) << digit
        carry &= old
    _add(boards, Feature.WELLS, lane, total)


@inlined
def _note_steps(scan: Scan, lane: int, cells: int) -> None:
    """Compare the columns whose top is in this row with neighbours up to two rows higher."""
    here = cells & (wide(scan.covered[lane]) ^ FULL_ROW)
    one_up, two_up = wide(scan.peaks[0, lane]), wide(scan.peaks[1, lane])
    steps = wide(scan.steps[lane])
    steps |= 1 if here & rotate16(two_up, 1) else 0
    steps |= 2 if here & rotate16(one_up, 1) else 0
    steps |= 4 if here & rotate16(here, 1) else 0
    steps |= 8 if one_up & rotate16(here, 1) else 0
    steps |= 16 if two_up & rotate16(here, 1) else 0
    scan.steps[lane] = steps
    scan.peaks[0, lane], scan.peaks[1, lane] = here, one_up
    scan.covered[lane] = wide(scan.covered[lane]) | cells
