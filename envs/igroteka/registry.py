"""Registering tasks with Gymnasium and PettingZoo, and finding them by name."""

from __future__ import annotations

import importlib
import os
from types import ModuleType
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from igroteka.entries import TASKS as TASKS
from igroteka.mistakes import BadType, BadValue, suggestion

if TYPE_CHECKING:
    from igroteka.engine.task import Task

ENTRY_POINT = "igroteka.adapters.single:make"
VECTOR_ENTRY_POINT = "igroteka.adapters.vector:make"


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
        raise BadType(f"a task is named by a string, not {name!r}")
    module, _, name = name.rpartition(":")
    if module:
        try:
            importlib.import_module(module)
        except ModuleNotFoundError as error:
            raise BadValue(f"cannot import the module of the task {name}: {error}") from error
    if name in TASKS:
        return TASKS[name].id
    ours = [id_ for id_, spec in gym.registry.items() if spec.entry_point == ENTRY_POINT]
    for candidate in (name, f"igroteka/{name}"):
        if candidate in ours:
            return candidate
    raise BadValue(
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
    raise BadValue(f"task must be one of {', '.join(TASKS)}, not the variant {name!r}")
