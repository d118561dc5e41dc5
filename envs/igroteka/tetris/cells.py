"""The `cells` observation: the well as it lies around the falling piece, and no summary of it."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.primitives import copy_items, flat
from igroteka.kit import Bounds, Cells, Observation, Record, Shape, clear, compiled, wide
from igroteka.tetris.pieces import FULL_ROW, PIECES, SHAPES, WIDTH
from igroteka.tetris.rules.keyboard import SLOWEST_FALL, bottom_row
from igroteka.tetris.state import KEYBOARD_HEIGHT, TOP_LEVEL, KeyboardGame, World

REACH = WIDTH - 1  # columns to each side of the piece's leftmost, so the whole well always fits
ACROSS = 2 * REACH + 1

# Every possible row between thick walls. A window into it is a row as the piece has it.
_WALLED = WIDTH + 2 * REACH
_INSIDES = (np.arange(FULL_ROW + 1)[:, None] >> np.arange(WIDTH)) & 1
_ROWS = np.pad(_INSIDES, ((0, 0), (REACH, REACH)), constant_values=1).astype(np.float32).ravel()

Floats = NDArray[np.float32]


class View(Record):
    # From the stack's top row down.
    cells: Annotated[Floats, Shape(KEYBOARD_HEIGHT, ACROSS), Cells(upright=True)]
    stack_height: float
    headroom: Annotated[float, Bounds(-1, 1)]
    falling_shape: Annotated[Floats, Shape(SHAPES)]
    falling_column: Annotated[Floats, Shape(WIDTH)]
    gravity: float
    preview: Annotated[Floats, Shape(PIECES)]
    level: float


@compiled
def write_cells(game: KeyboardGame, world: World, seat: int, out: View) -> None:
    well, piece, top = game.well, game.falling, 0
    clear(out)
    for column in range(WIDTH):
        top = max(top, wide(well.columns[column]))
    for depth in range(KEYBOARD_HEIGHT):
        row = wide(well.rows[top - 1 - depth]) if depth < top else FULL_ROW
        copy_items(flat(out.cells), depth * ACROSS, _ROWS, row * _WALLED + piece.left, ACROSS)
    out.stack_height = top / KEYBOARD_HEIGHT
    out.headroom = (bottom_row(piece) - top) / KEYBOARD_HEIGHT
    out.falling_shape[piece.shape_index] = out.falling_column[piece.left] = 1
    out.gravity, out.level = piece.waited / SLOWEST_FALL, game.level / TOP_LEVEL
    out.preview[game.next_piece] = game.preview


CELLS = Observation.of_record(write_cells, View)
