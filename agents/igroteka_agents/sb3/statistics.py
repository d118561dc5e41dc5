"""Reading the statistics by which observations were normalised, without running their pickle."""

import pickle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.support.mistakes import BadValue

GYMNASIUM_EPSILON = 1e-8  # the default of `NormalizeObservation`, which its `obs_rms` lacks

_ARRAYS = {"ndarray", "dtype", "_reconstruct", "_frombuffer", "scalar"}
_NUMPY = {
    "numpy",
    *(f"numpy.{core}.{part}" for core in ("core", "_core") for part in ("multiarray", "numeric")),
}


class Normalizer(NamedTuple):
    mean: NDArray[Any]
    var: NDArray[Any]
    samples: float  # how many observations are in the mean
    epsilon: float
    clip: float

    def apply(self, observations: NDArray[Any]) -> NDArray[Any]:
        scaled = (observations - self.mean) / np.sqrt(self.var + self.epsilon)
        return np.asarray(scaled.clip(-self.clip, self.clip), np.float32)

    def before(self, batch: NDArray[Any]) -> "Normalizer":
        """As it was until it took in this batch."""
        size, earlier = len(batch), self.samples - len(batch)
        batch_mean = batch.mean(axis=0).astype(np.float64)
        mean = (self.mean * self.samples - batch_mean * size) / earlier
        between = np.square(batch_mean - mean) * earlier * size / self.samples
        squares = self.var * self.samples - batch.var(axis=0) * size - between
        return self._replace(mean=mean, var=np.maximum(squares / earlier, 0), samples=earlier)


class Statistics(NamedTuple):
    normalizer: Normalizer | None  # none with `norm_obs=False`
    last_batch: NDArray[Any] | None  # of raw observations


def read_statistics(file: Path) -> Statistics:
    """What `VecNormalize.save` wrote, or the pickled `obs_rms` of Gymnasium's wrapper."""
    try:
        with file.open("rb") as stream:
            stored = _ArrayUnpickler(stream).load()
        if type(stored).__name__ == "RunningMeanStd":
            return Statistics(_normalizer(stored, GYMNASIUM_EPSILON, np.inf), None)
        if type(stored).__name__ != "VecNormalize":
            raise TypeError(type(stored))
        batch = getattr(stored, "old_obs", None)
        batch = batch if isinstance(batch, np.ndarray) and batch.size else None
        if not stored.norm_obs:
            return Statistics(None, batch)
        return Statistics(_normalizer(stored.obs_rms, stored.epsilon, stored.clip_obs), batch)
    except OSError as error:
        raise BadValue(f"{file}: cannot be read: {error.strerror}") from error
    except Exception as error:  # a damaged pickle can raise anything
        raise BadValue(f"{file}: is not what VecNormalize.save writes, or is damaged") from error


def _normalizer(moments: Any, epsilon: float, clip: float) -> Normalizer:
    mean, var = np.stack([moments.mean, moments.var]).astype(np.result_type(moments.mean))
    if not (np.isfinite(mean).all() and (var >= 0).all()):
        raise ValueError("its moments are not finite")
    return Normalizer(mean, var, float(moments.count), float(epsilon), float(clip))


class _Inert:
    """Stands in for a pickled class or function, and only keeps its attributes."""

    def __init__(self, *_: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state if isinstance(state, dict) else {})


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module in _NUMPY and name in _ARRAYS:
            return super().find_class(module.replace(".core", "._core"), name)
        return type(name, (_Inert,), {})
