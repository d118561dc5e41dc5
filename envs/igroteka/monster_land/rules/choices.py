"""Which actions are open to the traveller, judged by what the traveller knows."""

import numpy as np

from igroteka.kit import compiled, inlined, wide
from igroteka.monster_land.names import (
    CARRIED,
    GOLD_IN,
    IS_BARE,
    IS_ITEM,
    IS_SPRING,
    ITEMS,
    PUT_DOWN,
    STORED,
    TAKE,
    Action,
    Cell,
    Item,
    Phase,
)
from igroteka.monster_land.rules.daylight import is_night
from igroteka.monster_land.rules.encounters import MONSTERS_PURSE
from igroteka.monster_land.rules.sight import is_within
from igroteka.monster_land.rules.travel import FARE
from igroteka.monster_land.rules.traveller import has, total
from igroteka.monster_land.state import Counts, Game

_ALWAYS_OPEN = {
    Phase.WALKING: range(Action.WAIT + 1),
    Phase.CHOOSING_GATE: (Action.ENTER_BY_LAND, Action.ENTER_BY_RIVER),
    Phase.PACKING: range(TAKE, TAKE + Item.BOAT),
    Phase.MONSTER: (Action.FIGHT,),
    Phase.BEATEN: (Action.REFUSE,),
    Phase.VICTORIOUS: (Action.RANSOM, Action.KILL),
    Phase.ANCHAR: (Action.FELL_FOR_STRENGTH, Action.FELL_FOR_BOAT, Action.LEAVE),
    Phase.DUEL: (Action.WAIT,),
    Phase.EARTHQUAKE: (Action.WAIT, Action.STOP),
}
_BY_PHASE = np.array([sum(1 << action for action in _ALWAYS_OPEN[phase]) for phase in Phase])


@compiled
def open_actions(game: Game) -> int:
    """A bit for each action."""
    here, actions = game.known[game.row, game.column], wide(_BY_PHASE[game.phase])
    if game.phase == Phase.WALKING:
        actions |= _on_the_spot(game, wide(here))
    elif game.phase == Phase.MONSTER:
        actions |= _bit(Action.EVADE, not is_night(game))
    elif game.phase == Phase.BEATEN:
        actions |= _bit(Action.PAY, game.gold > 0 and GOLD_IN[here] < MONSTERS_PURSE)
    elif game.phase == Phase.DUEL:
        actions |= _bit(Action.THROW, has(game, Item.SPEAR))
    return actions


@inlined
def _on_the_spot(game: Game, here: int) -> int:
    has_room, has_base = total(game.pack) < CARRIED, game.base_place.exists
    actions = (
        _bit(Action.PICK_UP, IS_ITEM[here] and has_room and not game.fresh)
        | _bit(Action.DRINK, IS_SPRING[here] and not game.fresh)
        | _bit(Action.READ_MAP, has(game, Item.MAP))
        | _bit(Action.BUILD_BASE, IS_BARE[here] and not has_base)
        | _bit(Action.REMOVE_BASE, has_base)
        | _bit(Action.FERRY, game.gold >= FARE and is_within(game, game.wanderer.place, 1))
    )
    if IS_BARE[here] or (here == Cell.BASE and total(game.stock) < STORED):
        actions |= _kinds(game.pack) << PUT_DOWN
    if here == Cell.BASE and has_room:
        actions |= _kinds(game.stock) << TAKE
    return actions


@inlined
def _bit(action: int, allowed: bool) -> int:
    return wide(allowed) << wide(action)


@inlined
def _kinds(counts: Counts) -> int:
    kinds = 0
    for item in range(ITEMS):
        kinds |= wide(counts[item] > 0) << item
    return kinds


@inlined
def is_open(actions: int, action: int) -> bool:
    return ((actions >> wide(action)) & 1) == 1
