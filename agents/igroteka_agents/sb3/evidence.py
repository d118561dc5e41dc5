"""What the observations that a model stored tell of how it was trained.

A model keeps the last batch that it saw. Under `VecNormalize` it also keeps a raw batch, and an
off-policy model always does. The two need not be of one step. But most features take few values,
so the right statistics turn known raw values into the very numbers that it saw, and wrong ones put
some of those numbers outside the task's bounds.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from stable_baselines3.common.preprocessing import is_image_space

from igroteka_agents.sb3.statistics import Normalizer, Statistics
from igroteka_agents.sb3.wrappers import FrameStack

LANES = 32  # that are compared
TOLERANCE = 1e-5  # for float32
LEAST_MATCHED = 0.1  # the share of the varying features. A clock matches in any run of its length
LEAST_SQUARES = 1e-2  # a constant feature's squared deviations sum to 1e-4, from their first value


class Evidence:
    """Of a stack it holds the newest frame, which is never padding."""

    def __init__(self, saved: dict[str, Any], given: Box, stack: FrameStack | None) -> None:
        self._given, self._stack = given, stack
        self._steps, self._lanes = saved.get("num_timesteps", 0), saved.get("n_envs") or 1
        trained, seen = saved["observation_space"], saved.get("_last_obs")
        if seen is not None and is_image_space(trained) and not _channels_first(given):
            seen = np.moveaxis(seen, 1, -1)
        self._seen = None if seen is None else self._newest(seen)
        self._raw = saved.get("_last_original_obs")

    @property
    def untrained(self) -> bool:
        return self._seen is None and self._raw is None and not self._steps

    @property
    def without_vec_normalize(self) -> bool:
        return self._seen is not None and self._raw is None

    @property
    def outside_bounds(self) -> bool:
        return self._seen is not None and not _within(self._seen, self._given.low, self._given.high)

    def saw_raw(self, batch: NDArray[Any] | None = None) -> bool:
        """Whether it plainly did. `batch` is another of raw observations."""
        if (seen := self._seen) is None or self.outside_bounds:
            return False
        # Normalising leaves a constant 0 as it is, and may clip at bounds that are opposites.
        clipped = (np.abs(seen) == self._given.high) & (self._given.low == -self._given.high)
        telling = _among(seen, self._known(batch)) & (seen != 0) & ~clipped
        return self.without_vec_normalize or bool(telling.any())

    def confirms(self, statistics: Statistics) -> bool:
        if statistics.normalizer is None:
            return self.saw_raw(statistics.last_batch)
        for normalizer in self._possible(statistics):
            assert self._seen is not None
            squares = normalizer.var * normalizer.samples / (1 + np.square(normalizer.mean))
            varying = (squares > LEAST_SQUARES) & (np.abs(self._seen) < normalizer.clip)
            matched = _among(self._seen, normalizer.apply(self._known(statistics.last_batch)))
            if (matched & varying).sum() > LEAST_MATCHED * varying.sum():
                return True
        return False

    def contradicts(self, statistics: Statistics) -> bool:
        """It cannot judge statistics that went on changing after it was saved."""
        if (normalizer := statistics.normalizer) is None:
            return self.outside_bounds
        if self._seen is None or self.without_vec_normalize:
            return self.saw_raw()
        later = normalizer.samples > self._steps + 2 * self._lanes + 1
        return self.saw_raw() or not (later or any(self._possible(statistics)))

    def _possible(self, statistics: Statistics) -> Iterator[Normalizer]:
        """Those that allow what it saw. A callback saves statistics one step ahead of a model."""
        now, batch = statistics
        if now is None or self._seen is None:
            return
        moments = [now]
        if batch is not None and now.samples > len(batch) + 1:
            moments.append(now.before(batch))
        for each in moments:
            mean, var = self._newest(np.stack([each.mean, each.var]))
            normalizer = each._replace(mean=mean, var=var)
            if _within(
                self._seen, normalizer.apply(self._given.low), normalizer.apply(self._given.high)
            ):
                yield normalizer

    def _known(self, batch: NDArray[Any] | None) -> NDArray[Any]:
        """Rows of values that the raw features take."""
        bounds = np.stack([self._given.low, self._given.high])
        rows = [self._newest(each) for each in (self._raw, batch) if each is not None]
        return np.concatenate(
            [bounds, *(each for each in rows if each.shape[1:] == bounds.shape[1:])]
        )

    def _newest(self, batch: NDArray[Any]) -> NDArray[Any]:
        stacked = self._stack and batch.shape[1:] != self._given.shape
        return self._stack.newest(batch[:LANES]) if self._stack and stacked else batch[:LANES]


def _channels_first(image: Box) -> bool:
    return int(np.argmin(image.shape)) == 0


def _within(values: NDArray[Any], low: NDArray[Any], high: NDArray[Any]) -> bool:
    return bool(np.allclose(values, values.clip(low, high), TOLERANCE, TOLERANCE))


def _among(values: NDArray[Any], rows: NDArray[Any]) -> NDArray[np.bool_]:
    """Which values one of the rows has in the same place."""
    found = np.zeros(values.shape, np.bool_)
    for row in rows:
        found |= np.isclose(values, row, TOLERANCE, TOLERANCE / 10)
    return found
