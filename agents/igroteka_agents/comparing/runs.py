"""The finished runs in a folder, grouped where only their seeds differ."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import BadValue, read_text
from igroteka_agents.evaluation.statistics import Estimate, over_runs
from igroteka_agents.league.config import LEAGUE
from igroteka_agents.league.results import SNAPSHOTS, TABLE, Table
from igroteka_agents.runs.clock import read_times
from igroteka_agents.runs.folder import RECORD, REPORT, read_report
from igroteka_agents.runs.plan import TRAINING

DEPTH = 3  # of a run's folder in a sweep's
MOST_POINTS = 100  # of a curve

Floats = NDArray[np.float64]


class Run(NamedTuple):
    folder: Path
    task: str
    stat: str
    config: dict[str, Any]  # by dotted key, less the seed
    seed: int
    steps: int
    stopped: bool  # by a callback, short of its budget
    final: Estimate  # with the interval of its episodes
    curve: Floats  # rows of steps and a figure
    times: Floats  # rows of steps and CPU seconds


class Group(NamedTuple):
    name: str
    runs: Sequence[Run]

    @property
    def final(self) -> Estimate:
        one, *others = self.runs
        return over_runs([run.final.value for run in self.runs]) if others else one.final

    @property
    def cpu_seconds(self) -> float | None:
        seconds = self.seconds_at(np.array([max(run.steps for run in self.runs)]))
        return None if seconds is None else float(seconds[0])

    def curve(self) -> Floats:
        """Rows of steps, the mean and its interval, where all the runs have a curve."""
        curves = [run.curve for run in self.runs]
        if not all(map(len, curves)):
            return np.zeros((0, 4))
        steps = np.unique(np.concatenate([curve[:, 0] for curve in curves]))
        first, last = max(x[0, 0] for x in curves), min(x[-1, 0] for x in curves)
        if len(steps := steps[(first <= steps) & (steps <= last)]) > MOST_POINTS:
            steps = np.linspace(first, last, MOST_POINTS)
        figures = np.transpose([np.interp(steps, *curve.T) for curve in curves])
        return np.reshape(
            [(at, *over_runs(x)) for at, x in zip(steps, figures, strict=True)], (-1, 4)
        )

    def seconds_at(self, steps: Floats) -> Floats | None:
        """The mean over its runs, if all were timed."""
        if not all(len(run.times) for run in self.runs):
            return None
        return np.asarray(np.mean([np.interp(steps, *run.times.T) for run in self.runs], axis=0))


def run_folders(folder: Path) -> list[Path]:
    """The folder itself if it is a run's, or else those in it."""
    if (folder / RECORD).is_file():
        return [folder]
    found = (folder.glob("*/" * depth + RECORD) for depth in range(1, DEPTH + 1))
    return sorted(file.parent for files in found for file in files)


def groups_of(folders: Sequence[Path]) -> list[Group]:
    """Each is named after the folder that holds its runs, or else after the first of them."""
    alike: dict[str, list[Run]] = {}
    for run in map(_read, folders):
        # Seeds lie side by side. Like configs in two places may have been run with other code.
        key = [str(run.folder.parent), run.task, run.stat, run.config, run.stopped and run.steps]
        alike.setdefault(json.dumps(key, sort_keys=True), []).append(run)
    groups = []
    for runs in (part for each in alike.values() for part in _of_distinct_seeds(each)):
        first = runs[0].folder
        alone = sum(folder.parent == first.parent for folder in folders) == len(runs)
        many = alone and (len(runs) > 1 or (len(folders) > 1 and first.name.startswith("seed-")))
        more = f" and {len(runs) - 1} more" * (len(runs) > 1)
        groups.append(Group(str(first.parent) if many else f"{first}{more}", runs))
    return groups


def _of_distinct_seeds(runs: list[Run]) -> list[list[Run]]:
    """A seed that comes twice was run again, perhaps with other code, and is no new sample."""
    return [runs] if len({run.seed for run in runs}) == len(runs) else [[run] for run in runs]


def differences(groups: Sequence[Group]) -> dict[str, dict[str, Any]]:
    """For each key that is not the same in all, the value of each group that has the key."""
    configs = {group.name: group.runs[0].config for group in groups}
    keys = dict.fromkeys(key for config in configs.values() for key in config)
    found = {key: {name: x[key] for name, x in configs.items() if key in x} for key in keys}
    return {
        key: values
        for key, values in found.items()
        if len(values) < len(configs) or len(set(map(json.dumps, values.values()))) > 1
    }


def _read(folder: Path) -> Run:
    text, league = read_text(folder / RECORD), (folder / TABLE).exists()
    record = (LEAGUE if league else TRAINING).parse_record(text, folder / RECORD)
    report, config = read_report(folder) or {}, record.config.model_dump(exclude={"seed"})
    try:
        stat, final, curve = _of_league(folder, report) if league else _of_training(report)
        figures = Estimate(*map(float, final)), _pairs(curve), _pairs(read_times(folder))
    except BadValue:
        raise
    except (LookupError, TypeError, ValueError, AttributeError):
        raise BadValue(f"{folder / REPORT}: is not a run's report, or is damaged") from None
    timed = league and config["minutes"] and report.get("seconds", 0) >= 60 * config["minutes"]
    budget = record.config.seed, report["steps"], report["steps"] < config["steps"] and not timed
    return Run(folder, record.task, str(stat), dict(_dotted(config)), *budget, *figures)


def _of_training(report: Mapping[str, Any]) -> tuple[str, Any, Any]:
    stat, curves = report["main_stat"], report["curve"]
    final = report["players"]["trained"]["stats"][stat]
    if curves["held_out"]:
        return stat, (final["mean"], *final["ci95"]), curves["held_out"]
    return stat, (final["mean"], *final["ci95"]), curves["training"]


def _of_league(folder: Path, report: Mapping[str, Any]) -> tuple[str, Any, Any]:
    """By its score against the strongest bot, as the ratings of two leagues share no scale."""
    bots = [x for x in report["results"] if x != "random" and not x.startswith(f"{SNAPSHOTS}/")]
    bot, snapshots = ["random", *bots][-1], Table.load(folder).snapshots
    curve = [(each.steps, each.results[bot].score) for each in snapshots if bot in each.results]
    final = report["results"][bot]
    return f"score against {bot}", (final["score"], *final["ci95"]), curve


def _pairs(points: Any) -> Floats:
    return np.array(points, np.float64).reshape(-1, 2)


def _dotted(table: Mapping[str, Any], before: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{before}{key}.")
        else:
            yield before + key, value
