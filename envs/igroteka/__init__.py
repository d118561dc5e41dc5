"""Igroteka: fast reinforcement-learning environments. Importing it registers the ids.

Nothing heavy is imported here: numba loads with the first environment, pygame with the first
window.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from igroteka import extras, registry

if TYPE_CHECKING:
    from gymnasium.vector import VectorEnv
    from stable_baselines3.common.vec_env import VecEnv

    from igroteka.adapters.parallel import DuelEnv
    from igroteka.adapters.vector import GameVectorEnv
    from igroteka.adapters.versus import Versus

__version__ = "0.1.0"
__all__ = ["__version__", "parallel_env", "sb3_vec_env", "two_player_vec", "versus"]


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
    """`igroteka.fleet_battle` loads on first use, as it needs numba."""
    if name == "fleet_battle":
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


registry.register_all()
