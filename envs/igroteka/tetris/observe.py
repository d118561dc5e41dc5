"""What an agent sees of the Tetris tasks."""

from typing import Annotated, Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from igroteka.engine.observation import layout_of
from igroteka.engine.primitives import copy_items
from igroteka.engine.shuffles import bit_spreader
from igroteka.engine.simd import convert, load, store
from igroteka.kit import Bounds, Observation, Options, Record, Shape, clear, compiled, inlined, wide
from igroteka.tetris import features
from igroteka.tetris.features import CEILINGS, FEATURES, UNITS
from igroteka.tetris.outlook import OUTLOOK, write_outlook
from igroteka.tetris.pieces import (
    FULL_ROW,
    PIECE_CELLS,
    PIECES,
    SHAPE_HEIGHT,
    SHAPE_ROWS,
    SHAPES,
    SPAN,
    WIDTH,
)
from igroteka.tetris.rules.keyboard import SLOWEST_FALL, TOP_ROW, bottom_row, resting_row
from igroteka.tetris.rules.well import count_full, count_holes, gaps_under, rows_with
from igroteka.tetris.state import (
    KEYBOARD_HEIGHT,
    NOWHERE,
    PLACEMENTS,
    TOP_LEVEL,
    KeyboardGame,
    PlacementGame,
    Well,
    World,
)

CELLS = KEYBOARD_HEIGHT * WIDTH
FALLING = 2  # in `board`, where a locked cell is 1
HOLES_SEEN = 50  # more holes than this look alike
_RUN = 8  # columns that are taken at once: two runs overlap to cover the well

# Every possible row, padded to 16 cells so that it can be written with one vector move.
PADDED = 16
ROW_BYTES = ((np.arange(FULL_ROW + 1)[:, None] >> np.arange(PADDED)) & 1).astype(np.uint8).ravel()
_spread_well = bit_spreader(
    [16 * row + column for row in reversed(range(KEYBOARD_HEIGHT)) for column in range(WIDTH)]
)
# Looking a share up is faster than converting and scaling a number.
_OF_ROWS, _OF_FALL, _OF_LEVELS, _OF_HOLES, _OF_SPAN = (
    (np.arange(most + 1) * (1 / most)).astype(np.float32)
    for most in (TOP_ROW, SLOWEST_FALL, TOP_LEVEL, HOLES_SEEN, SPAN)
)
_PREVIEWS = np.outer([0, 1], np.arange(1, PIECES + 2)).astype(np.uint8)  # by whether it is on
# Where a shape's four cells lie in the board, counted from its box's top left corner.
_CELL_OFFSETS = np.array(
    [
        [
            (height - 1 - row) * WIDTH + column
            for row in range(height)
            for column in range(SPAN)
            if (rows[row] >> column) & 1
        ]
        for rows, height in zip(SHAPE_ROWS, SHAPE_HEIGHT, strict=True)
    ]
)

Floats = NDArray[np.float32]


class KeyboardVector(Record):
    cells: Annotated[Floats, Shape(CELLS)]
    falling_shape: Annotated[Floats, Shape(SHAPES)]
    falling_column: Annotated[Floats, Shape(WIDTH)]
    falling_row: float
    gravity: float
    preview: Annotated[Floats, Shape(PIECES)]
    level: float
    heights: Annotated[Floats, Shape(WIDTH)]
    holes: float
    landing_height: float
    landing_gaps: float
    landing_lines: float
    outlook: Annotated[Floats, Shape(OUTLOOK)]


class KeyboardBoard(Record):
    cells: Annotated[NDArray[np.uint8], Shape(CELLS), Bounds(0, FALLING)]
    preview: Annotated[int, Bounds(0, PIECES)]
    level: Annotated[int, Bounds(0, TOP_LEVEL)]


class PlacementVector(Record):
    afterstates: Annotated[Floats, Shape(PLACEMENTS, FEATURES), Bounds(0, CEILINGS)]


