"""Registering tasks with Gymnasium and PettingZoo, and finding them by name."""

from __future__ import annotations

import copyreg
import importlib
import os
import re
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from igroteka.entries import TASKS as TASKS
from igroteka.entries import Entry
from igroteka.support.ids import NAMESPACE
from igroteka.support.mistakes import BadType, BadValue, suggestion

if TYPE_CHECKING:
    from igroteka.engine.task import Task

ENTRY_POINT = "igroteka.adapters.single:make"
VECTOR_ENTRY_POINT = "igroteka.adapters.vector:make"

GAMES: dict[str, Task | Entry] = {}  # all that are registered, by id; variants are not


def register(task: Task | Entry, module: str = "") -> None:
    """`module` is what another process must import. A second call replaces the first."""
    id_, pettingzoo = task.id, _import_pettingzoo()
    if not isinstance(task, Entry) and (id_.startswith(f"{NAMESPACE}/") or task.name in TASKS):
        raise BadValue(f"{id_} is too like our own ids: choose another namespace, such as mine/")
    if id_ in gym.registry and gym.spec(id_).entry_point != ENTRY_POINT:
        raise BadValue(f"{id_} is another environment's id: choose a new one")
    arguments = {"task": f"{module}:{id_}" if module in sys.modules else id_}
    gym.registry.pop(id_, None)
    gym.register(id_, ENTRY_POINT, vector_entry_point=VECTOR_ENTRY_POINT, kwargs=arguments)
    for kind, maker in (("parallel", "make"), ("aec", "make_aec")):
        getattr(pettingzoo, f"{kind}_registry").pop(id_, None)
        if task.players == 2:
            pettingzoo.register(kind, id_, f"igroteka.adapters.parallel:{maker}", kwargs=arguments)
    GAMES[id_] = task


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
    """What an id was registered with: its `task`, and a variant's options and step limit."""
    spec = gym.spec(resolve_id(name))
    limit = {"max_episode_steps": spec.max_episode_steps} if spec.max_episode_steps else {}
    return limit | spec.kwargs


def address(name: str) -> str:
    """The name by which another process finds the game of this task or variant."""
    return str(registered_options(name)["task"])


def import_here(module: str, what: str) -> ModuleType:
    """Import a user's module, which may lie in the current folder."""
    if not re.fullmatch(r"\w+(\.\w+)*", module) or module.endswith(".py"):
        raise BadValue(f"cannot import {what}: name its module as `import` does, not {module!r}")
    # A console script lacks the current folder. It goes last, so that it hides no library.
    if module not in sys.modules and (here := os.getcwd()) not in sys.path:
        sys.path.append(here)
    importlib.invalidate_caches()
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise BadValue(f"cannot import {what}: {error}") from error


def resolve_id(name: str) -> str:
    """The Gymnasium id of a short name, an id with or without `igroteka/`, or a user's variant.

    As in Gymnasium, `module:id` imports the module first.
    """
    if not isinstance(name, str):
        raise BadType(f"a task is named by a string, not {name!r}")
    module, _, name = name.rpartition(":")
    hint = "; one of your own is named module:id"
    if module:
        imported = import_here(module, f"the module of the task {name}")
        hint = f"; {getattr(imported, '__file__', module)} does not register it"
    if name not in (names := _names()):
        known = [*TASKS, *(id_ for id_ in _ours() if not id_.startswith(f"{NAMESPACE}/"))]
        raise BadValue(
            f"unknown task {name!r}{suggestion(name, names)}; "
            f"the tasks are {', '.join(known)}{hint}"
        )
    return names[name]


def _ours() -> list[str]:
    return [id_ for id_, spec in gym.registry.items() if spec.entry_point == ENTRY_POINT]


def _names() -> dict[str, str]:
    """Each name of a task or a variant, to its id."""
    ids = _ours()
    short = {GAMES[id_].name: id_ for id_ in ids if id_ in GAMES}
    return short | {name: id_ for id_ in ids for name in (id_.removeprefix(f"{NAMESPACE}/"), id_)}


def load_task(name: str) -> Task:
    """The declaration of a game, which is imported if need be."""
    if (task := GAMES.get(resolve_id(name))) is None:
        raise BadValue(f"task must be one of {', '.join(GAMES)}, not the variant {name!r}")
    task = task.load() if isinstance(task, Entry) else task
    copyreg.pickle(type(task), _by_address)
    return task


def _by_address(task: Task) -> tuple[Any, ...]:
    """A pickled env finds its game as another process does."""
    return load_task, (address(task.id),)
