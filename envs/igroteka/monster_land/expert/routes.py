"""The search for the goal whose lure is highest above its cost, in hundredths of Strength.

A node is a cell, on foot or with a boat. A route may put a boat down, pick one up or build one.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.kit import Record, Shape, compiled, inlined, wide
from igroteka.monster_land.expert.goals import Goals
from igroteka.monster_land.expert.river import REACH, River, find_safety, is_unsafe
from igroteka.monster_land.expert.tolls import MOVE_COST, UNREACHABLE, Hazards, toll
from igroteka.monster_land.names import (
    IS_BARE,
    MIDSTREAM,
    POINT,
    PUT_DOWN,
    SIDE,
    STEPS,
    Action,
    Cell,
    Item,
)
from igroteka.monster_land.rules.land import is_inner
from igroteka.monster_land.rules.traveller import has
from igroteka.monster_land.state import Game

CELLS = SIDE * SIDE
ON_FOOT, WITH_BOAT = 0, CELLS  # a node is one of these plus a cell
NODES = 2 * CELLS
NOWHERE = -1
DUEL_RISK = 5 * POINT
BUILDING_COST = 2 * POINT  # of the axe, which could have been spent on Strength or a trap

ByNode = Annotated[NDArray[np.int32], Shape(NODES)]


class Routes(Record):
    cost: ByNode
    first_action: ByNode
    stepped_to: Annotated[NDArray[np.uint8], Shape(NODES)]
    heap: Annotated[NDArray[np.int32], Shape(3 * NODES)]  # cost * NODES + node
    waiting: int
    hazards: Hazards
    river: River


@compiled
def search(game: Game, routes: Routes, goals: Goals) -> int:
    """The best goal's node, or `NOWHERE`. The way to the cell underfoot leads off it and back."""
    _begin(routes)
    layer = WITH_BOAT * has(game, Item.BOAT)
    near_river = has(game, Item.BOAT) and abs(game.row - MIDSTREAM) <= REACH + 1
    if near_river:
        find_safety(game, routes.river)
    may_wait = near_river and not is_unsafe(routes.river, game.row, game.column)
    for way in range(len(STEPS)):
        row, column = game.row + wide(STEPS[way, 0]), game.column + wide(STEPS[way, 1])
        if not (near_river and is_unsafe(routes.river, row, column)):
            _step(game, routes, layer, row, column, 0, way)
        elif may_wait:
            _step(game, routes, layer, row, column, MOVE_COST, wide(Action.WAIT))
        else:
            _step(game, routes, layer, row, column, DUEL_RISK, way)
    change = PUT_DOWN + Item.BOAT if layer else wide(Action.PICK_UP)
    _change(game, routes, layer, game.row, game.column, 0, change)
    return _spread(game, routes, goals)


@compiled
def search_from_anchar(game: Game, routes: Routes, goals: Goals, instead: int) -> int:
    """Routes begin with building a boat, or with doing that `instead`."""
    _begin(routes)
    here = game.row * SIDE + game.column
    _offer(routes, WITH_BOAT + here, BUILDING_COST, wide(Action.FELL_FOR_BOAT))
    _offer(routes, ON_FOOT + here, POINT, instead)
    return _spread(game, routes, goals)


@inlined
def _begin(routes: Routes) -> None:
    for node in range(NODES):
        routes.cost[node], routes.stepped_to[node] = UNREACHABLE, False
    routes.waiting = 0


@compiled
def _spread(game: Game, routes: Routes, goals: Goals) -> int:
    """Dijkstra's search, until no goal could repay its cost better than the best so far.

    A toll is the same from every side, so only the first step to a node is tried.
    """
    best, highest = NOWHERE, -UNREACHABLE
    while routes.waiting:
        cost, node = divmod(_pop(routes), NODES)
        if goals.highest_lure - cost <= highest:
            break
        if cost > routes.cost[node]:
            continue
        layer, action = WITH_BOAT * (node >= WITH_BOAT), wide(routes.first_action[node])
        row, column = divmod(node - layer, SIDE)
        if cost < goals.limit[row, column] and goals.lure[row, column] - cost > highest:
            best, highest = node, goals.lure[row, column] - cost
        if is_inner(row, column):
            for way in range(len(STEPS)):
                to_row, to_column = row + wide(STEPS[way, 0]), column + wide(STEPS[way, 1])
                if not routes.stepped_to[layer + to_row * SIDE + to_column]:
                    routes.stepped_to[layer + to_row * SIDE + to_column] = True
                    _step(game, routes, layer, to_row, to_column, cost, action)
            _change(game, routes, layer, row, column, cost, action)
    return best


@compiled
def _step(
    game: Game, routes: Routes, layer: int, row: int, column: int, cost: int, action: int
) -> None:
    cell = row * SIDE + column
    _offer(routes, layer + cell, cost + toll(game, routes.hazards, row, column, layer > 0), action)
    if layer == ON_FOOT and game.known[row, column] == Cell.ANCHAR and has(game, Item.AXE):
        _offer(routes, WITH_BOAT + cell, cost + MOVE_COST + BUILDING_COST, action)


@inlined
def _change(
    game: Game, routes: Routes, layer: int, row: int, column: int, cost: int, action: int
) -> None:
    """Put the boat down, or take one up."""
    number = game.known[row, column]
    if IS_BARE[number] if layer == WITH_BOAT else number == Cell.ITEM + Item.BOAT:
        _offer(routes, WITH_BOAT - layer + row * SIDE + column, cost + MOVE_COST, action)


@compiled
def _offer(routes: Routes, node: int, cost: int, action: int) -> None:
    if cost < routes.cost[node]:
        routes.cost[node], routes.first_action[node] = cost, action
        place, entry = routes.waiting, cost * NODES + node
        routes.waiting += 1
        while place and routes.heap[(place - 1) >> 1] > entry:
            routes.heap[place], place = routes.heap[(place - 1) >> 1], (place - 1) >> 1
        routes.heap[place] = entry


@inlined
def _pop(routes: Routes) -> int:
    routes.waiting -= 1
    least, last = wide(routes.heap[0]), routes.heap[routes.waiting]
    place, child = 0, 1
    while child < routes.waiting:
        child += routes.heap[child + 1] < routes.heap[child]
        if routes.heap[child] >= last:
            break
        routes.heap[place], place, child = routes.heap[child], child, 2 * child + 1
    routes.heap[place] = last
    return least
