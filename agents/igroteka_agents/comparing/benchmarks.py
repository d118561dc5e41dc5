"""Benchmark results, over the tasks that all of them have."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from igroteka.support.mistakes import BadValue
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import Record, references
from igroteka_agents.benchmarking.scores import summary
from igroteka_agents.comparing import labels
from igroteka_agents.comparing.verdicts import verdict
from igroteka_agents.evaluation.statistics import Estimate
from igroteka_agents.media.tables import share

MOST_PAIRED = 6  # of more results, each is set only against the best

_Z = 1.959964  # of a 95% interval


def compared(records: Mapping[str, Record]) -> dict[str, Any]:
    """A lone result is put beside the learners that ship, at its budget."""
    tasks = [task for task in PROBLEMS if all(_scaled(x, task) for x in records.values())]
    if not tasks:
        raise BadValue(f"{', '.join(records)}: there is no task of which each has a finished run")
    shipped = references()
    learners = [x for x in shipped.values() if x.budget and all(_scaled(x, task) for task in tasks)]
    lone = next(iter(records)) if len(records) == 1 else None
    if lone is not None:
        budget = records[lone].budget or "quick"
        records = {**records, **{x.title: x for x in learners if x.budget == budget}}
    named = labels.distinct({name: record.title for name, record in records.items()})
    entrants = {
        name: {"entrant": record.title, "label": named[name], **summary(record, tasks)}
        for name, record in records.items()
    }
    scores = {
        x["label"]: Estimate(x["score"]["mean"], x["score"]["ci95"]) for x in entrants.values()
    }
    best = max(records, key=lambda name: scores[named[name]].value)
    pairs = [(best, name) for name in records if name != best]
    return {
        "tasks": tasks,
        "verdict": verdict(scores, "", share, lone and named[lone]),
        "entrants": entrants,
        "curves": _curves(records, learners, tasks),
        "levels": _levels(shipped, tasks),
        "beats": [
            {"first": first, "second": second, **beats(records[first], records[second], tasks)}
            for first, second in (
                pairs if len(records) > MOST_PAIRED else itertools.combinations(records, 2)
            )
        ],
    }


def _levels(shipped: Mapping[str, Record], tasks: Sequence[str]) -> dict[str, dict[str, float]]:
    players = {name: {x.task: x.mean for x in shipped[name].runs} for name in ("random", "expert")}
    return {task: {name: own[task] for name, own in players.items()} for task in tasks}


def _curves(
    records: Mapping[str, Record], learners: Sequence[Record], tasks: Sequence[str]
) -> dict[str, Any]:
    """By task and entrant, with the learners that ship with these budgets: means over the seeds."""
    budgets = {record.budget for record in records.values()}
    shipped = {x.title: x for x in learners if x.budget in budgets and x not in records.values()}
    found: dict[str, Any] = {task: {} for task in tasks}
    for (name, record), task in itertools.product({**records, **shipped}.items(), tasks):
        curves = [np.transpose(run.curve) for run in record.runs if run.task == task and run.curve]
        if curves:
            steps = np.unique(np.concatenate([curve[0] for curve in curves]))
            means = np.mean([np.interp(steps, *curve) for curve in curves], axis=0)
            found[task][name] = np.column_stack([steps, means]).tolist()
    return found


def beats(first: Record, second: Record, tasks: Sequence[str]) -> dict[str, Any]:
    """The chance that a run of the first beats one of the second, on a task drawn at random.

    A tie counts as half. The interval is Wilson's, with a correction for continuity, for as many
    tosses as would have Mann and Whitney's variance. A single run of a task allows none.
    """
    wins = [
        (np.sign(np.subtract.outer(_scaled(first, task), _scaled(second, task))) + 1) / 2
        for task in tasks
    ]
    chance = float(np.mean([each.mean() for each in wins]))
    if any(1 in each.shape for each in wins):
        return {"probability": chance, "ci95": None}
    tosses = len(wins) ** 2 / sum((sum(each.shape) + 1) / (3 * each.size) for each in wins)
    step = 1 / (len(wins) * min(each.size for each in wins))
    ends = [_wilson(chance + side * step / 2, tosses, side) for side in (-1, 1)]
    return {"probability": chance, "ci95": ends}


def _wilson(share: float, tosses: float, side: int) -> float:
    if not 0 < share < 1:
        return float(share >= 1)
    pull = _Z**2 / tosses
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 + side * reach) / (1 + pull)


def _scaled(record: Record, task: str) -> list[float]:
    return [run.scaled for run in record.runs if run.task == task]
