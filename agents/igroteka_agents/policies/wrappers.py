"""The wrappers around an env that change what a policy observes."""

import dis
import re
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AsyncVectorEnv, VectorObservationWrapper

from igroteka.support.documents import Document
from igroteka_agents.envs import Env, Envs, game_in

_ARITHMETIC = "BINARY_OP", "UNARY_NEGATIVE"
_ONLY_REARRANGE = "FlattenObservation", "ReshapeObservation", "DtypeObservation"
_ONLY_WATCH = (
    *("OrderEnforcing", "PassiveEnvChecker", "TimeLimit", "Autoreset", "DictInfoToList"),
    *("RecordEpisodeStatistics", "RecordVideo", "HumanRendering", "RenderCollection"),
)


class Wrapper(Document):
    name: str
    mean: list[float] | None = None  # of a normalizer
    spread: list[float] | None = None

    @classmethod
    def of(cls, layer: Any) -> "Wrapper":
        name, fields = type(layer).__name__, vars(layer)
        if "Transform" in name and "func" in fields:
            name += f"({_outline(layer.func)})"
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
    """A user's own, which can only be told by what comes out of them."""
    return [Wrapper.of(layer) for layer in _users_layers(envs)]


def meddling_layers(envs: Env | Envs) -> list[Any]:
    """All that may change observations, actions or rewards."""
    layers = (x for x in _all_layers(envs) if x is not x.unwrapped)
    others = (x for x in layers if not type(x).__module__.startswith("igroteka"))
    return [layer for layer in others if type(layer).__name__ not in _ONLY_WATCH]


def are_the_games_own(envs: Env | Envs, observations: Any) -> bool:
    game: Any = game_in(envs)
    own = game.batch.look().observations[game.player_lanes]
    return np.array_equal(own.ravel(), np.ravel(observations))


def change_first_observations(envs: Env | Envs) -> bool:
    """Whether the user's own do, around another library's env. This resets it."""
    pairs = ((layer.reset(seed=0), layer.env.reset(seed=0)) for layer in _users_layers(envs))
    return any(not np.array_equal(outer[0], inner[0]) for outer, inner in pairs)


def _users_layers(envs: Env | Envs) -> list[Any]:
    libraries = "gymnasium.", "igroteka"
    own = (x for x in _all_layers(envs) if not type(x).__module__.startswith(libraries))
    return [layer for layer in own if layer is not layer.unwrapped and not _changes(layer)]


def _outline(function: Any) -> str:
    """Its name; of a lambda, as much as every version of Python compiles alike."""
    if (name := getattr(function, "__name__", "")) != "<lambda>":
        return name
    steps = dis.get_instructions(function)
    signs = [step.argrepr or "-" for step in steps if step.opname in _ARITHMETIC]
    numbers = [str(x) for x in function.__code__.co_consts if isinstance(x, int | float)]
    return " ".join(["lambda", *function.__code__.co_names, *signs, *numbers])


def _all_layers(envs: Any) -> Iterator[Any]:
    """With those of the duels under one seat's env, and of the first of a vector of single envs."""
    yield from layers_of(envs)
    fields = vars(envs.unwrapped)
    if (inner := fields.get("duels") or next(iter(fields.get("envs") or ()), None)) is not None:
        yield from _all_layers(inner)


def _changes(layer: Any) -> bool:
    kinds = gym.ObservationWrapper, VectorObservationWrapper
    ours = (
        kind.__module__ for kind in type(layer).__mro__ if kind.__module__.startswith("gymnasium")
    )
    return isinstance(layer, kinds) or any("observation" in module for module in ours)
