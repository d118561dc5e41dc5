"""The list of tasks, and their registration with Gymnasium and PettingZoo."""

from __future__ import annotations

import difflib
import importlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any

import gymnasium as gym

if TYPE_CHECKING:
    from igroteka.engine.task import Task

ENTRY_POINT = "igroteka.adapters.single:make"
VECTOR_ENTRY_POINT = "igroteka.adapters.vector:make"


@dataclass(frozen=True)
class Entry:
    """What is known of a task before its game is imported."""

    name: str
    id: str
    game: str  # the package whose `tasks.TASKS` declares it
    summary: str
    players: int = 1


TASKS = {
    entry.name: entry
    for entry in (
        Entry("tetris", "igroteka/Tetris-v0", "tetris", "the 1984 Tetris, key by key"),
        Entry(
            "tetris-placement",
            "igroteka/TetrisPlacement-v0",
            "tetris",
            "Tetris on 10x20, one piece a step",
        ),
        Entry(
            "tetris-small", "igroteka/TetrisSmall-v0", "tetris", "Tetris on 10x10, one piece a step"
        ),
        Entry("kombat", "igroteka/Kombat-v0", "kombat", "a first-person deathmatch for two", 2),
        Entry(
            "monster-land",
            "igroteka/MonsterLand-v0",
            "monster_land",
            "a hunt for gold: exploration, memory and tools",
        ),
        Entry(
            "bullet-hell-dodge",
            "igroteka/BulletHellDodge-v0",
            "bullet_hell",
            "outlast a pattern of bullets for 30 seconds",
        ),
        Entry(
            "bullet-hell",
            "igroteka/BulletHell-v0",
            "bullet_hell",
            "the whole shooter: cards, stages and the night",
        ),
        Entry(
            "fleet-battle",
            "igroteka/FleetBattle-v0",
            "fleet_battle",
            "build fleets and raid planets",
        ),
        Entry("fleet-duel", "igroteka/FleetDuel-v0", "fleet_battle", "five battles for two", 2),
    )
}


def register_all() -> None:
    pettingzoo = _import_pettingzoo()
    for entry in TASKS.values():
        if entry.id not in gym.registry:
            gym.register(
                entry.id,
                entry_point=ENTRY_POINT,
                vector_entry_point=VECTOR_ENTRY_POINT,
                kwargs={"task": entry.id},
            )
        if entry.players == 2 and entry.id not in pettingzoo.parallel_registry:
            for kind, maker in (("parallel", "make"), ("aec", "make_aec")):
                entry_point = f"igroteka.adapters.parallel:{maker}"
                pettingzoo.register(kind, entry.id, entry_point, kwargs={"task": entry.id})


def _import_pettingzoo() -> ModuleType:
    """Import it, and undo its overwriting of the user's choice of sound driver."""
    driver = os.environ.get("SDL_AUDIODRIVER")
    module = importlib.import_module("pettingzoo")
    if driver is None:
        os.environ.pop("SDL_AUDIODRIVER", None)
    else:
        os.environ["SDL_AUDIODRIVER"] = driver
    return module


def registered_options(name: str) -> dict[str, Any]:
    """What an id was registered with: its `task`, and a variant's options."""
    return dict(gym.spec(resolve_id(name)).kwargs)


def resolve_id(name: str) -> str:
    """The Gymnasium id of a short name, an id with or without `igroteka/`, or a user's variant.

    As in Gymnasium, `module:id` imports the module first.
    """
    if not isinstance(name, str):
        raise TypeError(f"a task is named by a string, not {name!r}")
    module, _, name = name.rpartition(":")
    if module:
        importlib.import_module(module)
    if name in TASKS:
        return TASKS[name].id
    ours = [id_ for id_, spec in gym.registry.items() if spec.entry_point == ENTRY_POINT]
    for candidate in (name, f"igroteka/{name}"):
        if candidate in ours:
            return candidate
    raise ValueError(
        f"unknown task {name!r}{suggestion(name, [*TASKS, *ours])}; "
        f"the tasks are {', '.join(TASKS)}"
    )


def load_task(name: str) -> Task:
    """Import the game of a built-in task and return the task's declaration."""
    id_ = resolve_id(name)
    for entry in TASKS.values():
        if entry.id == id_:
            declared: tuple[Task, ...] = importlib.import_module(
                f"igroteka.{entry.game}.tasks"
            ).TASKS
            return next(task for task in declared if task.name == entry.name)
    raise ValueError(f"task must be one of {', '.join(TASKS)}, not the variant {name!r}")


def suggestion(word: str, known: Iterable[str]) -> str:
    """A "did you mean" clause when a known name is close to `word`, else nothing."""
    close = difflib.get_close_matches(word, list(known), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
