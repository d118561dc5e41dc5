"""What draws the expert: each goal has a lure, and a limit to what the way there may cost.

It strips the bank of the land gate, then the river and the other bank. Lakes come last, as the boat
must be dragged to them, and those by the land gate last of all, as it need not be dragged back.
No lure depends on where the traveller stands, or he would walk to and fro between two goals.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.kit import Record, Shape, clear, compiled, inlined, wide
from igroteka.monster_land.expert.tolls import UNREACHABLE
from igroteka.monster_land.expert.values import (
    NEEDED,
    can_make_room,
    fight_worth,
    price_of_room,
    worth,
)
from igroteka.monster_land.names import (
    GOLD_IN,
    IS_BARE,
    IS_ITEM,
    IS_SPRING,
    MIDSTREAM,
    POINT,
    SIDE,
    Cell,
    Item,
    Mark,
)
from igroteka.monster_land.rules.events import LARGEST_SHIFT
from igroteka.monster_land.rules.land import is_gate_open
from igroteka.monster_land.rules.travel import FARE
from igroteka.monster_land.rules.traveller import has
from igroteka.monster_land.state import Game

HOME_BANK, RIVER, FAR_BANK, FAR_LAKE, HOME_LAKE = 2500, 2300, 2100, 1300, 900  # lures of gold
SCOUTING = POINT  # a lake is looked at before it is sailed
LEAVING = 10 * POINT
WEAK, SATED = 350, 25 * POINT  # Strength below which a spring comes first, and is wanted at all
THIRST, PATIENCE = POINT, 15  # a spring's lure above gold's for the weak, and below it for others
SIP_SHARE, ITEM_SHARE = 60, 40  # percent of their worth that the way to them may cost
HASTE = 30  # percent of an item's worth by which it outranks gold
FELLS_BELOW, ANCHAR_DETOUR = 6 * POINT, 40  # when a spare axe is turned into Strength
FLEES_BELOW = 3 * POINT

ByCell = Annotated[NDArray[np.int32], Shape(SIDE, SIDE)]


class Goals(Record):
    lure: ByCell
    limit: ByCell  # 0 where there is no goal
    is_supply: Annotated[NDArray[np.uint8], Shape(SIDE, SIDE)]  # to be drunk or picked up
    highest_lure: int


@compiled
def mark_goals(game: Game, has_boat: bool, goals: Goals) -> None:
    clear(goals)
    if is_gate_open(game):
        _mark(goals, game.land_gate.row, game.land_gate.column, LEAVING, UNREACHABLE)
    else:
        _mark_gold(game, has_boat, goals)
    _mark_supplies(game, has_boat, goals)


@compiled
def _mark_gold(game: Game, has_boat: bool, goals: Goals) -> None:
    for row in range(1, SIDE - 1):
        at_home = (row < MIDSTREAM) == (game.land_gate.row == 0)
        on_land, in_lake = (HOME_BANK, HOME_LAKE) if at_home else (FAR_BANK, FAR_LAKE)
        sunken, unseen = in_lake, in_lake + SCOUTING
        if abs(row - MIDSTREAM) <= 1:
            sunken = unseen = RIVER
        for column in range(1, SIDE - 1):
            number = wide(game.known[row, column])
            if number == Cell.GOLD:
                _mark(goals, row, column, on_land, UNREACHABLE)
            elif number == Cell.SUNKEN_GOLD:
                _mark(goals, row, column, sunken, UNREACHABLE)
            elif number == Mark.UNSEEN_LAND:
                _mark_lookouts(game, goals, row, column, on_land)
            elif number == Mark.UNSEEN_WATER:
                _mark_lookouts(game, goals, row, column, unseen)
            elif GOLD_IN[number] and fight_worth(game, number, has_boat) > NEEDED // 4:
                _mark(goals, row, column, HOME_LAKE, UNREACHABLE)


@compiled
def _mark_lookouts(game: Game, goals: Goals, row: int, column: int, lure: int) -> None:
    sight = min(game.settings.sight, 2)
    for near_row in range(max(row - sight, 1), min(row + sight + 1, SIDE - 1)):
        for near_column in range(max(column - sight, 1), min(column + sight + 1, SIDE - 1)):
            _mark(goals, near_row, near_column, lure, UNREACHABLE)


@compiled
def _mark_supplies(game: Game, has_boat: bool, goals: Goals) -> None:
    """They rank with the most urgent gold, and are worth a detour of a share of their value."""
    rank, price = goals.highest_lure, price_of_room(game, has_boat)
    thirst = THIRST if game.strength < WEAK else -PATIENCE
    may_fell = has_boat and has(game, Item.AXE) and game.strength < FELLS_BELOW
    for row in range(1, SIDE - 1):
        for column in range(1, SIDE - 1):
            number = wide(game.known[row, column])
            if IS_SPRING[number] and game.strength < SATED:
                gain = (number - Cell.ANCHAR) * POINT
                _mark_supply(goals, row, column, rank + thirst, gain * SIP_SHARE // 100)
            elif number == Cell.ANCHAR and may_fell:
                _mark(goals, row, column, rank + POINT + THIRST, POINT + ANCHAR_DETOUR)
            elif IS_ITEM[number] and can_make_room(game):
                gain = _item_worth(game, row, column, has_boat) - price
                if gain > 0:
                    lure = rank + gain * HASTE // 100
                    _mark_supply(goals, row, column, lure, gain * ITEM_SHARE // 100)


@inlined
def _item_worth(game: Game, row: int, column: int, has_boat: bool) -> int:
    """What he has put down himself, he takes again only in need."""
    item = wide(game.known[row, column]) - Cell.ITEM
    value = worth(game, item, wide(game.pack[item]), has_boat)
    return 0 if game.beneath[row, column] and value < NEEDED else value


@compiled
def mark_last_resorts(game: Game, has_boat: bool, goals: Goals) -> None:
    """With no gold in reach: a bomb for rock, an axe for a new boat, the ferry, the river gate."""
    clear(goals)
    for row in range(1, SIDE - 1):
        for column in range(1, SIDE - 1):
            item = wide(game.known[row, column]) - Cell.ITEM
            is_tool = item == Item.BOMB or item == Item.AXE
            lacks = (is_tool or item == Item.SPEAR) and not has(game, item)
            if lacks and not game.beneath[row, column] and can_make_room(game):
                _mark_supply(goals, row, column, (3 if is_tool else 1) * NEEDED, UNREACHABLE)
    seen = game.wanderer.last_seen
    if seen.exists and wants_ferry(game, has_boat):
        _mark(goals, seen.row, seen.column, 2 * NEEDED, UNREACHABLE)
    if has(game, Item.SPEAR) and game.strength < FLEES_BELOW:
        _mark(goals, MIDSTREAM, 0, 1, UNREACHABLE)


@inlined
def wants_ferry(game: Game, has_boat: bool) -> bool:
    return game.gold >= FARE and (is_gate_open(game) or not has_boat)


@compiled
def mark_firm_ground(game: Game, goals: Goals) -> None:
    clear(goals)
    for row in range(1, SIDE - 1):
        for column in range(1, SIDE - 1):
            if is_firm(game.known[row, column]):
                _mark(goals, row, column, 1, UNREACHABLE)


@inlined
def is_firm(number: int) -> bool:
    """Bare ground that no one storm or earthquake puts under water."""
    return bool(IS_BARE[number]) and number < Cell.SHALLOWS - LARGEST_SHIFT


@inlined
def _mark_supply(goals: Goals, row: int, column: int, lure: int, limit: int) -> None:
    _mark(goals, row, column, lure, limit)
    goals.is_supply[row, column] = True


@inlined
def _mark(goals: Goals, row: int, column: int, lure: int, limit: int) -> None:
    if not goals.limit[row, column] or lure > goals.lure[row, column]:
        goals.lure[row, column], goals.limit[row, column] = lure, limit
        goals.highest_lure = max(goals.highest_lure, lure)
