"""The batched loops that every task shares, closed over one task's rules."""

import functools
from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np

from igroteka.engine.chance import key_sticks, next_seed, random_seat, seed_game
from igroteka.engine.compiler import inlined
from igroteka.engine.compiling import Kernel
from igroteka.engine.primitives import clear, clear_bytes, copy_record, prefetch, prefetch_byte
from igroteka.engine.records import early_offsets, unspared_spans
from igroteka.engine.state import EITHER, LEFT, GameState, Status, in_progress
from igroteka.engine.task import Task
from igroteka.engine.turns import mover_of, settles, turns_of


class Mode(IntEnum):
    """What `advance` does."""

    LOOK = 0  # no step: begin the episodes that are due, and observe
    NEXT_STEP = 1  # step, with each of Gymnasium's three ways to autoreset
    SAME_STEP = 2
    DISABLED = 3
    BLIND = 4  # step, and call nothing else: for finding out who writes to a game
    BEGIN = 5  # as `LOOK`, but no bot opens a game in turns, as a scene is to come first


def advance_kernel(task: Task, observe: Callable[..., None], seats: int) -> Kernel:
    """Step, end, reset and observe the games from `start` to `stop`; count the lanes that ended.

    Each game has a lane for each of `seats` agents; a bot plays any player left over.
    """
    reset, stats = task.reset, task.layout.write_stats
    mask: Any = task.mask
    has_masks, is_duel, against_bot = mask is not None, task.players == 2, seats < task.players
    has_settings = any(kind.per_episode for kind in task.options.values())
    real_time, play = task.real_time, player_of(task, seats)
    takes_turns, is_up = task.takes_turns, _turn_test(task)
    play_turn, let_bot_move = turns_of(task, against_bot)
    early = np.array(early_offsets(task.layout.state), np.int64)
    spans = np.array(unspared_spans(task.layout.state))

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
        either_end: Any,
        final_stats: Any,
        final_observations: Any,
    ) -> int:
        endings, lets_bot_open = 0, mode != Mode.BEGIN
        if takes_turns and mode == Mode.BEGIN:
            mode = Mode.LOOK.value
        for index in range(start, stop):
            game, first = games[index], index * seats
            prefetch(games, index + 2, 1024)
            reward, may_end = 0.0, True
            if takes_turns:
                may_end = settles(game)
            if game.status == Status.PLAYING:
                if takes_turns:
                    if mode != Mode.LOOK:
                        reward = play_turn(game, world, actions, first, step_limit)
                elif mode != Mode.LOOK:
                    reward = play(game, world, actions, first, step_limit, frame_skip)
                if mode == Mode.BLIND:
                    continue
            elif mode == Mode.NEXT_STEP and game.status != Status.PARKED and may_end:
                game.status = Status.DUE
            elif mode == Mode.LOOK and game.status == Status.TRUNCATED:
                _resume_below(game, step_limit)

            # Not with the fetches above, as a core can have only about a dozen in flight.
            for i in range(len(early)):
                prefetch_byte(games[min(index + 1, stop - 1)], early[i])
            for lane in range(first, first + seats):
                seat = game.seat if against_bot else lane - first
                rewards[lane] = reward if seat == LEFT else 0.0 - reward
                terminated[lane] = truncated[lane] = either_end[lane] = False

            if game.status != Status.PLAYING and may_end:
                ended = game.status == Status.TERMINATED or game.status == Status.TRUNCATED
                for lane in range(first, first + seats * ended):
                    seat = game.seat if against_bot else lane - first
                    terminated[lane], truncated[lane] = game.over, 0 < step_limit <= game.steps
                    either_end[lane] = terminated[lane] or truncated[lane]
                    if mode != Mode.LOOK:
                        endings += 1
                        clear(final_stats[lane])
                        stats(game, world, seat, final_stats[lane])
                        if mode == Mode.SAME_STEP:
                            observe(game, world, seat, final_observations[lane])
                if game.status >= Status.DUE or (ended and mode == Mode.SAME_STEP):
                    _wipe(game, spans)
                    if has_settings:
                        copy_record(game.settings, settings[index])
                    if real_time:
                        game.sticky = game.settings.repeat_action_probability > 0
                    if is_duel:
                        wish = game.settings.seat
                        game.seat = random_seat(game.seed) if wish == EITHER else wish
                    reset(game, world)
            if takes_turns:  # noqa: SIM102 - numba drops only a whole branch
                if lets_bot_open:
                    let_bot_move(game, world, step_limit)

            for lane in range(first, first + seats):
                seat = game.seat if against_bot else lane - first
                if game.status == Status.PARKED:
                    clear(observations[lane])
                else:
                    observe(game, world, seat, observations[lane])
                if has_masks:
                    if in_progress(game) and is_up(game, seat):
                        mask(game, world, seat, masks[lane])
                    else:
                        for action in range(masks.shape[1]):
                            masks[lane, action] = 1
        return endings

    return Kernel(advance, reset, task.safe)


