"""The cheapest way to every cell of the remembered map. Costs are in hundredths of Strength."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.kit import Record, Shape, clear, compiled, inlined, wide
from igroteka.monster_land.names import (
    IS_ITEM,
    IS_MONSTER,
    IS_ROCK,
    IS_WATER,
    MIDSTREAM,
    POINT,
    SIDE,
    STEPS,
    Action,
    Cell,
    Item,
    Mark,
)
from igroteka.monster_land.rules.encounters import EVASION_COST
from igroteka.monster_land.rules.land import is_gate_open, is_inner
from igroteka.monster_land.rules.travel import DRAGGING_COST
from igroteka.monster_land.rules.traveller import has
from igroteka.monster_land.state import Game

UNREACHABLE = 1_000_000
MOVE_COST = 2  # walking, and the weather that a move risks
FLOOD_RISK = 5  # of standing where the next storm drowns one
STREAM_RISK = 15
SERPENT_RISK = 300
_QUEUE = 512  # more than there are cells

Table = Annotated[NDArray[np.int32], Shape(SIDE, SIDE)]


class Routes(Record):
    toll: Table  # for entering a cell
    cost: Table
    first_step: Table
    queued: Annotated[NDArray[np.uint8], Shape(SIDE, SIDE)]
    queue: Annotated[NDArray[np.int16], Shape(_QUEUE)]


@compiled
def find_routes(game: Game, routes: Routes, by_boat: bool) -> None:
    for row in range(SIDE):
        for column in range(SIDE):
            routes.toll[row, column] = _toll(game, row, column, by_boat)
            routes.cost[row, column] = UNREACHABLE
    clear(routes.queued)
    routes.cost[game.row, game.column] = 0
    routes.queue[0] = game.row * SIDE + game.column
    head, tail = 0, 1
    while head < tail:
        row, column = divmod(wide(routes.queue[head % _QUEUE]), SIDE)
        routes.queued[row, column] = False
        for way in range(len(STEPS)):
            to_row, to_column = row + wide(STEPS[way, 0]), column + wide(STEPS[way, 1])
            cost = wide(routes.cost[row, column]) + wide(routes.toll[to_row, to_column])
            if cost < routes.cost[to_row, to_column]:
                routes.cost[to_row, to_column] = cost
                routes.first_step[to_row, to_column] = (
                    routes.first_step[row, column] if head else way
                )
                if is_inner(to_row, to_column) and not routes.queued[to_row, to_column]:
                    routes.queued[to_row, to_column] = True
                    routes.queue[tail % _QUEUE] = to_row * SIDE + to_column
                    tail += 1
        head += 1
    _price_return(game, routes)


@inlined
def _price_return(game: Game, routes: Routes) -> None:
    """A cell acts only when it is entered, so the way to the one underfoot leads off it."""
    here, cheapest = (game.row, game.column), UNREACHABLE
    routes.first_step[here] = Action.WAIT
    for way in range(len(STEPS)):
        row, column = game.row + wide(STEPS[way, 0]), game.column + wide(STEPS[way, 1])
        if is_inner(row, column) and routes.toll[row, column] < cheapest:
            routes.first_step[here], cheapest = way, wide(routes.toll[row, column])
    at_hand = not game.fresh and (IS_ITEM[game.known[here]] or game.known[here] == Cell.BASE)
    routes.cost[here] = 0 if at_hand else cheapest + wide(routes.toll[here])


@inlined
def _toll(game: Game, row: int, column: int, by_boat: bool) -> int:
    number = wide(game.known[row, column])
    if number == Mark.LAND_GATE:
        return MOVE_COST if is_gate_open(game) else UNREACHABLE
    if IS_WATER[number] or number == Mark.UNSEEN_WATER or number == Mark.RIVER_GATE:
        return MOVE_COST + _river_risk(game, row, column) if by_boat else UNREACHABLE
    toll = MOVE_COST + DRAGGING_COST * by_boat
    if IS_ROCK[number]:
        return toll + MOVE_COST if has(game, Item.BOMB) and is_inner(row, column) else UNREACHABLE
    if number == Cell.TRAP and not has(game, Item.KEY):
        return toll + game.strength // 2 + POINT
    if number == Cell.ANCHAR:
        return toll + POINT
    if IS_MONSTER[number] and not has(game, Item.HELMET):
        return toll + EVASION_COST
    return toll + FLOOD_RISK if number == Cell.SHALLOWS - 1 and not by_boat else toll


@inlined
def _river_risk(game: Game, row: int, column: int) -> int:
    risk = STREAM_RISK if row == MIDSTREAM and not has(game, Item.OAR) else 0
    serpent = game.serpent
    near = serpent.in_sight and abs(column - serpent.last_seen.column) <= 2
    if near and abs(row - MIDSTREAM) <= 1 and game.pack[Item.SPEAR] < 2:
        risk += SERPENT_RISK
    return risk
