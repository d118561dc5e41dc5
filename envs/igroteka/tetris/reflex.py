"""A rule of thumb for `tetris-cells`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.tetris.cells import ACROSS, REACH
from igroteka.tetris.pieces import PIECE_OF, SHAPE_WIDTH, SPAN, UNDERSIDE, WIDTH
from igroteka.tetris.state import Key

Array = NDArray[Any]

WALL = 30  # rows above the stack, so that no piece rests on one
GAP_COST = 3  # in rows, for each column in which a piece leaves a gap

# By shape: the four turns of its piece.
_TURNS = np.array([np.resize(np.flatnonzero(piece == PIECE_OF), 4) for piece in PIECE_OF])


def tetris_cells(seen: dict[str, Array], masks: Array, noise: Array) -> Array:
    """Steer to where the piece would lie low, leave no gap, and touch its neighbours."""
    left, shape = seen["falling_column"].argmax(axis=1), seen["falling_shape"].argmax(axis=1)
    costs = _costs(_heights(seen["cells"], left), _TURNS[shape])
    turn, column = np.divmod(costs.reshape(len(left), -1).argmin(axis=1), WIDTH)
    cases = [_TURNS[shape, turn] != shape, column < left, column > left]
    return np.select(cases, [Key.ROTATE, Key.LEFT, Key.RIGHT], Key.DROP)


def _heights(cells: Array, left: Array) -> Array:
    """Of the well's columns, from the stack's top, with a wall on each side."""
    around_the_piece = -cells.reshape(len(left), -1, ACROSS).argmax(axis=1)
    heights = np.take_along_axis(around_the_piece, REACH - left[:, None] + np.arange(WIDTH), 1)
    return np.pad(heights, ((0, 0), (1, SPAN)), constant_values=WALL)


def _costs(heights: Array, shapes: Array) -> Array:
    """By lane, turn and column."""
    columns = 1 + np.arange(WIDTH)
    underside, width = UNDERSIDE[shapes][:, :, None], SHAPE_WIDTH[shapes][..., None]
    supports = heights[:, None, np.add.outer(columns, np.arange(SPAN))] - underside
    resting = supports.max(axis=3)
    gaps = (resting[..., None] - supports) * (underside < SPAN)
    flanks = heights[:, None, :WIDTH], np.take_along_axis(heights[:, None], columns + width, 2)
    contact = sum((flank - resting).clip(-2, 3) for flank in flanks)
    fit = (gaps.sum(axis=3) - width - contact) / 2
    return np.asarray(resting + GAP_COST * (gaps > 0).sum(axis=3) + fit)
