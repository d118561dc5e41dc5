"""Summaries of a sample."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import numpy as np

RESAMPLES = 2000
_NUMBERS_AT_ONCE = 2**22  # bounds the bootstrap's memory


class Figure(TypedDict):
    mean: float
    iqm: float  # the mean of the middle half
    ci95: list[float]  # of the mean


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def over_runs(values: Sequence[float]) -> Estimate:
    """The mean and Student's 95% interval: a bootstrap of a few runs would be far too narrow."""
    from scipy import stats

    mean, count = float(np.mean(values)), len(values)
    reach = float(stats.t.ppf(0.975, count - 1) * stats.sem(values)) if count > 1 else 0
    return Estimate(mean, mean - reach, mean + reach)


def figure(sample: Sequence[float]) -> Figure:
    """The interval is a percentile bootstrap with a fixed seed, so a sample has one figure."""
    from scipy import stats  # takes a second, which most commands need not pay

    values = np.asarray(sample, np.float64)
    if values.min() == values.max():
        only = float(values[0])
        return {"mean": only, "iqm": only, "ci95": [only, only]}
    interval = stats.bootstrap(
        (values,),
        np.mean,
        n_resamples=RESAMPLES,
        batch=max(1, _NUMBERS_AT_ONCE // len(values)),
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return {
        "mean": float(values.mean()),
        "iqm": float(stats.trim_mean(values, 0.25)),
        "ci95": [float(interval.low), float(interval.high)],
    }
