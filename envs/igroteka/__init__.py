"""Igroteka: fast reinforcement-learning environments. Importing it registers the ids.

Nothing heavy is imported here: numba loads with the first environment, pygame with the first
window.
"""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from igroteka import mistakes as mistakes
from igroteka import registry
from igroteka.support import extras, ids
from igroteka.support.mistakes import BadType

if TYPE_CHECKING:
    from gymnasium.vector import VectorEnv
    from stable_baselines3.common.vec_env import VecEnv

    from igroteka.adapters.parallel import DuelEnv
    from igroteka.adapters.vector import GameVectorEnv
    from igroteka.adapters.versus import Versus
    from igroteka.engine.task import Task

__version__ = ids.RELEASE
__all__ = [
    "__version__",
    "check_task",
    "hash_seed",
    "parallel_env",
    "register",
    "sb3_vec_env",
    "two_player_vec",
    "versus",
]


def register(task: Task) -> None:
    """Give a game's id to Gymnasium, to PettingZoo and to every command."""
    from igroteka.engine.task import Task

    if not isinstance(task, Task):
        raise BadType(f"register takes a kit.Task, not {task!r}")
    registry.register(task, module=sys._getframe(1).f_globals.get("__name__", ""))


def check_task(
    task: Task | str, steps: int = 500, bounds: bool = True, **options: Any
) -> dict[str, Any]:
    """Play a game against the engine's contract. Raises with the cause, or says what passed."""
    from igroteka import checking
    from igroteka.adapters.step_limits import with_limit
    from igroteka.engine.options import Integer
    from igroteka.engine.task import Task

    Integer(None, "", 1).check("steps", steps)
    if not isinstance(task, Task):
        options = registry.registered_options(task) | options
        task = registry.load_task(options.pop("task"))
    return checking.check(task, steps, bounds, with_limit(options))


def hash_seed(seed: int) -> int:
    """A run's seed as one for `reset`. Runs with different seeds then share no episode."""
    from igroteka.engine import chance, checks

    if (checked := checks.check_seed(seed)) is None:
        raise BadType("a run's seed is a whole number, not None")
    return chance.hash_seed(checked)


def parallel_env(id: str, **options: Any) -> DuelEnv:
    """A task for two as a PettingZoo `ParallelEnv`, whose agents are `left` and `right`."""
    from igroteka.adapters.parallel import make

    return make(**registry.registered_options(id) | options)


def two_player_vec(id: str, matches: int, **options: Any) -> GameVectorEnv:
    """Matches of a task for two as a vector env: lane 2i is left, lane 2i + 1 is right."""
    from igroteka.adapters.vector import GameVectorEnv

    options = registry.registered_options(id) | options
    return GameVectorEnv(registry.load_task(options.pop("task")), matches, 2, options)


def versus(
    duels: VectorEnv[Any, Any, Any], policy: Callable[..., Any], seat: str = "random"
) -> Versus:
    """A one-player vector env over `duels`, in which `policy` plays the other seat."""
    from igroteka.adapters.versus import Versus

    return Versus(duels, policy, seat)


def sb3_vec_env(
    env: str | VectorEnv[Any, Any, Any], num_envs: int | None = None, **options: Any
) -> VecEnv:
    """A monitored Stable-Baselines3 `VecEnv`, from an id or over a vector env of ours."""
    extras.require("stable_baselines3", "train")
    from igroteka.adapters.sb3 import make_vec_env

    return make_vec_env(env, num_envs, options)


def __getattr__(name: str) -> Any:
    """These load on first use, as they need numba."""
    if name in ("fleet_battle", "kit"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


for _entry in registry.TASKS.values():
    registry.register(_entry)
