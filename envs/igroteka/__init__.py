"""Igroteka: fast reinforcement-learning environments. Importing it registers the ids.

Nothing heavy is imported here: numba loads with the first environment, pygame with the first
window.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from igroteka import extras, registry

if TYPE_CHECKING:
    from gymnasium.vector import VectorEnv
    from stable_baselines3.common.vec_env import VecEnv

__version__ = "0.1.0"
__all__ = ["__version__", "sb3_vec_env"]


def sb3_vec_env(
    env: str | VectorEnv[Any, Any, Any], num_envs: int | None = None, **options: Any
) -> VecEnv:
    """A monitored Stable-Baselines3 `VecEnv`, from an id or over a vector env of ours."""
    extras.require("stable_baselines3", "train")
    from igroteka.adapters.sb3 import make_vec_env

    return make_vec_env(env, num_envs, options)


registry.register_all()
