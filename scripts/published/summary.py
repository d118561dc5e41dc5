"""From the runs' figures to intervals, scaled scores and their interquartile mean."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from igroteka_agents.evaluation.statistics import RESAMPLES, Estimate
from published.results import Figures


def scaled(figures: Figures, label: str, sb3: bool = False) -> list[float]:
    """Each run's score, where random play has 0 and the expert 1."""
    low, high = (figures.players[name][label].mean for name in ("random", "expert"))
    return [(mean - low) / (high - low) for mean in means(figures, label, sb3)]


def means(figures: Figures, label: str, sb3: bool = False) -> list[float]:
    return [(run.sb3 if sb3 else run.scores)[label].mean for run in figures.runs]


def interquartile_mean(scores: Sequence[Sequence[float]]) -> Estimate:
    """Of all runs of all tasks, a row a task. The bootstrap redraws each task's runs apart."""
    table = np.array(scores)
    draws = np.random.default_rng(0).integers(table.shape[1], size=(RESAMPLES, *table.shape))
    redrawn = np.take_along_axis(table[None], draws, axis=2).reshape(RESAMPLES, -1)
    low, high = np.percentile(stats.trim_mean(redrawn, 0.25, axis=1), [2.5, 97.5])
    return Estimate(float(stats.trim_mean(table.ravel(), 0.25)), float(low), float(high))
