"""What the engine adds to a task's declaration: fields, stats, a world and an opponent."""

import collections
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.chance import below, bot_bits
from igroteka.engine.compiler import compiled
from igroteka.engine.declaration import OUTCOME, RETURN, Declaration
from igroteka.engine.options import Options
from igroteka.engine.primitives import local_flags
from igroteka.engine.records import Record, Shape, dtype_of, extended, field_names
from igroteka.engine.state import LEFT, GameState
from igroteka.support.mistakes import BadValue


@dataclass(frozen=True)
class Layout:
    """A task as the kernels take it."""

    state: type[GameState]
    stats: type[Record]
    write_stats: Callable[..., None]
    play_bot: Callable[..., None] | None
    sums_rewards: bool  # in the game's `earned`

    @functools.cached_property
    def dtype(self) -> np.dtype[Any]:
        return dtype_of(self.state)


def complete(task: Declaration) -> Layout:
    added: dict[str, Any] = {RETURN: float} if task.main_stat == RETURN else {}
    if task.players == 2 and OUTCOME not in field_names(task.stats):
        added[OUTCOME] = int
    bot = task.expert or (_random_player(task) if task.players == 2 else None)
    write = task.write_stats
    if added or write is None:
        write = _with_sums(write, RETURN in added, OUTCOME in added)
    return Layout(_state(task, bool(added)), extended(task.stats, added), write, bot, bool(added))


def _state(task: Declaration, sums_rewards: bool) -> type[GameState]:
    """A state may declare `settings` and `actions` itself, to place them or to type them."""
    settings = {name: kind.field for name, kind in task.game_options.items() if kind.per_episode}
    moves = Annotated[NDArray[np.int64], Shape(task.players, len(task.parts))]
    needed: dict[str, Any] = {"settings": extended(Record, settings)} if settings else {}
    needed |= {"actions": moves} if task.players == 2 or task.real_time else {}
    needed |= {"pressed": moves} if task.real_time else {}
    needed |= {"unpaid": float, "step_part": int} if task.takes_turns else {}
    needed |= {"earned": float} if sums_rewards else {}
    own, due = dtype_of(task.state), dtype_of(extended(Record, needed))
    declared = needed.keys() & set(own.names or ())
    for name in declared:
        where = f"{task.state.__name__}.{name}"
        if name == "settings" and (lacking := _kinds(due[name]) - _kinds(own[name])):
            raise BadValue(
                f"{where} has no field that fits the option {min(lacking)[0]}: "
                "leave `settings` out, and the engine adds it"
            )
        if name != "settings" and (name != "actions" or own[name] != due[name]):
            raise BadValue(f"{where}: the engine adds a field of that name; choose another")
    return extended(task.state, {name: x for name, x in needed.items() if name not in declared})


def _kinds(record: Any) -> set[tuple[str, str, tuple[int, ...]]]:
    return {(name, record[name].base.kind, record[name].shape) for name in record.names or ()}


def _with_sums(own: Any, adds_return: bool, adds_outcome: bool) -> Callable[..., None]:
    has_own = own is not None

    @compiled
    def write_stats(game: Any, world: Any, seat: int, out: Any) -> None:
        if has_own:
            own(game, world, seat, out)
        if adds_return or adds_outcome:
            earned = game.earned if seat == LEFT else 0.0 - game.earned
            if adds_return:
                out["return"] = earned
            if adds_outcome:
                out.outcome = int(earned > 0) - int(earned < 0)

    return write_stats


def _random_player(task: Declaration) -> Callable[..., None]:
    """The opponent in a game for two that has no bots. It keeps to the mask."""
    mask: Any = task.mask
    has_masks, ends = mask is not None, np.cumsum([0, *map(len, task.parts)])

    @compiled
    def play_at_random(game: Any, world: Any, seat: int, bot: int, out: Any) -> None:
        allowed = local_flags(ends[len(out)])
        for choice in range(len(allowed)):
            allowed[choice] = 1
        if has_masks:
            mask(game, world, seat, allowed)
        for part in range(len(out)):
            count = 0
            for choice in range(ends[part], ends[part + 1]):
                count += allowed[choice] != 0
            left, out[part] = below(bot_bits(game, seat, part), count), 0
            for choice in range(ends[part], ends[part + 1]):
                if allowed[choice]:
                    out[part] = choice - ends[part] if left == 0 else out[part]
                    left -= 1

    return play_at_random


def plain_world(task: Declaration, options: Options) -> Any:
    """The world of a task that makes none: `reward`, and its options that are not per-episode."""
    kinds = {name: kind for name, kind in task.own_options.items() if not kind.per_episode}
    values = {name: kind.encode(options[name]) for name, kind in kinds.items()}
    return _world({"reward": task.rewards.index(options["reward"]), **values})


def _world(values: dict[str, Any]) -> Any:
    return _world_class(tuple(values))(**values)


@functools.cache
def _world_class(names: tuple[str, ...]) -> Any:
    pickling = {"__slots__": (), "__reduce__": lambda world: (_world, (world._asdict(),))}
    return type("World", (collections.namedtuple("World", names),), pickling)
