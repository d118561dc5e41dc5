"""Bearings: the way from the traveller to a place, and to the nearest known thing of each kind."""

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.primitives import copy_items, flat, lowest_bit
from igroteka.engine.shuffles import RUN, look_up
from igroteka.engine.simd import bits_of, load, same, store
from igroteka.kit import inlined, wide
from igroteka.monster_land.names import (
    IS_MONSTER,
    IS_SPRING,
    ITEM_NAMES,
    MIDSTREAM,
    NUMBERS,
    SIDE,
    Cell,
    Mark,
    any_of,
)
from igroteka.monster_land.state import Game, Place

# The things to whose nearest there is a bearing.
THINGS = {
    "gold": any_of(Cell.GOLD),
    "sunken_gold": any_of(Cell.SUNKEN_GOLD),
    "unseen_land": any_of(Mark.UNSEEN_LAND),
    "spring": IS_SPRING,
    "anchar": any_of(Cell.ANCHAR),
    "monster": IS_MONSTER,
    "base": any_of(Cell.BASE),
    "land_gate": any_of(Mark.LAND_GATE),
    "river_gate": any_of(Mark.RIVER_GATE),
    **{name: any_of(Cell.ITEM + item) for item, name in enumerate(ITEM_NAMES)},
}
_THINGS = len(THINGS)
_THING_OF = np.stack([*THINGS.values(), NUMBERS >= 0]).argmax(axis=0).astype(np.uint8)

_INVERSES = 1 / np.maximum(np.arange(SIDE + 1), 1)
_SPAN = 2 * SIDE - 1
_WAYS = np.mgrid[1 - SIDE : SIDE, 1 - SIDE : SIDE].reshape(2, -1)  # south and east, cell to cell
_NO_STEP, _NO_WAY = _SPAN * _SPAN // 2, _SPAN * _SPAN
# By their steps and then by their shorter part; of equals, the later cell first.
_NEAREST_FIRST = np.lexsort((-np.arange(_NO_WAY), abs(_WAYS).min(axis=0), abs(_WAYS).max(axis=0)))
_RANKS = np.append(np.argsort(_NEAREST_FIRST), _NO_WAY).astype(np.uint16)


def _bearings() -> NDArray[np.float32]:
    """By the rank of a way: its nearness, 1 / (1 + steps), and how far south and east it goes, the
    longer part being 1 or -1. Zeros follow, for nothing known."""
    down, across = _WAYS[:, _NEAREST_FIRST]
    steps = np.maximum(abs(down), abs(across))
    parts = _INVERSES[steps + 1], down * _INVERSES[steps], across * _INVERSES[steps]
    return np.append(np.stack(parts, axis=1), [0, 0, 0, 0]).astype(np.float32)


BEARING, _BEARINGS = 3, _bearings()
# Cells numbered so that a difference tells the way.
_SPREAD = np.add.outer(np.arange(SIDE) * _SPAN, np.arange(SIDE)).astype(np.uint16).ravel()


def _in_words(cells: NDArray[np.bool_]) -> NDArray[np.int64]:
    """A bit for each cell of the map."""
    return np.packbits(cells.ravel()[:_INNER_END], bitorder="little").view(np.int64)


_INNER_END = (SIDE * SIDE - SIDE + RUN - 1) // RUN * RUN  # the last row is border
_ALL_BUT_LAST = 2**63 - 1
_INNER = _in_words(np.pad(np.ones((SIDE - 2, SIDE - 2), bool), 1))
_EAST_OF, _WEST_OF = (
    np.array([_in_words(side(np.indices((SIDE, SIDE))[1], column)) for column in range(SIDE)])
    for side in (np.greater, np.less)
)


@inlined
def find_nearest(game: Game, things: NDArray[np.uint8]) -> None:
    """Put the rank of the way to each thing into the outlook. `things` is working memory."""
    ranks = game.outlook.ranks
    for start in range(0, _INNER_END, RUN):
        look_up(things, start, flat(game.known), start, _THING_OF, 0)
    store(ranks, 0, same(np.uint16(_NO_WAY), _THINGS))
    origin = _NO_STEP - wide(_SPREAD[game.row * SIDE + game.column])
    for start in range(0, _INNER_END, RUN):
        cells = _candidates(things, start, game.column)
        while cells:
            cell, cells = start + lowest_bit(cells), cells & (cells - 1)
            ranks[things[cell]] = min(ranks[things[cell]], _RANKS[origin + wide(_SPREAD[cell])])
    land_gate = wide(_SPREAD[game.land_gate.row * SIDE + game.land_gate.column])
    ranks[_THING_OF[Mark.LAND_GATE]] = _RANKS[origin + land_gate]
    ranks[_THING_OF[Mark.RIVER_GATE]] = _RANKS[origin + wide(_SPREAD[MIDSTREAM * SIDE])]


@inlined
def _candidates(things: NDArray[np.uint8], start: int, column: int) -> int:
    """A bit for each cell of a run that may be the nearest of its kind.

    Unseen land is most of a new map, and is left out where more of it lies towards the traveller.
    """
    run, word = load(things, start, RUN), start // RUN
    unseen = bits_of(run == _THING_OF[Mark.UNSEEN_LAND]) & wide(_INNER[word])
    east, west = wide(_EAST_OF[column, word]), wide(_WEST_OF[column, word])
    behind = ((unseen << 1) & east) | ((unseen >> 1) & _ALL_BUT_LAST & west)
    return bits_of(run < _THINGS) & wide(_INNER[word]) & ~(unseen & behind)


@inlined
def write_nearest(game: Game, out: NDArray[np.float32]) -> None:
    for thing in range(_THINGS):
        spill = thing < _THINGS - 1  # four numbers are one move; the next covers the fourth
        start = wide(game.outlook.ranks[thing]) * BEARING
        copy_items(out, thing * BEARING, _BEARINGS, start, BEARING + spill)


@inlined
def write_bearing(game: Game, seen: Place, out: NDArray[np.float32]) -> None:
    way = (seen.row - game.row) * _SPAN + seen.column - game.column + _NO_STEP
    rank = wide(_RANKS[way if seen.exists else _NO_WAY])
    copy_items(out, 0, _BEARINGS, rank * BEARING, BEARING)
