"""Games in turns: the moves that one step of the kernel makes.

Rewards gather in `game.unpaid`, and endings wait, until a step is settled. So an agent is paid
for the moves of its opponent too, and for those that opened the game.
"""

import functools
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from igroteka.engine.compiler import inlined
from igroteka.engine.primitives import clear
from igroteka.engine.state import LEFT, RIGHT, Status
from igroteka.engine.task import Task
from igroteka.support.mistakes import BadValue


class StepPart(IntEnum):
    """What a step does in one game. `versus` puts an agent's step together from several."""

    WHOLE = 0  # a move, which is settled
    SETTLE = 1  # no move: pay, end and reset
    MOVE = 2  # a move alone
    NOTHING = 3


class Turns(NamedTuple):
    play: Callable[..., float]  # (game, world, actions, first lane, step limit) -> the reward
    let_bot_move: Callable[..., None]  # (game, world, step limit)


@functools.cache
def turns_of(task: Task, against_bot: bool = False) -> Turns:
    step, sums_rewards = task.step, task.layout.sums_rewards
    play_bot: Any = task.layout.play_bot if against_bot else None

    @inlined
    def move(game: Any, world: Any) -> None:
        """The rules find the mover's action in both rows."""
        for part in range(game.actions.shape[1]):
            game.actions[RIGHT, part] = game.actions[LEFT, part]
        reward = step(game, world, game.actions)
        game.unpaid += reward
        if sums_rewards:
            game.earned += reward
        game.steps += 1

    @inlined
    def let_bot_move(game: Any, world: Any, step_limit: int) -> None:
        if against_bot:
            while _goes_on(game, step_limit) and mover_of(game) != game.seat:
                clear(game.actions[LEFT])
                play_bot(game, world, game.mover, game.settings.opponent, game.actions[LEFT])
                move(game, world)

    @inlined
    def play(game: Any, world: Any, actions: Any, first: int, step_limit: int) -> float:
        moves = game.step_part == StepPart.WHOLE or game.step_part == StepPart.MOVE
        if moves and _goes_on(game, step_limit):
            lane = first if against_bot else first + mover_of(game)
            for part in range(game.actions.shape[1]):
                game.actions[LEFT, part] = actions[lane, 0, part]
            move(game, world)
            let_bot_move(game, world, step_limit)
        if not settles(game):
            return 0.0
        if not _goes_on(game, step_limit):
            game.status = Status.TERMINATED if game.over else Status.TRUNCATED
        reward, game.unpaid = game.unpaid, 0.0
        return float(reward)

    return Turns(play, let_bot_move)


@inlined
def settles(game: Any) -> bool:
    return bool(game.step_part <= StepPart.SETTLE)


@inlined
def mover_of(game: Any) -> Any:
    if game.mover != LEFT and game.mover != RIGHT:
        raise BadValue("game.mover must be kit.LEFT or kit.RIGHT")
    return game.mover


@inlined
def _goes_on(game: Any, step_limit: int) -> bool:
    return game.status == Status.PLAYING and not game.over and not 0 < step_limit <= game.steps
