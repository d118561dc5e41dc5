"""Checks of what callers hand to a batch: actions, seeds, lane numbers and grids."""

import math
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.chance import SEED_MASK
from igroteka.engine.compiling import cached_njit
from igroteka.engine.options import is_list
from igroteka.engine.primitives import flat
from igroteka.support.mistakes import BadType, BadValue
from igroteka.support.values import plain


class ActionCheck:
    """Turns actions into the (lanes, 1, parts) int64 array that a kernel reads, or raises."""

    def __init__(self, sizes: Sequence[int], lanes: tuple[int, ...]) -> None:
        self._sizes, self._limits = np.array(sizes, np.int64), np.zeros((0, 1, 0), np.int64)
        self._space = f"Discrete({sizes[0]})" if len(sizes) == 1 else f"MultiDiscrete({sizes})"
        self.fit(lanes)

    def fit(self, lanes: tuple[int, ...]) -> None:
        """Take actions for so many from now on."""
        count, parts = math.prod(lanes), len(self._sizes)
        self._rows, self._shape = (count, 1, parts), lanes if parts == 1 else (*lanes, parts)
        if count > len(self._limits):
            self._limits = np.tile(self._sizes, (count, 1, 1))

    def __call__(self, actions: Any) -> NDArray[np.int64]:
        given = np.asarray(actions)
        if given.dtype.kind not in "iu":
            shown = repr(actions) if given.size < 20 else f"an array of {given.dtype}"
            raise BadType(f"an action of {self._space} is made of integers, not {shown}")
        if given.shape != self._shape:
            raise BadValue(
                f"actions for {self._space} must have shape {self._shape}, not {given.shape}"
            )
        rows = np.ascontiguousarray(given, np.int64).reshape(self._rows)
        rows = rows if rows.flags.writeable else rows.copy()
        if _any_outside(rows, self._limits):
            lane = int(((rows < 0) | (rows >= self._sizes)).any(axis=(1, 2)).argmax())
            action = given[lane] if len(rows) > 1 else given.squeeze()
            where = f" in lane {lane}" if len(rows) > 1 else ""
            raise BadValue(f"action {action.tolist()}{where} is outside {self._space}")
        return rows


@cached_njit
def _any_outside(actions: NDArray[np.int64], limits: NDArray[np.int64]) -> bool:
    """NumPy needs three calls for this, which is a twentieth of a small batch's step."""
    actions, limits, signs = flat(actions), flat(limits), 0
    for i in range(len(actions)):
        signs |= actions[i] | (limits[i] - 1 - actions[i])
    return signs < 0


def check_seed(seed: Any) -> int | None:
    if type(seed) is int and seed >= 0:
        return seed
    if (seed := plain(seed)) is None:
        return None
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral):
        raise BadType(f"a seed is a whole number or None, not {seed!r}")
    if seed < 0:
        raise BadValue(f"a seed cannot be negative, but is {seed}")
    return int(seed)


def spread_seeds(seed: Any, count: int) -> tuple[NDArray[np.uint64], NDArray[np.bool_]]:
    """A seed for each game, and whether it was given: `seed + i` from a number, or from a list."""
    if is_list(seed):
        if len(seed) != count:
            raise BadValue(f"a list of seeds must have {count} entries, not {len(seed)}")
        if type(seed) is np.ndarray and seed.ndim == 1 and _are_seeds(seed):
            return seed.astype(np.uint64), np.ones(count, np.bool_)
        seeds = [check_seed(each) for each in seed]
        values = np.array([(each or 0) & SEED_MASK for each in seeds], np.uint64)
        return values, np.array([each is not None for each in seeds])
    first = check_seed(seed)
    values = np.arange(count, dtype=np.uint64) + ((first or 0) & SEED_MASK)
    return values, np.array([first is not None]).repeat(count)


def _are_seeds(array: NDArray[Any]) -> bool:
    """One by one, the check would take ten times as long as restoring the snapshots."""
    return array.dtype.kind == "u" or (array.dtype.kind == "i" and not (array < 0).any())


def check_lanes(lanes: Any, count: int) -> NDArray[np.intp]:
    """Lane numbers from `None` (all), a number, a list of numbers, a slice or a boolean mask."""
    everything = np.arange(count)
    if lanes is None or isinstance(lanes, slice):
        return everything if lanes is None else everything[lanes].copy()
    chosen = np.atleast_1d(np.asarray(lanes))
    if chosen.dtype == np.bool_ and chosen.shape == (count,):
        return np.flatnonzero(chosen)
    if chosen.ndim != 1 or (chosen.size and chosen.dtype.kind not in "iu"):
        raise BadType(f"lanes must be lane numbers or a mask of {count} booleans, not {lanes!r}")
    if ((chosen < 0) | (chosen >= count)).any():
        raise BadValue(f"lanes must be from 0 to {count - 1}, not {lanes!r}")
    return chosen.astype(np.intp)


def check_grid(given: Any, shape: tuple[int, int], expected: str) -> NDArray[Any]:
    """A scene's array of finite numbers. `expected` begins each complaint."""
    try:
        cells = np.asarray(given)
    except ValueError:
        raise BadValue(f"{expected}, but its rows differ in length") from None
    if cells.dtype.kind not in "biuf":
        raise BadType(f"{expected}, but it holds {cells.dtype}")
    if cells.shape != shape:
        raise BadValue(f"{expected}, but its shape is {cells.shape}")
    if not np.isfinite(cells).all():
        raise BadValue(f"{expected}, but it holds NaN or infinity")
    return cells
