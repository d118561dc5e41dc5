"""The batched loops that every task shares, closed over one task's rules."""

import functools
from collections.abc import Callable
from enum import IntEnum
from typing import Any

from igroteka.engine.cache import Kernel
from igroteka.engine.chance import next_seed, random_seat, seed_game
from igroteka.engine.jit import inlined
from igroteka.engine.primitives import clear, copy_record, prefetch
from igroteka.engine.state import EITHER, LEFT, DuelState, GameState, Status, in_progress
from igroteka.engine.task import Rules


class Mode(IntEnum):
    """What `advance` does."""

    LOOK = 0  # no step: begin the episodes that are due, and observe
    NEXT_STEP = 1  # step, with each of Gymnasium's three ways to autoreset
    SAME_STEP = 2
    DISABLED = 3


@functools.cache
def advance_kernel(
    rules: Rules,
    observe: Callable[..., None],
    has_settings: bool,
    skips_frames: bool,
    players: int,
    seats: int,
) -> Kernel:
    """Step, end, reset and observe the games from `start` to `stop`; count the lanes that ended.

    Each game has a lane for each of `seats` agents; a bot plays any player left over.
    """
    reset, step, stats, expert = rules.reset, rules.step, rules.stats, rules.expert
    mask: Any = rules.mask
    has_masks, is_duel, against_bot = mask is not None, players == 2, seats < players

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
        for index in range(start, stop):
            game, first = games[index], index * seats
            prefetch(games, index + 3)
            prefetch(observations, first + 2 * seats)
            reward = 0.0
            if game.status == Status.PLAYING:
                if mode != Mode.LOOK:
                    if is_duel:
                        _hand_over(game, actions, first, seats)
                        if against_bot:
                            other = 1 - game.seat
                            expert(game, world, other, game.settings.opponent, game.actions[other])
                        moves = game.actions
                    else:
                        moves = actions[index]
                    for _ in range(frame_skip if skips_frames else 1):
                        if not game.over:
                            reward += step(game, world, moves)
                    _count_step(game, step_limit)
            elif mode == Mode.NEXT_STEP and game.status != Status.PARKED:
                game.status = Status.DUE

            for lane in range(first, first + seats):
                seat = game.seat if against_bot else lane - first
                rewards[lane] = reward if seat == LEFT else 0.0 - reward
                terminated[lane] = truncated[lane] = False
                clear(final_stats[lane])

            if game.status != Status.PLAYING:
                ended = game.status == Status.TERMINATED or game.status == Status.TRUNCATED
                for lane in range(first, first + seats * ended):
                    seat = game.seat if against_bot else lane - first
                    terminated[lane], truncated[lane] = game.over, 0 < step_limit <= game.steps
                    if mode != Mode.LOOK:
                        endings += 1
                        stats(game, world, seat, final_stats[lane])
                        if mode == Mode.SAME_STEP:
                            observe(game, world, seat, final_observations[lane])
                if game.status >= Status.DUE or (ended and mode == Mode.SAME_STEP):
                    _wipe(game)
                    if has_settings:
                        copy_record(game.settings, settings[index])
                    if is_duel:
                        wish = game.settings.seat
                        game.seat = random_seat(game.seed) if wish == EITHER else wish
                    reset(game, world)

            for lane in range(first, first + seats):
                seat = game.seat if against_bot else lane - first
                if game.status == Status.PARKED:
                    clear(observations[lane])
                else:
                    observe(game, world, seat, observations[lane])
                if has_masks:
                    if in_progress(game):
                        mask(game, world, seat, masks[lane])
                    else:
                        for action in range(masks.shape[1]):
                            masks[lane, action] = 1
        return endings

    return Kernel(advance, reset)


@inlined
def _hand_over(game: DuelState, actions: Any, first: int, seats: int) -> None:
    for i in range(seats):
        for part in range(actions.shape[2]):
            game.actions[game.seat if seats == 1 else i, part] = actions[first + i, 0, part]


@inlined
def _count_step(game: GameState, step_limit: int) -> None:
    game.steps += 1
    if game.over:
        game.status = Status.TERMINATED
    elif 0 < step_limit <= game.steps:
        game.status = Status.TRUNCATED


@inlined
def _wipe(game: GameState) -> None:
    """Leave nothing of the last episode but the seed that follows from it."""
    seed = game.seed if game.status == Status.SEEDED else next_seed(game.seed)
    clear(game)
    seed_game(game, seed)
    game.status = Status.PLAYING


@functools.cache
def query_kernel(query: Callable[..., None], only_playing: bool) -> Kernel:
    """Ask `query(game, world, seat, out)` for each lane: its mask or its stats."""

    def ask(start: int, stop: int, world: Any, games: Any, seats: Any, answers: Any) -> int:
        for index in range(start, stop):
            if in_progress(games[index]) or not only_playing:
                for i in range(seats.shape[1]):
                    query(games[index], world, seats[index, i], answers[index * seats.shape[1] + i])
        return 0

    return Kernel(ask, query)


@functools.cache
def expert_kernel(expert: Callable[..., None]) -> Kernel:
    """Have a bot choose an action for each lane whose game is in progress."""

    def choose(
        start: int, stop: int, world: Any, games: Any, seats: Any, bot: int, out: Any
    ) -> int:
        for index in range(start, stop):
            if in_progress(games[index]):
                for i in range(seats.shape[1]):
                    lane = index * seats.shape[1] + i
                    expert(games[index], world, seats[index, i], bot, out[lane])
        return 0

    return Kernel(choose, expert)
