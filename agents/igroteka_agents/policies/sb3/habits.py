"""What wrappers did to a model's observations in training, done again as it plays."""

import pickle
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.vec_env import VecNormalize

from igroteka_agents.envs import BadValue
from igroteka_agents.policies.interface import Policy
from igroteka_agents.policies.sb3.beside import statistics_beside

Shape = tuple[int, ...]


class Stack(NamedTuple):
    """The last few observations, from the oldest."""

    frames: int
    axis: int | None  # along which `VecFrameStack` joins them; Gymnasium's wrapper adds one
    pads_with_first: bool  # observation of an episode, as Gymnasium does; else with zeros

    def around(self, policy: Policy) -> Policy:
        held: list[NDArray[Any]] = []

        def act(observations: NDArray[Any], masks: NDArray[Any], starts: Any) -> NDArray[Any]:
            newest, fresh = np.array(observations), np.asarray(starts, np.bool_) | (not held)
            held[:] = *(held[1:] or [newest.copy() for _ in range(self.frames - 1)]), newest
            for frame in held[:-1]:
                frame[fresh] = newest[fresh] if self.pads_with_first else 0
            if self.axis is None:
                return policy(np.stack(held, axis=1), masks, starts)
            return policy(np.concatenate(held, self.axis + 1), masks, starts)

        return act


class Habits(NamedTuple):
    shape: Shape  # of one observation as the env gives it
    stack: Stack | None
    normaliser: Any  # a `VecNormalize`, or `None`

    def around(self, policy: Policy) -> Policy:
        normaliser = self.normaliser

        def normalising(inner: Policy) -> Policy:
            return lambda seen, *rest: inner(normaliser.normalize_obs(np.asarray(seen)), *rest)

        before_stacking = normaliser and normaliser.obs_rms.mean.shape == self.shape
        if normaliser and not before_stacking:
            policy = normalising(policy)
        if self.stack:
            policy = self.stack.around(policy)
        return normalising(policy) if before_stacking else policy


def habits_of(path: Path, saved: dict[str, Any], given: Box) -> Habits:
    """For a model from elsewhere, which is to play an env with the observations `given`."""
    trained = saved["observation_space"]
    shapes = [trained.shape]
    if is_image_space(trained):  # Stable-Baselines3 has put the channels first
        shapes.insert(0, (*trained.shape[1:], trained.shape[0]))
    normaliser = _normaliser(path, saved)
    if normaliser and normaliser.obs_rms.mean.shape not in (given.shape, *shapes):
        raise BadValue(
            f"{path}: the statistics beside it are for observations of shape "
            f"{normaliser.obs_rms.mean.shape}, but this task has {given.shape}"
        )
    if given.shape in shapes:
        return Habits(given.shape, None, normaliser)
    stack = next(filter(None, (_stack(shape, given.shape) for shape in shapes)), None)
    rescaled = normaliser and is_image_space(given)  # which changes an image's bounds
    if stack and (rescaled or _bounds(trained, 1) == _bounds(given, stack.frames)):
        return Habits(given.shape, _padded(stack, trained, given, path), normaliser)
    raise BadValue(
        f"{path}: is for observations of shape {list(shapes[0])}, but this task has "
        f"{list(given.shape)}: give the options that it was trained with, or apply its "
        "observation wrappers in a module:factory"
    )


def _stack(whole: Shape, one: Shape) -> Stack | None:
    if whole[1:] == one:
        return Stack(whole[0], None, True)
    for axis in {0, len(one) - 1} if len(whole) == len(one) else ():
        frames = whole[axis] // one[axis]
        if whole == (*one[:axis], frames * one[axis], *one[axis + 1 :]):
            return Stack(frames, axis, False)
    return None


def _padded(stack: Stack, trained: Box, given: Box, path: Path) -> Stack:
    """`VecFrameStack` repeats each bound; Gymnasium's stack, flattened, repeats them all."""
    if len(trained.shape) == 1:
        ends, whole = np.stack([given.low, given.high]), [trained.low, trained.high]
        repeated = np.array_equal(ends.repeat(stack.frames, axis=1), whole)
        stack = stack._replace(pads_with_first=not repeated)
        doubtful = np.array_equal(np.tile(ends, stack.frames), whole)
    else:
        doubtful = stack.axis is None
    if doubtful:
        warnings.warn(
            f"{path} is shown its last {stack.frames} observations, padded at an episode's start "
            f"with {'the first' if stack.pads_with_first else 'zeros'}. "
            "If it was trained otherwise, apply its wrappers in a module:factory",
            stacklevel=1,
        )
    return stack


def _bounds(space: Box, repeats: int) -> list[list[float]]:
    """In no order, as `VecFrameStack` does not keep them in that of its frames."""
    return [np.sort(ends, axis=None).repeat(repeats).tolist() for ends in (space.low, space.high)]


def _normaliser(path: Path, saved: dict[str, Any]) -> Any:
    seen, raw = saved.get("_last_obs"), saved.get("_last_original_obs")
    # An on-policy model keeps its last raw observations only under `VecNormalize`.
    file = None if seen is not None and raw is None else statistics_beside(path)
    known = raw is not None and "buffer_size" not in saved
    if file is None:
        warnings.warn(
            f"{path} is played without VecNormalize statistics"
            + (", though it was trained under it" if known else "")
            + ". If it saw normalised observations, its figures are wrong: "
            "save the statistics beside it as vecnormalize.pkl",
            stacklevel=1,
        )
        return None
    if not known and len([*path.parent.glob("*.zip")]) > 1:
        warnings.warn(f"{path} is played with {file}, which may be another model's", stacklevel=1)
    try:
        with file.open("rb") as stream:
            normaliser = pickle.load(stream)
    except Exception as error:  # unpickling can raise anything
        raise BadValue(f"{file}: cannot be loaded: {type(error).__name__}: {error}") from error
    if not isinstance(normaliser, VecNormalize):
        raise BadValue(f"{file}: is not what VecNormalize.save writes")
    return normaliser if normaliser.norm_obs else None
