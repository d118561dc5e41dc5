"""From runs to one score, with intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import Run
from igroteka_agents.evaluation.statistics import RESAMPLES

Floats = NDArray[np.float64]  # a row for the runs as they were, and then one for each resample


def summary(runs: Sequence[Run], tasks: Sequence[str]) -> dict[str, Any]:
    """`score` and `tasks`. There is no score unless each of the tasks has a run."""
    from scipy import stats  # takes a second, which most commands need not pay

    groups = {task: own for task in tasks if (own := [x for x in runs if x.task == task])}
    raw = {task: _resampled(task, own) for task, own in groups.items()}
    scaled = {task: PROBLEMS[task].scaled(figures) for task, figures in raw.items()}
    by_task = {
        task: {
            "scaled": _estimate(scaled[task].mean(axis=1)),
            "raw": _estimate(raw[task].mean(axis=1)),
            "runs": len(own),
        }
        for task, own in groups.items()
    }
    if len(groups) < len(tasks):
        return {"score": None, "tasks": by_task}
    mean = _estimate(np.mean([each.mean(axis=1) for each in scaled.values()], axis=0))
    iqm = _estimate(stats.trim_mean(np.hstack(list(scaled.values())), 0.25, axis=1))
    return {"score": mean | {"iqm": iqm["mean"], "iqm_ci95": iqm["ci95"]}, "tasks": by_task}


def _resampled(task: str, runs: Sequence[Run]) -> Floats:
    """Runs are drawn within their task. A lone run varies only by the error of its episodes."""
    random = np.random.default_rng(list(PROBLEMS).index(task))
    means = np.array([run.mean for run in runs])
    if len(runs) > 1:
        return np.vstack([means, random.choice(means, (RESAMPLES, len(runs)))])
    error = runs[0].sd / runs[0].episodes ** 0.5
    return np.vstack([means, random.normal(means, error, (RESAMPLES, 1))])


def _estimate(values: Floats) -> dict[str, Any]:
    return {"mean": float(values[0]), "ci95": np.percentile(values[1:], [2.5, 97.5]).tolist()}
