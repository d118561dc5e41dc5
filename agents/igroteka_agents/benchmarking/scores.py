"""From runs to one score, with intervals."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from igroteka.support import intervals
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import Entry, Record
from igroteka_agents.evaluation.statistics import (
    OUTCOMES,
    Estimate,
    interquartile_mean,
    mean_of,
    on_shared_episodes,
    over_episodes,
    over_runs,
    over_tasks,
)


def summary(record: Record, tasks: Sequence[str]) -> dict[str, Any]:
    """`budget`, `aids`, `score` and `tasks`. There is no score unless each task has a run.

    A policy's intervals are over its episodes, and a learner's over its seeds as well. The IQM has
    none: no method covers it with a few runs of each task.
    """
    groups = {task: own for task in tasks if (own := [x for x in record.runs if x.task == task])}
    raw = {task: _raw(own, trained=record.budget is not None) for task, own in groups.items()}
    scores = {task: [run.scaled for run in own] for task, own in groups.items()}
    scaled = {task: _scaled(task, own, raw[task]) for task, own in groups.items()}
    by_task = {
        task: {"scaled": _document(scaled[task]), "raw": _document(raw[task]), "runs": len(own)}
        for task, own in groups.items()
    }
    aids = sorted({aid for own in groups.values() for run in own for aid in run.aids})
    result = {"budget": record.budget, "aids": aids, "score": None, "tasks": by_task}
    if len(groups) < len(tasks):
        return result
    by_seeds = any(map(_vary, scores.values()))
    error = math.hypot(*(_scaled_error(task, own) for task, own in groups.items())) / len(groups)
    over_seeds = on_shared_episodes(over_tasks([*scores.values()]), error)
    mean = over_seeds if by_seeds else mean_of([*scaled.values()])
    iqm = interquartile_mean([score for own in scores.values() for score in own])
    return result | {"score": _document(mean) | {"iqm": iqm, "iqm_ci95": None}}


def _raw(runs: Sequence[Entry], trained: bool) -> Estimate:
    run, problem = runs[0], PROBLEMS[runs[0].task]
    bounds = OUTCOMES if (problem.random, problem.ceiling) == OUTCOMES else None
    if trained:
        return on_shared_episodes(over_runs([x.mean for x in runs], bounds), _error(runs), bounds)
    return over_episodes(run.mean, run.sd, run.episodes, bounds, signed=problem.random < 0)


def _scaled(task: str, runs: Sequence[Entry], raw: Estimate) -> Estimate:
    if _vary(scores := [run.scaled for run in runs]):
        return on_shared_episodes(over_runs(scores), _scaled_error(task, runs))
    return Estimate(scores[0], raw.ci95 and [float(PROBLEMS[task].scaled(x)) for x in raw.ci95])


def _error(runs: Sequence[Entry]) -> float:
    """That of one run's episodes, which is the most that all of them can share."""
    return fmean(run.sd / math.sqrt(run.episodes) for run in runs)


def _scaled_error(task: str, runs: Sequence[Entry]) -> float:
    mean, scaled = fmean(run.mean for run in runs), PROBLEMS[task].scaled
    return float(scaled(mean + _error(runs)) - scaled(mean))


def _vary(scores: Sequence[float]) -> bool:
    return not intervals.is_constant((min(scores), max(scores)))


def _document(estimate: Estimate) -> dict[str, Any]:
    return {"mean": estimate.value, "ci95": estimate.ci95}
