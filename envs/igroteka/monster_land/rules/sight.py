"""What the traveller sees and remembers. Observations, masks and the expert read only this."""

import numpy as np

from igroteka.engine.primitives import either
from igroteka.kit import compiled, inlined
from igroteka.monster_land.names import (
    IS_BARE,
    IS_ITEM,
    IS_MONSTER,
    IS_SWAMP,
    MIDSTREAM,
    SIDE,
    Achievement,
    Cell,
    Mark,
)
from igroteka.monster_land.rules.patrol import WHOLE_LAP, places_within
from igroteka.monster_land.rules.traveller import achieve
from igroteka.monster_land.state import Game, Place, Roamer

# By number: how a cell looks from near by, and from afar.
NEAR_LOOK = np.where(IS_BARE & ~IS_SWAMP, Cell.LAND, np.arange(256)).astype(np.uint8)
NEAR_LOOK[Cell.TRAP] = Cell.LAND
FAR_LOOK = NEAR_LOOK.copy()
FAR_LOOK[IS_MONSTER | IS_ITEM | np.isin(NEAR_LOOK, (Cell.LAND, Cell.GOLD))] = Mark.UNSEEN_LAND
FAR_LOOK[[Cell.WATER, Cell.SUNKEN_GOLD]] = Mark.UNSEEN_WATER


@compiled
def survey(game: Game) -> None:
    """The land as it looks from outside, before anything is seen from near by."""
    for row in range(SIDE):
        for column in range(SIDE):
            game.known[row, column] = FAR_LOOK[game.cells[row, column]]
    game.known[game.land_gate.row, game.land_gate.column] = Mark.LAND_GATE
    game.known[MIDSTREAM, 0] = Mark.RIVER_GATE


@inlined
def notice_change(game: Game, row: int, column: int) -> None:
    """Terrain is seen to change anywhere. Sunken gold is remembered while the water stays."""
    look = FAR_LOOK[game.cells[row, column]]
    if look != Mark.UNSEEN_WATER or game.known[row, column] != Cell.SUNKEN_GOLD:
        game.known[row, column] = look
    if game.cells[row, column] == Cell.LAND:  # a swamp that has dried hides nothing
        game.known[row, column] = Cell.LAND


@compiled
def look_around(game: Game) -> None:
    sight = game.settings.sight
    left, right = max(game.column - sight, 1), min(game.column + sight + 1, SIDE - 1)
    for row in range(max(game.row - sight, 1), min(game.row + sight + 1, SIDE - 1)):
        for column in range(left, right):
            memory, look = game.known[row, column], NEAR_LOOK[game.cells[row, column]]
            game.known[row, column] = either(memory == Cell.TRAP, memory, look)  # it was sprung
    _look_for(game, game.wanderer, True)
    _look_for(game, game.serpent, game.serpent_away == 0)
    if game.serpent.in_sight:
        game.serpent_is_not |= WHOLE_LAP & ~places_within(game.serpent.place.column, 0)
    elif game.serpent_away == 0 and abs(game.row - MIDSTREAM) <= sight:
        game.serpent_is_not |= places_within(game.column, sight)


@inlined
def _look_for(game: Game, roamer: Roamer, shows: bool) -> None:
    place, memory = roamer.place, roamer.last_seen
    roamer.in_sight = shows and is_within(game, place, game.settings.sight)
    if roamer.in_sight:
        memory.exists, memory.row, memory.column = True, place.row, place.column
    elif is_within(game, memory, game.settings.sight):
        memory.exists = False


@inlined
def is_within(game: Game, place: Place, reach: int) -> bool:
    return place.exists and max(abs(place.row - game.row), abs(place.column - game.column)) <= reach


@compiled
def read_map(game: Game) -> None:
    """All gold and items go into memory, and so does where there are none."""
    for row in range(1, SIDE - 1):
        for column in range(1, SIDE - 1):
            number = game.cells[row, column]
            if not IS_MONSTER[number] and game.known[row, column] != Cell.TRAP:
                game.known[row, column] = NEAR_LOOK[number]
            elif game.known[row, column] == Mark.UNSEEN_LAND:
                game.known[row, column] = Cell.LAND
    achieve(game, Achievement.READ_MAP)
