"""What a policy is."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.support import aids
from igroteka.support.mistakes import BadValue

# (observations, masks, starts) -> actions, each with a row for every lane
Policy = Callable[[NDArray[Any], NDArray[np.bool_], NDArray[np.bool_]], NDArray[Any]]
Factory = Callable[[Any], Policy]  # is called with the envs that the policy will play
Spec = str | os.PathLike[str] | Factory


class Estimates(NamedTuple):
    """A row for every lane."""

    probabilities: NDArray[Any]  # of every choice, laid out as a mask is
    values: NDArray[Any] | None


@dataclass(frozen=True)
class NetworkPolicy:
    """A policy that can tell, right after it has acted, what it made of the observations."""

    act: Policy
    estimates: Callable[[], Estimates]
    source: object = None  # the network or the mixture, if `act` does nothing but play it
    aid: tuple[str, float] | None = None  # as the benchmark notes it, for one from a file

    def __call__(self, observations: Any, masks: Any, starts: Any) -> NDArray[Any]:
        if self.aid:
            aids.note(*self.aid)
        return self.act(observations, masks, starts)

    def think(self, observations: Any, masks: Any) -> tuple[NDArray[Any], NDArray[Any] | None]:
        """The scores and the values of any rows, such as a simulator's."""
        network: Any = self.source
        if getattr(network, "state_size", None) != 0:
            raise BadValue("only one network of ours that has no memory can think of any rows")
        shape = len(masks), *network.header.fit.observation_shape
        if np.shape(observations) != shape:
            raise BadValue(f"it thinks of rows in the shape {shape}, not {np.shape(observations)}")
        if self.aid:
            aids.note(*self.aid)
        scores, values = network.forward(observations, masks, network.blank_state(len(masks)))
        return scores, values()


def check_lanes(observations: NDArray[Any], lanes: int) -> None:
    """For a policy that keeps something for each lane."""
    if len(observations) != lanes:
        raise BadValue(
            f"this policy needs a row of observations for each of its env's lanes, which are "
            f"{lanes}, not the shape {np.shape(observations)}"
        )


def spec_name(spec: Spec) -> str:
    if title := getattr(spec, "spec_name", None):
        return str(title)
    if isinstance(spec, str | os.PathLike):
        return os.fspath(spec)
    return f"{spec.__module__}:{getattr(spec, '__qualname__', type(spec).__name__)}"
