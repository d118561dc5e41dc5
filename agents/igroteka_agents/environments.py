"""Making environments from a task's name, and asking them what policies need to know."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Discrete, MultiDiscrete, Space
from gymnasium.vector import VectorEnv

import igroteka
from igroteka.registry import resolve_id

Env = gym.Env[Any, Any]
Envs = VectorEnv[Any, Any, Any]
Options = Mapping[str, Any]


def make_env(task: str, options: Options, **fixed: Any) -> Env:
    """One env. `fixed` are the options that the caller's work depends on."""
    with _own_complaints():
        return gym.make(resolve_id(task), **_merge(options, fixed))


def make_envs(task: str, count: int, options: Options, **fixed: Any) -> Envs:
    """A native vector env. `fixed` are the options that the caller's work depends on."""
    fixed |= {"num_envs": count, "vectorization_mode": "vector_entry_point"}
    with _own_complaints():
        return gym.make_vec(resolve_id(task), **_merge(options, fixed))


def make_duels(task: str, matches: int, options: Options, **fixed: Any) -> Envs:
    """A vector env with a lane for each seat of each match. `fixed` is as in `make_envs`."""
    with _own_complaints():
        return igroteka.two_player_vec(resolve_id(task), matches, **_merge(options, fixed))


def native(env: Env | Envs) -> Any:
    """The env of ours under any wrappers, with the methods that Gymnasium's types lack."""
    return env.unwrapped


def spaces_of(env: Env | Envs) -> tuple[Space[Any], Space[Any]]:
    """One lane's observation space and action space."""
    if isinstance(env, VectorEnv):
        return env.single_observation_space, env.single_action_space
    return env.observation_space, env.action_space


def first_film(env: Env | Envs) -> Any:
    """The frames that show the first game's last step."""
    return native(env).display.screen.film(native(env).batch.games[0])


def first_stats(env: Env | Envs) -> dict[str, Any]:
    """The first lane's stats, which in a match are the left seat's."""
    return {name: np.ravel(row)[0].item() for name, row in native(env).episode_stats().items()}


def action_sizes(space: Space[Any]) -> list[int]:
    """The number of choices in each part of an action."""
    if isinstance(space, Discrete):
        return [int(space.n)]
    if isinstance(space, MultiDiscrete):
        return [int(size) for size in np.ravel(space.nvec)]
    raise TypeError(f"actions must be Discrete or MultiDiscrete, not {space}")


def _merge(options: Options, fixed: Options) -> dict[str, Any]:
    for name, value in fixed.items():
        if options.get(name, value) != value:
            raise ValueError(f"the option {name} cannot be set here: it must be {value!r}")
    return {**options, **fixed}


@contextlib.contextmanager
def _own_complaints() -> Iterator[None]:
    """Undo `gym.make`'s rewording of a `TypeError`, which buries it under all the arguments."""
    try:
        yield
    except TypeError as error:
        if isinstance(error.__cause__, TypeError):
            raise error.__cause__ from None
        raise
