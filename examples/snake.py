"""A whole game. In this folder: `igroteka train snake:example/Snake-v0`."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

import igroteka
from igroteka import kit

SIDE = 10
WAYS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])  # up, right, down and left: rows, columns


class Snake(kit.GameState):
    row: int
    column: int
    way: int
    length: int
    food: int  # a cell, counted row by row
    moves: int
    # A cell is a part of the snake until this move, so its tail needs no moving.
    until: Annotated[NDArray[np.int32], kit.Shape(SIDE, SIDE)]


@kit.inlined
def is_free(game, row, column):
    return 0 <= row < SIDE and 0 <= column < SIDE and game.until[row, column] <= game.moves


@kit.compiled
def drop_food(game):
    game.food = kit.random_below(game, SIDE * SIDE)
    while not is_free(game, game.food // SIDE, game.food % SIDE):
        game.food = kit.random_below(game, SIDE * SIDE)


@kit.compiled
def reset(game, world):
    game.row = game.column = SIDE // 2
    game.way = kit.random_below(game, 4)
    game.length = game.until[game.row, game.column] = 3
    drop_food(game)


@kit.compiled
def step(game, world, actions):
    game.way = (game.way + (0, 3, 1)[actions[0, 0]]) % 4
    row, column = game.row + WAYS[game.way, 0], game.column + WAYS[game.way, 1]
    if not is_free(game, row, column):
        game.over = True
        return 0.0
    eats = row * SIDE + column == game.food
    game.row, game.column = row, column
    game.length += eats
    game.moves += not eats  # the tail stays where it is
    game.until[row, column] = game.moves + game.length
    game.over = game.length == SIDE * SIDE
    if eats and not game.over:
        drop_food(game)
    return 1.0 if eats else 0.0


@kit.compiled
def observe(game, world, seat, out):
    """Ahead, to the right, behind and to the left: two cells' worth of room, and the food."""
    down, across = game.food // SIDE - game.row, game.food % SIDE - game.column
    for turn in range(4):
        dy, dx = WAYS[(game.way + turn) % 4, 0], WAYS[(game.way + turn) % 4, 1]
        out[turn] = is_free(game, game.row + dy, game.column + dx)
        out[4 + turn] = is_free(game, game.row + 2 * dy, game.column + 2 * dx)
        out[8 + turn] = down * dy + across * dx > 0


def draw(game):
    cells = np.full((SIDE, SIDE, 3), (24, 28, 40), np.uint8)
    cells[game.until > game.moves] = (60, 170, 90)
    cells[game.food // SIDE, game.food % SIDE] = (230, 70, 60)
    cells[game.row, game.column] = (170, 240, 150)
    return cells.repeat(24, axis=0).repeat(24, axis=1)


igroteka.register(
    kit.Task(
        id="example/Snake-v0",
        state=Snake,
        reset=reset,
        step=step,
        actions=("ahead", "left", "right"),
        observations=kit.Observation.of_array(observe, 12),
        redraw=kit.hides_nothing,
        step_limit=1000,
        screen=draw,
        real_time=True,
    )
)
