"""The expert's choice in each phase.

It enters by land with the makings of a voyage and a map, strips its bank of gold, builds a boat
near the river, takes what the river and the far bank offer, and leaves past the serpent.
"""

from typing import Any

import numpy as np

from igroteka.kit import compiled, inlined, wide
from igroteka.monster_land.expert.goals import Errand, best_goal, owns_boat, wanted_item
from igroteka.monster_land.expert.routes import UNREACHABLE, Routes, find_routes
from igroteka.monster_land.expert.values import FIT, fight_odds, fight_worth, least_useful
from igroteka.monster_land.names import (
    CARRIED,
    IS_BARE,
    IS_ITEM,
    IS_ROCK,
    PUT_DOWN,
    SIDE,
    STEPS,
    TAKE,
    Action,
    Cell,
    Item,
    Phase,
)
from igroteka.monster_land.rules.choices import is_open, open_actions
from igroteka.monster_land.rules.encounters import EVASION_COST
from igroteka.monster_land.rules.land import is_inner
from igroteka.monster_land.rules.travel import FARE
from igroteka.monster_land.rules.traveller import has, is_afloat, total
from igroteka.monster_land.state import Game, World

KIT = np.array([Item.AXE, Item.SPEAR, Item.SPEAR, Item.MAP])
FAIR_ODDS = 0.4
NO_ACTION = -1


@compiled
def choose_action(game: Game, world: World, seat: int, bot: int, out: Any) -> None:
    routes, here = world.scratch[0].routes, wide(game.known[game.row, game.column])
    if game.phase == Phase.WALKING:
        out[0] = _move(game, routes, here)
    elif game.phase == Phase.CHOOSING_GATE:
        out[0] = Action.ENTER_BY_LAND
    elif game.phase == Phase.PACKING:
        out[0] = TAKE + KIT[total(game.pack)]
    elif game.phase == Phase.MONSTER:
        out[0] = (
            Action.FIGHT
            if fight_worth(game, here, owns_boat(game)) > -EVASION_COST
            else Action.EVADE
        )
    elif game.phase == Phase.BEATEN:
        worth_paying = game.strength < FIT or fight_odds(game, here) > FAIR_ODDS  # to win it back
        out[0] = (
            Action.PAY
            if worth_paying and is_open(open_actions(game), Action.PAY)
            else Action.REFUSE
        )
    elif game.phase == Phase.VICTORIOUS:
        out[0] = Action.RANSOM
    elif game.phase == Phase.ANCHAR:
        out[0] = _at_anchar(game, routes)
    elif game.phase == Phase.DUEL:
        throws = has(game, Item.SPEAR) and (
            game.surfaced or game.countdown <= game.pack[Item.SPEAR]
        )
        out[0] = Action.THROW if throws else Action.WAIT
    else:
        calm = game.shift == 0 or (game.countdown == 1 and game.shift < 0)
        out[0] = Action.STOP if calm else Action.WAIT


@compiled
def _at_anchar(game: Game, routes: Routes) -> Action:
    if owns_boat(game) and not _is_boat_lost(game, routes):
        return Action.FELL_FOR_STRENGTH
    if game.pack[Item.AXE] > 1:
        return Action.FELL_FOR_STRENGTH
    find_routes(game, routes, False)
    return Action.LEAVE if best_goal(game, routes, Errand.GATHER)[0] >= 0 else Action.FELL_FOR_BOAT


@inlined
def _is_boat_lost(game: Game, routes: Routes) -> bool:
    """The boat was left where there is no way back to."""
    find_routes(game, routes, False)
    lost = not has(game, Item.BOAT)
    for row in range(SIDE):
        for column in range(SIDE):
            number = game.known[row, column]
            stored = number == Cell.BASE and game.stock[Item.BOAT] > 0
            if stored or number == Cell.ITEM + Item.BOAT:
                lost &= routes.cost[row, column] >= UNREACHABLE
    return lost


@compiled
def _move(game: Game, routes: Routes, here: int) -> int:
    actions = open_actions(game)
    action = _on_the_spot(game, actions)
    if action != NO_ACTION:
        return action
    if not is_afloat(game):
        find_routes(game, routes, False)
        row, column = best_goal(game, routes, Errand.GATHER)
        if row >= 0 and not has(game, Item.BOAT):
            return _approach(game, routes, actions, row, column)
        if row >= 0 and IS_BARE[here]:
            return _set_aside(game, actions, wide(Item.BOAT))
    if has(game, Item.BOAT):
        find_routes(game, routes, True)
        row, column = best_goal(game, routes, Errand.SAIL)
        if row >= 0:
            return _approach(game, routes, actions, row, column)
        return _last_resort(game, routes, actions)
    return _seek_boat(game, routes, actions)


@inlined
def _on_the_spot(game: Game, actions: int) -> int:
    if is_open(actions, Action.READ_MAP):
        return wide(Action.READ_MAP)
    if is_open(actions, Action.DRINK):
        return wide(Action.DRINK)
    if has(game, Item.BOMB):  # spent at once, before it goes off
        for way in range(len(STEPS)):
            row, column = game.row + wide(STEPS[way, 0]), game.column + wide(STEPS[way, 1])
            if IS_ROCK[game.known[row, column]] and is_inner(row, column):
                return way
    return NO_ACTION


@compiled
def _seek_boat(game: Game, routes: Routes, actions: int) -> int:
    """The bank has no more to give. The ferry opens the other one, and a boat the way out."""
    if is_open(actions, Action.FERRY) and _is_worth_ferrying(game):
        return wide(Action.FERRY)
    row, column = best_goal(game, routes, Errand.GET_BOAT)
    if row >= 0:
        return _approach(game, routes, actions, row, column)
    return _last_resort(game, routes, actions)


@inlined
def _is_worth_ferrying(game: Game) -> bool:
    return game.banks != 3 and game.strength >= FIT and not owns_boat(game)


@compiled
def _last_resort(game: Game, routes: Routes, actions: int) -> int:
    row, column = best_goal(game, routes, Errand.LAST_RESORT)
    seen = game.wanderer.last_seen
    if row < 0 and seen.exists and game.gold >= FARE and _is_worth_ferrying(game):
        row, column = seen.row, seen.column
    if row < 0 or routes.cost[row, column] >= UNREACHABLE:
        return wide(Action.WAIT)  # for an earthquake, a drought or the wanderer
    return _approach(game, routes, actions, row, column)


@compiled
def _approach(game: Game, routes: Routes, actions: int, row: int, column: int) -> int:
    """Step towards a goal, or take it. Room for an item is made before, on bare ground."""
    number, has_boat = wide(game.known[row, column]), owns_boat(game)
    steps = max(abs(row - game.row), abs(column - game.column))
    if steps <= 2 and (IS_ITEM[number] or number == Cell.BASE):
        item, value = wanted_item(game, number, has_boat)
        spare, its_value = least_useful(game, has_boat)
        if value <= its_value:  # then the goal is the boat
            item, spare = wide(Item.BOAT), spare if total(game.pack) == CARRIED else -1
        if spare >= 0 and is_open(actions, PUT_DOWN + spare):
            return _set_aside(game, actions, spare)
        taking = TAKE + item if number == Cell.BASE else wide(Action.PICK_UP)
        if steps == 0 and is_open(actions, taking):
            return taking
    return wide(routes.first_step[row, column])


@inlined
def _set_aside(game: Game, actions: int, item: int) -> int:
    """In a base if there is none yet: unlike the ground, it can hold more later."""
    return wide(Action.BUILD_BASE) if is_open(actions, Action.BUILD_BASE) else PUT_DOWN + item
