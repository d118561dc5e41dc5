"""The well that each placement leaves, as a row of bytes: its cells, and some counts of them.

An env observes those of the piece in hand. `Prospects` gives those of all seven pieces, which
is the game's whole model.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from igroteka.engine.compiling import Kernel
from igroteka.engine.observation import layout_of
from igroteka.engine.simd import load, same, store
from igroteka.engine.threads import Runner, thread_worlds
from igroteka.kit import Observation, Options, Record, blank_array, clear, compiled, inlined, wide
from igroteka.tetris import features
from igroteka.tetris.features import Afterstates, Feature
from igroteka.tetris.observe import PADDED, ROW_BYTES
from igroteka.tetris.pieces import NAMES, PIECE_CELLS, PIECE_OF, PIECES, SHAPE_WIDTH, WIDTH
from igroteka.tetris.rules.placement import find_landings
from igroteka.tetris.rules.well import measure_columns
from igroteka.tetris.state import PLACEMENTS, PlacementGame, World

Bytes = NDArray[np.uint8]

_COUNTED = (
    Feature.ROW_TRANSITIONS,
    Feature.COLUMN_TRANSITIONS,
    Feature.ROWS_WITH_HOLES,
    Feature.WELLS,
)
_COUNTS = np.array(_COUNTED)
_MOST = 255
_SUMMARY = 3 * WIDTH - 1 + len(_COUNTS)  # bytes that follow the cells

# All pieces' placements, one piece's after another's: where each piece's begin, and then the end.
_EDGES = np.cumsum([0, *np.bincount(PIECE_OF, WIDTH + 1 - SHAPE_WIDTH).astype(int)])


def row_layout(height: int) -> dict[str, slice]:
    sizes = {"cells": height * WIDTH, "heights": WIDTH, "holes": WIDTH, "steps": WIDTH - 1}
    return layout_of(sizes | {feature.name.lower(): 1 for feature in _COUNTED})


@inlined
def _write_row(boards: Afterstates, slot: int, height: int, out: Bytes, at: int) -> None:
    """Each run of ten bytes is written over the padding of the one before."""
    heights = holes = same(np.uint8(0), PADDED)
    covered = 0
    for row in range(height - 1, -1, -1):
        cells = wide(boards.rows[row, slot]) if row < boards.top else 0
        covered |= cells
        store(out, at, load(ROW_BYTES, cells * PADDED, PADDED))
        heights = heights + load(ROW_BYTES, covered * PADDED, PADDED)
        holes = holes + load(ROW_BYTES, (covered ^ cells) * PADDED, PADDED)
        at += WIDTH
    store(out, at, heights)
    store(out, at + WIDTH, holes)
    for column in range(WIDTH - 1):
        out[at + 2 * WIDTH + column] = abs(wide(out[at + column]) - wide(out[at + column + 1]))
    for i in range(len(_COUNTS)):
        out[at + 3 * WIDTH - 1 + i] = min(wide(boards.features[_COUNTS[i], slot]), _MOST)


@compiled
def write_afterstates(game: PlacementGame, world: World, seat: int, out: Bytes) -> None:
    boards, height = world.scratch[0].boards, game.well.height
    features.survey(boards, game)
    clear(out)
    for i in range(boards.placed):
        placement = wide(boards.used_slots[i])
        _write_row(boards, placement, height, out, placement * (height * WIDTH + _SUMMARY))


def placement_afterstates(options: Options) -> Observation:
    height = options["height"]
    row = [1] * height * WIDTH + [height] * (3 * WIDTH - 1) + [_MOST] * len(_COUNTS)
    space = Box(0, np.tile(np.array(row, np.uint8), PLACEMENTS), dtype=np.uint8)
    return Observation(write_afterstates, space, layout_of({"wells": space.shape[0]}))


class Scratch(Record):
    game: PlacementGame
    boards: Afterstates


class Room(NamedTuple):
    height: int
    scratch: NDArray[Any]


class Prospects:
    """For each of `count` wells, the afterstates of every placement of every piece."""

    edges = _EDGES

    def __init__(self, count: int, height: int) -> None:
        self._layout = row_layout(height)
        self._rows = np.zeros((count, _EDGES[-1], height * WIDTH + _SUMMARY), np.uint8)
        self._safe = np.zeros((count, PIECES), np.int64)
        room = Room(height, blank_array(Scratch, 1))
        self._runner = Runner(_kernel(), count, thread_worlds(room, 1))
        self.width = self._rows.shape[-1]

    def __call__(self, wells: Bytes) -> tuple[Bytes, NDArray[np.int64]]:
        """`wells` are such rows too. Also returns how many of each piece's placements are safe.

        Piece p's safe ones begin at `edges[p]`, and the rest of its rows hold old data. The next
        call overwrites both arrays.
        """
        if wells.shape != (len(self._rows), self.width) or wells[:, self.cells].max() > 1:
            raise ValueError(f"expected {len(self._rows)} rows of an `afterstates` observation")
        rows = self._rows.reshape(len(wells), -1)
        self._runner(np.ascontiguousarray(wells, np.uint8), rows, self._safe)
        return self._rows, self._safe

    @property
    def cells(self) -> slice:
        return self._layout["cells"]

    def lines(self, wells: Bytes, pieces: NDArray[Any]) -> NDArray[Any]:
        """Those that so many pieces have cleared, if these wells are what is left of them."""
        return np.asarray(
            (PIECE_CELLS * pieces - wells[:, self.cells].sum(axis=1, dtype=int)) // WIDTH
        )

    def mirror(self, weights: list[float]) -> NDArray[np.intp] | None:
        """The order of a row's bytes that swaps left and right, if the pieces favour neither."""
        chance = dict(zip(NAMES, weights, strict=True))
        if (chance["S"], chance["L"]) != (chance["Z"], chance["J"]):
            return None
        cells, *rest = (np.arange(part.start, part.stop) for part in self._layout.values())
        return np.concatenate([x[::-1] for x in (*cells.reshape(-1, WIDTH), *rest)])


@functools.cache
def _kernel() -> Kernel:
    def expand(start: int, stop: int, room: Room, wells: Any, rows: Any, safe: Any) -> int:
        for index in range(start, stop):
            _expand(room, wells[index], rows[index], safe[index])
        return 0

    return Kernel(expand, _expand)


@compiled
def _expand(room: Room, cells: Bytes, out: Bytes, safe: NDArray[np.int64]) -> None:
    table: Scratch = room.scratch[0]
    game, boards, height = table.game, table.boards, room.height
    game.well.height = height
    for row in range(height):
        bits = 0
        for column in range(WIDTH):
            bits |= wide(cells[(height - 1 - row) * WIDTH + column]) << column
        game.well.rows[row] = bits
    measure_columns(game.well, height)
    for piece in range(PIECES):
        game.piece = piece
        find_landings(game)
        features.survey(boards, game)
        safe[piece] = boards.placed
        for i in range(boards.placed):
            at = (wide(_EDGES[piece]) + i) * (height * WIDTH + _SUMMARY)
            _write_row(boards, wide(boards.used_slots[i]), height, out, at)
