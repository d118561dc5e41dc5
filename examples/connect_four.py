"""A game in turns. In this folder: `igroteka selfplay connect_four:example/ConnectFour-v0`."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

import igroteka
from igroteka import kit

ROWS, COLUMNS = 6, 7
WAYS = ((0, 1), (1, 0), (1, 1), (1, -1))  # of a line: rows, columns
COLOURS = np.array([(20, 24, 36), (235, 80, 65), (245, 205, 70)], np.uint8)


class ConnectFour(kit.TurnState):
    discs: Annotated[NDArray[np.uint8], kit.Shape(ROWS, COLUMNS)]  # 0, or 1 + their seat
    heights: Annotated[NDArray[np.uint8], kit.Shape(COLUMNS)]  # row 0 is the lowest


class View(kit.Record):
    discs: Annotated[NDArray[np.float32], kit.Shape(ROWS, COLUMNS, 2), kit.Cells()]


@kit.compiled
def line_at(game, seat, row, column):
    """The longest line that a disc of this seat would be in, there."""
    longest = 0
    for up, across in WAYS:
        length = 1
        for sign in (-1, 1):
            y, x = row + sign * up, column + sign * across
            while 0 <= y < ROWS and 0 <= x < COLUMNS and game.discs[y, x] == 1 + seat:
                length, y, x = length + 1, y + sign * up, x + sign * across
        longest = max(longest, length)
    return longest


@kit.compiled
def reset(game, world):
    game.mover = kit.LEFT


@kit.compiled
def step(game, world, actions):
    seat, column = game.mover, actions[game.mover, 0]
    row, win = game.heights[column], 1 if seat == kit.LEFT else -1  # as the left seat's reward
    if row == ROWS:  # a masked move loses
        game.over = True
        return -win
    game.discs[row, column], game.heights[column] = 1 + seat, row + 1
    won = line_at(game, seat, row, column) >= 4
    game.over, game.mover = won or game.steps == ROWS * COLUMNS - 1, 1 - seat
    return win if won else 0


@kit.compiled
def mask(game, world, seat, out):
    for column in range(COLUMNS):
        out[column] = game.heights[column] < ROWS


@kit.compiled
def observe(game, world, seat, out):
    """One's own discs and the other's, with the highest row first."""
    for row in range(ROWS):
        for column in range(COLUMNS):
            disc, cell = game.discs[row, column], out.discs[ROWS - 1 - row, column]
            cell[0], cell[1] = disc == 1 + seat, disc == 2 - seat


@kit.compiled
def expert(game, world, seat, bot, out):
    """`greedy` wins and blocks. `careful` also gives no win away, and builds in the middle."""
    best = -np.inf
    for column in range(COLUMNS):
        row, worth = (
            game.heights[column],
            kit.fraction(kit.noise(game.noise_key, game.steps, column)),
        )
        own, other = line_at(game, seat, row, column), line_at(game, 1 - seat, row, column)
        if bot >= 1:
            worth += 1000 * (own >= 4) + 100 * (other >= 4)
        if bot >= 2:
            gives_away = row + 1 < ROWS and line_at(game, 1 - seat, row + 1, column) >= 4
            worth += (own + other - abs(column - COLUMNS // 2)) / 2 - 20 * gives_away
        if row < ROWS and worth > best:
            best, out[0] = worth, column


def draw(game):
    y, x = np.ogrid[-23.5:24, -23.5:24]
    holes = np.tile(np.hypot(y, x) < 20, (ROWS, COLUMNS))[..., None]
    discs = COLOURS[game.discs[::-1]].repeat(48, axis=0).repeat(48, axis=1)
    return np.where(holes, discs, np.array((40, 90, 190), np.uint8))


igroteka.register(
    kit.Task(
        id="example/ConnectFour-v0",
        summary="drop discs in turn; four in a line win",
        state=ConnectFour,
        reset=reset,
        step=step,
        actions=tuple(f"column {number + 1}" for number in range(COLUMNS)),
        observations=kit.Observation.of_record(observe, View),
        mask=mask,
        expert=expert,
        redraw=kit.hides_nothing,
        bots=("random", "greedy", "careful"),
        screen=draw,
        fps=2,
    )
)