@inlined
def write_keyboard_board(game: KeyboardGame, world: World, seat: int, out: KeyboardBoard) -> None:
    _spread_well(out.cells, 0, game.well.rows, 0)
    if not game.over:
        piece = game.falling
        corner = (TOP_ROW - piece.top) * WIDTH + piece.left
        offsets = _CELL_OFFSETS[piece.shape_index]
        for cell in range(PIECE_CELLS):
            out.cells[corner + wide(offsets[cell])] = FALLING
    out.preview = _PREVIEWS[wide(game.preview), game.next_piece]
    out.level = game.level


@inlined
def write_keyboard_vector(game: KeyboardGame, world: World, seat: int, out: KeyboardVector) -> None:
    well, piece = game.well, game.falling
    _spread_well(out.cells, 0, well.rows, 0)
    clear(out.falling_shape)
    clear(out.falling_column)
    clear(out.preview)
    out.falling_shape[piece.shape_index] = 1
    out.falling_column[piece.left] = 1
    out.falling_row = _OF_ROWS[TOP_ROW - piece.top]
    out.gravity = _OF_FALL[piece.waited]
    out.preview[game.next_piece] = game.preview
    out.level = _OF_LEVELS[game.level]
    for first in (0, WIDTH - _RUN):
        heights = convert(load(well.columns, first, _RUN), np.float32)
        store(out.heights, first, heights / KEYBOARD_HEIGHT)
    out.holes = _OF_HOLES[min(count_holes(well), HOLES_SEEN)]
    _write_landing(game, out)
    write_outlook(well, piece, world.scratch[0].ground, out.outlook)


@inlined
def _write_landing(game: KeyboardGame, out: KeyboardVector) -> None:
    """What a drop would do now."""
    well, shape, left = game.well, game.falling.shape_index, game.falling.left
    bottom = bottom_row(game.falling) if game.over else resting_row(well, game.falling)
    out.landing_height = _OF_ROWS[bottom]
    out.landing_gaps = _OF_SPAN[min(gaps_under(well, shape, left, bottom), SPAN)]
    out.landing_lines = _OF_SPAN[count_full(rows_with(well, shape, left, bottom))]


@inlined
def _write_cells(cells: Any, height: int, well: Well) -> None:
    """Write the rows highest first, each over the padding of the one before."""
    for row in range(height - 1, 0, -1):
        start = (height - 1 - row) * WIDTH
        copy_items(cells, start, ROW_BYTES, wide(well.rows[row]) * PADDED, PADDED)
    copy_items(cells, (height - 1) * WIDTH, ROW_BYTES, wide(well.rows[0]) * PADDED, WIDTH)


@compiled
def write_placement_board(game: PlacementGame, world: World, seat: int, out: Any) -> None:
    height = game.well.height
    _write_cells(out, height, game.well)
    for piece in range(PIECES):
        out[height * WIDTH + piece] = piece == game.piece


@compiled
def write_placement_vector(
    game: PlacementGame, world: World, seat: int, out: PlacementVector
) -> None:
    boards = world.scratch[0].boards
    features.survey(boards, game)
    clear(out)
    for i in range(boards.placed):
        placement = wide(boards.used_slots[i])
        for feature in range(FEATURES):
            value = np.float32(boards.features[feature, placement])
            out.afterstates[placement, feature] = value * UNITS[feature]


@compiled
def write_placement_mask(game: PlacementGame, world: World, seat: int, out: Any) -> None:
    for placement in range(PLACEMENTS):
        out[placement] = game.landings[placement] != NOWHERE


def keyboard_vector(options: Options) -> Observation:
    return Observation.of_record(write_keyboard_vector, KeyboardVector)


def keyboard_board(options: Options) -> Observation:
    return Observation.of_record(write_keyboard_board, KeyboardBoard, np.uint8)


def placement_vector(options: Options) -> Observation:
    return Observation.of_record(write_placement_vector, PlacementVector)


def placement_board(options: Options) -> Observation:
    sizes = {"cells": options["height"] * WIDTH, "piece": PIECES}
    space = Box(0, 1, (sum(sizes.values()),), np.uint8)
    return Observation(write_placement_board, space, layout_of(sizes))