@functools.cache
def player_of(task: Task, seats: int) -> Callable[..., float]:
    """One step of a game that is not in turns, whose lanes begin at `first`."""
    step, gather = task.step, _gatherer(task, seats)
    is_duel, real_time = task.players == 2, task.real_time
    skips_frames, sums_rewards = "frame_skip" in task.options, task.layout.sums_rewards

    @inlined
    def play(
        game: Any, world: Any, actions: Any, first: int, step_limit: int, frame_skip: int
    ) -> float:
        if is_duel or real_time:
            moves = pressed = game.actions
            if real_time:
                pressed = game.pressed if game.sticky else pressed
            gather(game, world, actions, first, pressed)
        else:
            moves = actions[first]
        reward = 0.0
        for frame in range(frame_skip if skips_frames else 1):
            if not game.over:
                if real_time and game.sticky:
                    _pass_keys_on(game, frame)
                reward += step(game, world, moves)
        if sums_rewards:
            game.earned += reward
        _count_step(game, step_limit)
        return reward

    return play


@functools.cache
def _turn_test(task: Task) -> Callable[..., bool]:
    takes_turns = task.takes_turns

    @inlined
    def is_up(game: Any, seat: int) -> bool:
        """Masks and bots are asked only for a seat that may move."""
        if takes_turns:
            return bool(mover_of(game) == seat)
        return True

    return is_up


@functools.cache
def _gatherer(task: Task, seats: int) -> Callable[..., None]:
    against_bot, parts = seats < task.players, len(task.parts)
    play_bot: Any = task.layout.play_bot if against_bot else None

    @inlined
    def gather(game: Any, world: Any, actions: Any, first: int, moves: Any) -> None:
        """Put each player's action into its row of `moves`."""
        for lane in range(seats):
            for part in range(parts):
                moves[game.seat if against_bot else lane, part] = actions[first + lane, 0, part]
        if against_bot:
            other = 1 - game.seat
            clear(moves[other])
            play_bot(game, world, other, game.settings.opponent, moves[other])

    return gather


@inlined
def _pass_keys_on(game: Any, frame: int) -> None:
    """As in ALE, a frame may keep the last one's action in place of the one that is pressed."""
    for seat in range(len(game.actions)):
        if not key_sticks(game, frame, seat):
            for part in range(game.actions.shape[1]):
                game.actions[seat, part] = game.pressed[seat, part]


@inlined
def _count_step(game: GameState, step_limit: int) -> None:
    game.steps += 1
    if game.over:
        game.status = Status.TERMINATED
    elif 0 < step_limit <= game.steps:
        game.status = Status.TRUNCATED


@inlined
def _resume_below(game: GameState, step_limit: int) -> None:
    """A snapshot may have been truncated at another env's limit, which does not hold here."""
    if not 0 < step_limit <= game.steps:
        game.status = Status.PLAYING


@inlined
def _wipe(game: GameState, spans: Any) -> None:
    """Leave nothing of the last episode but the seed that follows from it."""
    seed = game.seed if game.status == Status.SEEDED else next_seed(game.seed)
    for i in range(len(spans)):
        clear_bytes(game, spans[i, 0], spans[i, 1])
    seed_game(game, seed)
    game.status = Status.PLAYING


def query_kernel(task: Task, query: Callable[..., None], only_playing: bool) -> Kernel:
    """Ask `query(game, world, seat, out)` for each lane: its mask or its stats."""
    is_up = _turn_test(task)

    def ask(start: int, stop: int, world: Any, games: Any, seats: Any, answers: Any) -> int:
        for index in range(start, stop):
            for i in range(seats.shape[1]):
                game, seat = games[index], seats[index, i]
                if not only_playing or (in_progress(game) and is_up(game, seat)):
                    query(game, world, seat, answers[index * seats.shape[1] + i])
        return 0

    return Kernel(ask, task.reset, task.safe)


def expert_kernel(task: Task) -> Kernel:
    """Have a bot choose an action for each lane whose game is in progress."""
    expert: Any = task.layout.play_bot
    is_up = _turn_test(task)

    def choose(
        start: int, stop: int, world: Any, games: Any, seats: Any, bot: int, out: Any
    ) -> int:
        for index in range(start, stop):
            for i in range(seats.shape[1]):
                game, seat = games[index], seats[index, i]
                if in_progress(game) and is_up(game, seat):
                    expert(game, world, seat, bot, out[index * seats.shape[1] + i])
        return 0

    return Kernel(choose, task.reset, task.safe)


def lone_kernel(task: Task, function: Callable[..., Any]) -> Kernel:
    """Only to see whether one function compiles."""

    def call(games: Any, world: Any, *others: Any) -> int:
        function(games[0], world, *others)
        return 0

    return Kernel(call, task.reset, task.safe)
