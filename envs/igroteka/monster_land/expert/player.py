"""The expert's choice in each phase. It plays for the win: every ingot, then the land gate."""

from typing import Any

import numpy as np

from igroteka.kit import Record, compiled, inlined, wide
from igroteka.monster_land.expert.earthquakes import should_stop
from igroteka.monster_land.expert.goals import (
    Goals,
    is_firm,
    mark_firm_ground,
    mark_goals,
    mark_last_resorts,
    wants_ferry,
)
from igroteka.monster_land.expert.routes import CELLS, NOWHERE, Routes, search, search_from_anchar
from igroteka.monster_land.expert.tolls import weigh_hazards
from igroteka.monster_land.expert.values import (
    fight_worth,
    least_useful,
    owns_boat,
    room,
)
from igroteka.monster_land.names import (
    CARRIED,
    IS_BARE,
    IS_ITEM,
    POINT,
    PUT_DOWN,
    SIDE,
    TAKE,
    Action,
    Item,
    Phase,
)
from igroteka.monster_land.rules.choices import is_open, open_actions
from igroteka.monster_land.rules.encounters import EVASION_COST
from igroteka.monster_land.rules.traveller import has, total
from igroteka.monster_land.state import Game, World

NO_ACTION = -1
KIT = np.array([Item.AXE, Item.OAR, Item.KEY, Item.MAP])


class Plan(Record):
    goals: Goals
    routes: Routes


@compiled
def choose_action(game: Game, world: World, seat: int, bot: int, out: Any) -> None:
    plan, actions, has_boat = world.scratch[0].plan, open_actions(game), owns_boat(game)
    if game.phase == Phase.WALKING:
        out[0] = _move(game, plan, actions, has_boat)
    elif game.phase == Phase.CHOOSING_GATE:
        out[0] = Action.ENTER_BY_LAND
    elif game.phase == Phase.PACKING:
        out[0] = TAKE + KIT[total(game.pack)]
    elif game.phase == Phase.MONSTER:
        gain = fight_worth(game, wide(game.known[game.row, game.column]), has_boat)
        evades = gain <= -EVASION_COST and is_open(actions, Action.EVADE)
        out[0] = Action.EVADE if evades else Action.FIGHT
    elif game.phase == Phase.BEATEN:  # gold that a monster holds keeps the gate shut
        pays = game.strength <= POINT and is_open(actions, Action.PAY)
        out[0] = Action.PAY if pays else Action.REFUSE
    elif game.phase == Phase.VICTORIOUS:
        out[0] = Action.RANSOM
    elif game.phase == Phase.ANCHAR:
        out[0] = _at_anchar(game, plan, has_boat)
    elif game.phase == Phase.DUEL:
        is_time = game.surfaced or game.countdown <= game.pack[Item.SPEAR]
        out[0] = Action.THROW if is_time and has(game, Item.SPEAR) else Action.WAIT
    else:
        out[0] = Action.STOP if should_stop(game) else Action.WAIT


@inlined
def _at_anchar(game: Game, plan: Plan, has_boat: bool) -> int:
    has_spare = game.pack[Item.AXE] + has_boat > 1
    instead = wide(Action.FELL_FOR_STRENGTH if has_spare else Action.LEAVE)
    if has(game, Item.BOAT):
        return instead
    weigh_hazards(game, has_boat, plan.routes.hazards)
    mark_goals(game, has_boat, plan.goals)
    goal = search_from_anchar(game, plan.routes, plan.goals, instead)
    return instead if goal == NOWHERE else wide(plan.routes.first_action[goal])


@inlined
def _move(game: Game, plan: Plan, actions: int, has_boat: bool) -> int:
    if is_open(actions, Action.READ_MAP):
        return wide(Action.READ_MAP)
    weigh_hazards(game, has_boat, plan.routes.hazards)
    action = NO_ACTION
    if room(game, has_boat) < 0:
        if IS_BARE[game.known[game.row, game.column]]:
            return PUT_DOWN + least_useful(game, has_boat)[0]
        mark_firm_ground(game, plan.goals)
        action = _pursue(game, plan, actions, has_boat)
    if action == NO_ACTION:
        mark_goals(game, has_boat, plan.goals)
        action = _pursue(game, plan, actions, has_boat)
    if action == NO_ACTION:
        if wants_ferry(game, has_boat) and is_open(actions, Action.FERRY):
            return wide(Action.FERRY)
        mark_last_resorts(game, has_boat, plan.goals)
        action = _pursue(game, plan, actions, has_boat)
    if action == NO_ACTION and not is_firm(game.known[game.row, game.column]):
        mark_firm_ground(game, plan.goals)
        action = _pursue(game, plan, actions, has_boat)
    return action if action != NO_ACTION and is_open(actions, action) else wide(Action.WAIT)


@compiled
def _pursue(game: Game, plan: Plan, actions: int, has_boat: bool) -> int:
    """The first action towards the best of the marked goals, if any is in reach."""
    if plan.goals.is_supply[game.row, game.column]:
        if is_open(actions, Action.DRINK):
            return wide(Action.DRINK)
        if is_open(actions, Action.PICK_UP):
            return wide(Action.PICK_UP)
    goal = search(game, plan.routes, plan.goals)
    if goal == NOWHERE:
        return NO_ACTION
    row, column = divmod(goal % CELLS, SIDE)
    is_item = plan.goals.is_supply[row, column] and IS_ITEM[game.known[row, column]]
    if is_item and total(game.pack) == CARRIED:
        return PUT_DOWN + least_useful(game, has_boat)[0]
    return wide(plan.routes.first_action[goal])
