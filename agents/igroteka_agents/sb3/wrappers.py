"""What wrappers did to a model's observations in training, done again as it plays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from stable_baselines3.common.preprocessing import is_image_space

from igroteka_agents.policies.interface import NetworkPolicy, Policy
from igroteka_agents.sb3.naming import Padding

Shape = tuple[int, ...]


class FrameStack(NamedTuple):
    """The last few observations, from the oldest."""

    frames: int
    axis: int | None  # along which `VecFrameStack` joins them; Gymnasium's wrapper adds one
    padding: Padding | None = None  # until it is known

    @classmethod
    def between(cls, one: Shape, whole: Shape) -> "FrameStack | None":
        if whole[1:] == one:
            return cls(whole[0], None)
        for axis in {0, len(one) - 1} if len(whole) == len(one) else ():
            frames = whole[axis] // one[axis]
            if whole == (*one[:axis], frames * one[axis], *one[axis + 1 :]):
                return cls(frames, axis)
        return None

    def newest(self, stacks: NDArray[Any]) -> NDArray[Any]:
        if self.axis is None:
            return stacks[:, -1]
        return np.split(stacks, self.frames, self.axis + 1)[-1]

    def around(self, policy: Policy) -> Policy:
        held: list[NDArray[Any]] = []

        def act(observations: NDArray[Any], masks: NDArray[Any], starts: Any) -> NDArray[Any]:
            newest, fresh = np.array(observations), np.asarray(starts, np.bool_) | (not held)
            kept = held[1:] if held else [newest.copy() for _ in range(self.frames - 1)]
            held[:] = *kept, newest
            for frame in kept:
                frame[fresh] = newest[fresh] if self.padding == "reset" else 0
            if self.axis is None:
                return policy(np.stack(held, axis=1), masks, starts)
            return policy(np.concatenate(held, self.axis + 1), masks, starts)

        return act


class Wrappers(NamedTuple):
    stack: FrameStack | None = None
    normalizer: Callable[[NDArray[Any]], Any] | None = None
    normalizes_stack: bool = False  # else each frame, before it is stacked

    def around(self, inner: Policy) -> Policy:
        policy = self._normalizing(inner) if self.normalizes_stack else inner
        policy = self.stack.around(policy) if self.stack else policy
        policy = policy if self.normalizes_stack else self._normalizing(policy)
        if isinstance(inner, NetworkPolicy) and policy is not inner:
            return NetworkPolicy(policy, inner.estimates)
        return policy

    def _normalizing(self, policy: Policy) -> Policy:
        if (normalizer := self.normalizer) is None:
            return policy
        return lambda seen, *rest: policy(normalizer(np.asarray(seen)), *rest)


def shapes_of(trained: Box) -> list[Shape]:
    """Those that a model takes. Stable-Baselines3 has put an image's channels first."""
    shape = trained.shape
    return [(*shape[1:], shape[0]), shape] if is_image_space(trained) else [shape]


def same_bounds(trained: Box, given: Box) -> bool:
    """In any order, as `VecFrameStack` does not keep them in that of its frames."""
    frames = trained.low.size // given.low.size
    return all(
        np.array_equal(np.sort(theirs, axis=None), np.sort(ours, axis=None).repeat(frames))
        for theirs, ours in ((trained.low, given.low), (trained.high, given.high))
    )
