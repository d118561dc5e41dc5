"""The wrappers around an env that change what a policy observes."""

import re
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AsyncVectorEnv, VectorObservationWrapper

from igroteka_agents.envs import Document, Env, Envs, game_in

_ONLY_REARRANGE = "FlattenObservation", "ReshapeObservation", "DtypeObservation"


class Wrapper(Document):
    name: str
    mean: list[float] | None = None  # of a normalizer
    spread: list[float] | None = None

    @classmethod
    def of(cls, layer: Any) -> "Wrapper":
        name, fields = type(layer).__name__, vars(layer)
        if "Transform" in name and "func" in fields:
            name += f"({getattr(layer.func, '__name__', '')})"
        if not hasattr(running := fields.get("obs_rms"), "var"):
            return cls(name=name)
        mean, spread = (np.ravel(x).tolist() for x in (running.mean, np.sqrt(running.var)))
        return cls(name=name, mean=mean, spread=spread)

    def is_like(self, other: "Wrapper") -> bool:
        """A normalizer goes on moving a little as it is played under."""
        if self.name != other.name or self.mean is None:
            return self.name == other.name
        own, theirs = (np.array([each.mean, each.spread], float) for each in (self, other))
        near = own.shape == theirs.shape and abs(own - theirs) <= 0.25 * own[1] + 1e-3
        return bool(np.mean(near) >= 0.9)


def layers_of(envs: Any) -> Iterator[Any]:
    """From the outermost wrapper to the env itself."""
    while envs is not envs.unwrapped:
        yield envs
        envs = envs.env
    yield envs


def known_wrappers(envs: Env | Envs) -> list[Wrapper]:
    """Those whose class says that they change observations."""
    if isinstance(inner := envs.unwrapped, AsyncVectorEnv):
        inside = re.findall(r"<(\w*Observation\w*)(?=[<,])", inner.call("__str__")[0])
    else:
        inside = []
    found = [Wrapper.of(layer) for layer in _all_layers(envs) if _changes(layer)]
    return [x for x in found + [Wrapper(name=x) for x in inside] if x.name not in _ONLY_REARRANGE]


def unknown_wrappers(envs: Env | Envs) -> list[Wrapper]:
    """A user's own, around a game of ours, which can only be told by what comes out of them."""
    libraries = "gymnasium.", "igroteka"
    own = (x for x in _all_layers(envs) if not type(x).__module__.startswith(libraries))
    return [Wrapper.of(layer) for layer in own if not _changes(layer)] if game_in(envs) else []


def are_the_games_own(envs: Env | Envs, observations: Any) -> bool:
    game: Any = game_in(envs)
    own = game.batch.look().observations[getattr(game, "player_lanes", slice(None))]

    return np.array_equal(own.ravel(), np.ravel(observations))


def _all_layers(envs: Any) -> Iterator[Any]:
    """With those of the duels under one seat's env, and of the first of a vector of single envs."""
    yield from layers_of(envs)
    fields = vars(envs.unwrapped)
    if (inner := fields.get("duels") or next(iter(fields.get("envs") or ()), None)) is not None:
        yield from _all_layers(inner)


def _changes(layer: Any) -> bool:
    kinds = gym.ObservationWrapper, VectorObservationWrapper
    ours = (kind.__module__ for kind in type(layer).__mro__ if kind.__module__.startswith("gymnasium"))
    return isinstance(layer, kinds) or any("observation" in module for module in ours)
