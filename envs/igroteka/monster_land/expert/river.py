"""Keeping out of the serpent's way. Its patrol is regular, so what was seen tells what is to come.

A set of columns is a number with a bit for each.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.primitives import count_bits
from igroteka.kit import Record, Shape, clear, compiled, inlined, wide
from igroteka.monster_land.names import (
    IS_MONSTER,
    IS_ROCK,
    IS_WATER,
    MIDSTREAM,
    SIDE,
    Cell,
    Mark,
)
from igroteka.monster_land.rules.patrol import LAP, WHOLE_LAP, later, places_within
from igroteka.monster_land.state import Game

REACH = 1  # of the serpent, in rows and columns
FORESIGHT = LAP // 2  # moves

Rows = Annotated[NDArray[np.int64], Shape(SIDE)]


class River(Record):
    exposed: Rows  # water that the serpent can reach
    refuge: Rows
    safe: Rows  # to be in after the next move


@compiled
def threatened(game: Game, moves: int) -> int:
    """The columns in which the serpent may attack after so many moves."""
    possible = later(WHOLE_LAP & ~game.serpent_is_not, moves)
    blind = game.settings.sight <= REACH  # the shore shows nothing, so waiting there is no use
    if moves < game.serpent_away or (blind and not is_sighted(game)):
        return 0
    columns = 0
    for column in range(1, SIDE - 1):
        columns |= wide((possible & places_within(column, REACH)) != 0) << column
    return columns


@inlined
def is_sighted(game: Game) -> bool:
    """Whether its column is known, if not yet its heading."""
    return count_bits(WHOLE_LAP & ~game.serpent_is_not) <= 2


@compiled
def find_safety(game: Game, river: River) -> None:
    """A cell is safe if from it a boat can stay ahead of the serpent until it reaches a refuge."""
    clear(river)
    for row in range(MIDSTREAM - REACH - 1, MIDSTREAM + REACH + 2):
        for column in range(1, SIDE - 1):
            number = game.known[row, column]
            if is_exposed(row, wide(number)):
                river.exposed[row] |= 1 << column
            elif not (IS_ROCK[number] or IS_MONSTER[number] or Cell.TRAP <= number <= Cell.ANCHAR):
                river.refuge[row] |= 1 << column
        river.safe[row] = river.refuge[row]
    for moves in range(FORESIGHT, 0, -1):
        calm, above = ~threatened(game, moves), river.safe[MIDSTREAM - REACH - 1]
        for row in range(MIDSTREAM - REACH, MIDSTREAM + REACH + 1):
            near, above = above | river.safe[row] | river.safe[row + 1], river.safe[row]
            near |= (near << 1) | (near >> 1)
            river.safe[row] = river.refuge[row] | (river.exposed[row] & calm & near)


@inlined
def is_exposed(row: int, number: int) -> bool:
    return abs(row - MIDSTREAM) <= REACH and (IS_WATER[number] or number == Mark.UNSEEN_WATER)


@inlined
def is_unsafe(river: River, row: int, column: int) -> bool:
    return bool(((river.exposed[row] & ~river.safe[row]) >> column) & 1)
