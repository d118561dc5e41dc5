"""Means with their 95% intervals: over a policy's episodes, and over runs of training."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from igroteka.support import intervals

SHARES = (0.0, 1.0)
OUTCOMES = (-1.0, 1.0)
BOUNDS = {"outcome": OUTCOMES}  # of the stats that have the same ones in every game
# Episodes so alike have all met a limit, and their spread says nothing of one that ends sooner.
_CAPPED = 1e-3
_NORMAL = 1.96  # standard errors in the reach of an interval

Bounds = intervals.Range | None  # what no value can leave, if that is known


class Figure(TypedDict):
    mean: float
    iqm: float  # the mean of the middle half
    ci95: list[float] | None  # of the mean; none for a single value


class Estimate(NamedTuple):
    value: float
    ci95: list[float] | None  # none for a single run


def figure(sample: Sequence[float], bounds: Bounds = None) -> Figure:
    """Of episodes. Values that are all 0 or 1, or else all -1, 0 or 1, are taken to stay so."""
    values = np.sort(np.asarray(sample, np.float64))
    count, seen = len(values), (float(values[0]), float(values[-1]))
    if seen[0] == seen[1]:
        mean = iqm = seen[0]
    else:
        mean, iqm = float(values.mean()), interquartile_mean(values.tolist())
    if count == 1:
        return {"mean": mean, "iqm": iqm, "ci95": None}
    if not _holds(bounds, seen):
        whole = seen[0] >= -1 and seen[1] <= 1 and not (values % 1).any()
        bounds = (OUTCOMES if seen[0] < 0 else SHARES) if whole else None
    ends = _of_episodes(mean, float(values.std(ddof=1)), count, seen, bounds)
    return {"mean": mean, "iqm": iqm, "ci95": ends}


def over_episodes(
    mean: float, sd: float, count: int, bounds: Bounds = None, signed: bool = False
) -> Estimate:
    """From the summary of a hundred or more, where the episodes themselves were not kept."""
    if count == 1:
        return Estimate(mean, None)
    # Values that are not negative reach at least so far, if they are to have this deviation.
    lopsided = not signed and 0 < mean < sd
    seen = (0.0, mean + sd**2 / mean) if lopsided else (mean - sd, mean + sd)
    return Estimate(mean, _of_episodes(mean, sd, count, seen, bounds))


def over_runs(values: Sequence[float], bounds: Bounds = None) -> Estimate:
    """Student's interval. One run has none: its episodes say nothing of other seeds."""
    mean, seen = float(np.mean(values)), (min(values), max(values))
    if len(values) == 1 or intervals.is_constant(seen):
        return Estimate(mean, figure(values, bounds)["ci95"])
    ends = intervals.student(mean, math.sqrt(_variance_of_mean(values)), len(values) - 1)
    if bounds and _holds(bounds, seen):
        ends = [max(ends[0], bounds[0]), min(ends[1], bounds[1])]
    return Estimate(mean, ends)


def over_tasks(tasks: Sequence[Sequence[float]]) -> Estimate:
    """The mean of the tasks' means, from each one's runs, with Welch's interval."""
    mean = float(np.mean([np.mean(runs) for runs in tasks]))
    if min(map(len, tasks)) == 1:
        return Estimate(mean, None)
    if all(intervals.is_constant((min(runs), max(runs))) for runs in tasks):
        return mean_of([over_runs(runs) for runs in tasks])
    variances = np.array([_variance_of_mean(runs) for runs in tasks])
    # A lower bound of Satterthwaite's, which with two runs and one wild task covers only 91%.
    freedom = variances.sum() / max(variances / [len(runs) - 1 for runs in tasks])
    return Estimate(mean, intervals.student(mean, math.sqrt(variances.sum()) / len(tasks), freedom))


def on_shared_episodes(estimate: Estimate, error: float, bounds: Bounds = None) -> Estimate:
    """Runs that all play the same episodes share the luck of those, with this standard `error`."""
    if estimate.ci95 is None:
        return estimate
    down, up = np.hypot(np.subtract(estimate.ci95, estimate.value), _NORMAL * error).tolist()
    low, high = bounds if bounds and _holds(bounds, (estimate.value,) * 2) else (-np.inf, np.inf)
    return Estimate(
        estimate.value, [max(estimate.value - down, low), min(estimate.value + up, high)]
    )


def shared_error(runs: Sequence[Sequence[float]]) -> float:
    """From each run's figure in every episode: the mean covariance of two runs."""
    if len(runs) < 2 or len(set(map(len, runs))) > 1 or len(runs[0]) < 2:
        return 0.0
    covariance = np.cov(runs)[np.triu_indices(len(runs), 1)].mean()
    return math.sqrt(max(covariance, 0) / len(runs[0]))


def mean_of(parts: Sequence[Estimate]) -> Estimate:
    """Of independent estimates: on each side, their intervals' reaches add as errors do."""
    mean = float(np.mean([part.value for part in parts]))
    reaches = [np.subtract(part.ci95, part.value) for part in parts if part.ci95]
    if len(reaches) < len(parts):
        return Estimate(mean, None)
    down, up = (np.linalg.norm(reaches, axis=0) / len(parts)).tolist()
    return Estimate(mean, [mean - down, mean + up])


def difference(first: Estimate, second: Estimate) -> Estimate:
    """Of independent estimates. With few seeds its interval is wider than Welch's."""
    negated = Estimate(-second.value, second.ci95 and [-end for end in second.ci95[::-1]])
    half = mean_of([first, negated])
    return Estimate(2 * half.value, half.ci95 and [2 * end for end in half.ci95])


def interquartile_mean(values: Sequence[float]) -> float:
    quarter = len(values) // 4
    return float(np.mean(sorted(values)[quarter : len(values) - quarter]))


def _of_episodes(
    mean: float, sd: float, count: int, seen: intervals.Range, bounds: Bounds
) -> list[float]:
    if bounds:
        return intervals.within(bounds, mean, sd, count)
    return intervals.of_sample(seen, mean, 0 if math.isclose(*seen, rel_tol=_CAPPED) else sd, count)


def _variance_of_mean(values: Sequence[float]) -> float:
    return float(np.var(values, ddof=1)) / len(values)


def _holds(bounds: Bounds, seen: intervals.Range) -> bool:
    """A user's game may give a stat one of our names and other values."""
    return bounds is not None and bounds[0] <= seen[0] and seen[1] <= bounds[1]
