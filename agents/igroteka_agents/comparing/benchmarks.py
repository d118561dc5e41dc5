"""Benchmark results, over the tasks that all of them have."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import Record, references
from igroteka_agents.benchmarking.scores import summary
from igroteka_agents.envs import BadValue
from igroteka_agents.evaluation.statistics import RESAMPLES


def compared(records: Mapping[str, Record]) -> dict[str, Any]:
    """A lone result is put beside the learners that ship, at its budget."""
    tasks = [task for task in PROBLEMS if all(_scaled(x, task) for x in records.values())]
    if not tasks:
        raise BadValue(f"{', '.join(records)}: there is no task of which each has a finished run")
    if len(records) == 1:
        budget = next(iter(records.values())).budget or "quick"
        records = {**records, **{x.title: x for x in references().values() if x.budget == budget}}
    return {
        "tasks": tasks,
        "entrants": {
            name: {
                "entrant": record.title,
                "aids": sorted({aid for run in record.runs for aid in run.aids}),
                **summary(record.runs, tasks),
            }
            for name, record in records.items()
        },
        "beats": [
            {"first": first, "second": second, **beats(records[first], records[second], tasks)}
            for first, second in itertools.combinations(records, 2)
        ],
    }


def beats(first: Record, second: Record, tasks: Sequence[str]) -> dict[str, Any]:
    """The chance that a run of the first beats one of the second, on a task drawn at random.

    A tie counts as half. The interval is from a bootstrap of the runs within each task.
    """
    random, by_task = np.random.default_rng(0), []
    for task in tasks:
        ours, theirs = (_scaled(record, task) for record in (first, second))
        wins = (np.sign(np.subtract.outer(ours, theirs)) + 1) / 2
        rows, columns = (random.multinomial(n, [1 / n] * n, RESAMPLES) / n for n in wins.shape)
        by_task.append([wins.mean(), *((rows @ wins) * columns).sum(axis=1)])
    chance, *resampled = np.mean(by_task, axis=0)
    return {"probability": float(chance), "ci95": np.percentile(resampled, [2.5, 97.5]).tolist()}


def _scaled(record: Record, task: str) -> list[float]:
    return [run.scaled for run in record.runs if run.task == task]
