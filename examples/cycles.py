"""A game for two. In this folder: `igroteka selfplay cycles:example/Cycles-v0`.

Both riders move at once and leave a wall behind them. Whoever crashes first loses.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

import igroteka
from igroteka import kit

SIDE = 12
SIGHT = 3  # cells to each side
WAYS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])  # up, right, down and left: rows, columns
COLOURS = np.array([(24, 28, 40), (40, 120, 200), (200, 110, 30)], np.uint8)


class Rider(kit.Record):
    row: int
    column: int
    way: int
    crashed: bool


class Cycles(kit.DuelState):
    riders: Annotated[kit.Records[Rider], kit.Shape(2)]
    walls: Annotated[NDArray[np.uint8], kit.Shape(SIDE, SIDE)]  # 0, or 1 + their rider's seat


class View(kit.Record):
    """As the rider sees it, facing up."""

    room: Annotated[NDArray[np.float32], kit.Shape(2 * SIGHT + 1, 2 * SIGHT + 1)]
    other: Annotated[NDArray[np.float32], kit.Shape(2), kit.Bounds(-1, 1)]  # ahead, to the right


@kit.inlined
def is_free(game, row, column):
    return 0 <= row < SIDE and 0 <= column < SIDE and game.walls[row, column] == 0


@kit.compiled
def reset(game, world):
    """The riders start opposite each other, so the seats are equal."""
    left, right = game.riders[kit.LEFT], game.riders[kit.RIGHT]
    left.row, left.column, left.way = kit.random_below(game, SIDE), kit.random_below(game, 4), 1
    right.row, right.column, right.way = SIDE - 1 - left.row, SIDE - 1 - left.column, 3
    game.walls[left.row, left.column], game.walls[right.row, right.column] = 1, 2


@kit.compiled
def step(game, world, actions):
    left, right = game.riders[kit.LEFT], game.riders[kit.RIGHT]
    for seat in range(2):
        rider = game.riders[seat]
        rider.way = (rider.way + (0, 3, 1)[actions[seat, 0]]) % 4
        row, column = rider.row + WAYS[rider.way, 0], rider.column + WAYS[rider.way, 1]
        rider.crashed = not is_free(game, row, column)
        if not rider.crashed:
            rider.row, rider.column = row, column
    if left.row == right.row and left.column == right.column:
        left.crashed = right.crashed = True
    game.walls[left.row, left.column], game.walls[right.row, right.column] = 1, 2
    game.over = left.crashed or right.crashed
    return int(right.crashed) - int(left.crashed)  # the left rider's reward


@kit.compiled
def observe(game, world, seat, out):
    rider, other = game.riders[seat], game.riders[1 - seat]
    dy, dx = WAYS[rider.way, 0], WAYS[rider.way, 1]
    for ahead in range(-SIGHT, SIGHT + 1):
        for right in range(-SIGHT, SIGHT + 1):
            row = rider.row + ahead * dy + right * dx
            column = rider.column + ahead * dx - right * dy
            out.room[SIGHT - ahead, SIGHT + right] = is_free(game, row, column)
    down, across = (other.row - rider.row) / SIDE, (other.column - rider.column) / SIDE
    out.other[0], out.other[1] = down * dy + across * dx, down * dx - across * dy


def draw(game):
    cells = COLOURS[game.walls]
    for rider in game.riders:
        cells[rider["row"], rider["column"]] += np.uint8(55)
    return cells.repeat(20, axis=0).repeat(20, axis=1)


igroteka.register(
    kit.Task(
        id="example/Cycles-v0",
        summary="light cycles for two",
        state=Cycles,
        reset=reset,
        step=step,
        actions=("ahead", "left", "right"),
        observations=kit.Observation.of_record(observe, View),
        redraw=kit.hides_nothing,
        screen=draw,
        fps=6,
        real_time=True,
    )
)
