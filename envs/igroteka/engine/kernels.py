"""The batched loops that every task shares, closed over one task's rules."""

import functools
from collections.abc import Callable
from enum import IntEnum
from typing import Any

from igroteka.engine.cache import Kernel
from igroteka.engine.chance import next_seed, seed_game
from igroteka.engine.primitives import clear, copy_record
from igroteka.engine.state import Status, in_progress
from igroteka.engine.task import Rules


class Mode(IntEnum):
    """What `advance` does."""

    LOOK = 0  # no step: begin the episodes that are due, and observe
    NEXT_STEP = 1  # step, with each of Gymnasium's three ways to autoreset
    SAME_STEP = 2
    DISABLED = 3


@functools.cache
def advance_kernel(rules: Rules, observe: Callable[..., None], has_settings: bool) -> Kernel:
    """Step, end, reset and observe the games from `start` to `stop`; count those that ended."""
    reset, step, stats, mask = rules.reset, rules.step, rules.stats, rules.mask
    has_masks = mask is not None

    def advance(
        start: int,
        stop: int,
        world: Any,
        games: Any,
        settings: Any,
        mode: int,
        step_limit: int,
        frame_skip: int,
        actions: Any,
        observations: Any,
        masks: Any,
        rewards: Any,
        terminated: Any,
        truncated: Any,
        final_stats: Any,
        final_observations: Any,
    ) -> int:
        endings = 0
        for lane in range(start, stop):
            game = games[lane]
            reward = 0.0
            if game.status == Status.PLAYING:
                if mode != Mode.LOOK:
                    for _ in range(frame_skip):
                        if not game.over:
                            reward += step(game, world, actions[lane : lane + 1])
                    game.steps += 1
                    if game.over:
                        game.status = Status.TERMINATED
                    elif 0 < step_limit <= game.steps:
                        game.status = Status.TRUNCATED
            elif mode == Mode.NEXT_STEP and game.status != Status.PARKED:
                game.status = Status.DUE

            ended = game.status == Status.TERMINATED or game.status == Status.TRUNCATED
            rewards[lane] = reward
            terminated[lane] = ended and game.over
            truncated[lane] = ended and 0 < step_limit <= game.steps
            if ended and mode != Mode.LOOK:
                endings += 1
                stats(game, world, 0, final_stats[lane])
                if mode == Mode.SAME_STEP:
                    observe(game, world, 0, final_observations[lane])
                    game.status = Status.DUE

            if game.status >= Status.DUE:
                seed = game.seed if game.status == Status.SEEDED else next_seed(game.seed)
                clear(game)
                seed_game(game, seed)
                if has_settings:
                    copy_record(game.settings, settings[lane])
                game.status = Status.PLAYING
                reset(game, world)

            if game.status == Status.PARKED:
                clear(observations[lane])
            else:
                observe(game, world, 0, observations[lane])
            if has_masks:
                if in_progress(game):
                    mask(game, world, 0, masks[lane])  # type: ignore[misc]
                else:
                    for action in range(masks.shape[1]):
                        masks[lane, action] = 1
        return endings

    return Kernel(advance)


@functools.cache
def query_kernel(query: Callable[..., None], only_playing: bool) -> Kernel:
    """Ask `query(game, world, seat, out)` of each game: its mask or its stats."""

    def ask(start: int, stop: int, world: Any, games: Any, answers: Any) -> int:
        for lane in range(start, stop):
            if in_progress(games[lane]) or not only_playing:
                query(games[lane], world, 0, answers[lane])
        return 0

    return Kernel(ask)


@functools.cache
def expert_kernel(expert: Callable[..., None]) -> Kernel:
    """Have a bot choose an action in each game that is in progress."""

    def choose(start: int, stop: int, world: Any, games: Any, bot: int, actions: Any) -> int:
        for lane in range(start, stop):
            if in_progress(games[lane]):
                expert(games[lane], world, 0, bot, actions[lane])
        return 0

    return Kernel(choose)
