"""Where the expert goes. Each goal has a worth, and the best is worth most above its cost."""

from enum import IntEnum

from igroteka.kit import compiled, inlined, wide
from igroteka.monster_land.expert.routes import UNREACHABLE, Routes
from igroteka.monster_land.expert.values import FIT, GOLD_WORTH, fight_worth, least_useful, worth
from igroteka.monster_land.names import (
    IS_ITEM,
    IS_MONSTER,
    IS_SPRING,
    ITEMS,
    MIDSTREAM,
    POINT,
    SIDE,
    Cell,
    Item,
    Mark,
)
from igroteka.monster_land.rules.encounters import EVASION_COST
from igroteka.monster_land.rules.travel import DRAGGING_COST
from igroteka.monster_land.rules.traveller import has
from igroteka.monster_land.state import Game

CERTAIN = 100 * POINT  # above any cost
SIP_WORTH = 115
UNSEEN_WORTH = 90
CROSSING_STRENGTH = 6 * POINT  # with this much, the other bank is worth a landing,
CROSSING_GOLD = 6  # if it has this much gold


class Errand(IntEnum):
    GATHER = 0  # on foot
    GET_BOAT = 1
    SAIL = 2
    LAST_RESORT = 3  # anything that is left, at any cost


@compiled
def best_goal(game: Game, routes: Routes, errand: Errand) -> tuple[int, int]:
    """Its row and column; -1 if nothing is worth its cost."""
    has_boat = owns_boat(game)
    spare = least_useful(game, has_boat)[1]
    north, south = _gold_on_banks(game) if errand == Errand.SAIL else (0, 0)
    best_row, best_column, best = -1, -1, 0
    for row in range(SIDE):
        for column in range(SIDE):
            cost, number = wide(routes.cost[row, column]), wide(game.known[row, column])
            if cost >= UNREACHABLE:
                continue
            if number == Mark.LAND_GATE:
                value = 2 * CERTAIN
            elif errand == Errand.GET_BOAT:
                value = _boat_worth(game, number, row)
            elif errand == Errand.SAIL:
                value = _sailing_worth(game, number, north if row < MIDSTREAM else south)
            else:
                value = _gathering_worth(game, number, has_boat, spare, errand)
            if value - cost > best:
                best_row, best_column, best = row, column, value - cost
    return best_row, best_column


@compiled
def owns_boat(game: Game) -> bool:
    found = has(game, Item.BOAT) or game.stock[Item.BOAT] > 0
    for row in range(SIDE):
        for column in range(SIDE):
            found |= game.known[row, column] == Cell.ITEM + Item.BOAT
    return found


@compiled
def wanted_item(game: Game, number: int, has_boat: bool) -> tuple[int, int]:
    """The best item that a cell or the base offers, and its worth."""
    best, highest = -1, 0
    for item in range(ITEMS):
        if number == Cell.ITEM + item or (number == Cell.BASE and game.stock[item] > 0):
            value = worth(game, item, wide(game.pack[item]), has_boat)
            if value > highest:
                best, highest = item, value
    return best, highest


@compiled
def _gathering_worth(game: Game, number: int, has_boat: bool, spare: int, errand: Errand) -> int:
    eager = CERTAIN if errand == Errand.LAST_RESORT else 0
    fit = game.strength >= FIT or errand == Errand.LAST_RESORT
    if number == Cell.GOLD:
        return eager + GOLD_WORTH if fit else 0
    if number == Mark.UNSEEN_LAND:
        return eager + UNSEEN_WORTH if fit else 0
    if IS_SPRING[number]:
        return SIP_WORTH
    if IS_ITEM[number] or number == Cell.BASE:
        return wanted_item(game, number, has_boat)[1] - spare
    if IS_MONSTER[number] and not has(game, Item.HELMET):
        gain = fight_worth(game, number, has_boat) + EVASION_COST
        return gain + eager if gain > 0 else 0  # a new cell may bring what is lacking
    if number == Cell.ANCHAR and game.pack[Item.AXE] + has_boat > 1:
        return POINT + GOLD_WORTH
    return GOLD_WORTH if number == Cell.TRAP and has(game, Item.KEY) else 0


@inlined
def _boat_worth(game: Game, number: int, row: int) -> int:
    """The farther from the river, the longer the dragging."""
    stored = number == Cell.BASE and game.stock[Item.BOAT] > 0
    if stored or number == Cell.ITEM + Item.BOAT or (number == Cell.ANCHAR and has(game, Item.AXE)):
        return CERTAIN - DRAGGING_COST * abs(row - MIDSTREAM)
    return 0


@inlined
def _sailing_worth(game: Game, number: int, gold_on_bank: int) -> int:
    """The gate counts only with a spear; with one to spare, the river is searched first."""
    spears = wide(game.pack[Item.SPEAR])
    bold = spears != 1 and (game.strength >= FIT or spears == 0)
    if number == Mark.RIVER_GATE:
        return CERTAIN if spears else 0
    if number == Cell.ITEM + Item.SPEAR and spears == 0:
        return 2 * CERTAIN
    if number == Cell.GOLD and game.strength >= CROSSING_STRENGTH and gold_on_bank >= CROSSING_GOLD:
        return CERTAIN + 2 * POINT
    if number == Cell.SUNKEN_GOLD or number == Mark.UNSEEN_WATER:
        return CERTAIN + (GOLD_WORTH if bold else 0)
    return 0


@inlined
def _gold_on_banks(game: Game) -> tuple[int, int]:
    north = south = 0
    for row in range(SIDE):
        for column in range(SIDE):
            if game.known[row, column] == Cell.GOLD:
                north, south = north + (row < MIDSTREAM), south + (row > MIDSTREAM)
    return north, south
