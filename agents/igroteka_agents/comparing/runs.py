"""The finished runs in a folder, grouped where only their seeds differ."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from igroteka.support.mistakes import BadValue
from igroteka_agents import names
from igroteka_agents.evaluation.statistics import (
    SHARES,
    Bounds,
    Estimate,
    on_shared_episodes,
    over_runs,
    shared_error,
)
from igroteka_agents.fingerprints.fingerprint import Fingerprint
from igroteka_agents.games import OF_LEARNING
from igroteka_agents.league.config import LEAGUE
from igroteka_agents.league.results import SNAPSHOTS, TABLE, Ledger
from igroteka_agents.networks.architecture import Architecture
from igroteka_agents.runs.clock import read_times
from igroteka_agents.runs.folder import RECORD, REPORT
from igroteka_agents.runs.reading import StoredRun, read_run

DEPTH = 4  # of a run's folder in a folder of sweeps
# The episodes that a curve is of. Those of practice are of training, in another game.
HELD_OUT, TRAINING, PRACTICE = KINDS = "held_out", "training", "practice"
MOST_POINTS = 100  # of a curve

Floats = NDArray[np.float64]
T = TypeVar("T")


class Contest(NamedTuple):
    """What a figure is of."""

    task: str
    stat: str
    options: dict[str, Any]  # those that make it another game


class ComparedRun(NamedTuple):
    folder: Path
    contest: Contest
    options: dict[str, Any]  # of its evaluation, where they are not the task's defaults
    played: range  # the seeds of its evaluation
    fingerprint: Fingerprint
    config: dict[str, Any]  # by dotted key, less the seed
    seed: int
    steps: int
    stopped: bool  # by a callback, short of its budget
    final: float
    figures: list[float]  # of which that is the mean
    bounds: Bounds  # of its figures
    curves: dict[str, Floats]  # by their kind: rows of steps and a figure
    levels: dict[str, float]  # of `random` and `expert`
    times: Floats  # rows of steps and CPU seconds


class Group(NamedTuple):
    name: str
    runs: Sequence[ComparedRun]

    @property
    def final(self) -> Estimate:
        error = shared_error([run.figures for run in self.runs])
        over_seeds = self._over_runs([run.final for run in self.runs])
        return on_shared_episodes(over_seeds, error, self.runs[0].bounds)

    @property
    def cpu_seconds(self) -> float | None:
        seconds = self.seconds_at(np.array([max(run.steps for run in self.runs)]))
        return None if seconds is None else float(seconds[0])

    def curve(self, kind: str) -> Floats:
        """Rows of steps, the mean and its interval (NaN for one run), where all have a curve."""
        curves = [run.curves[kind] for run in self.runs]
        if not all(map(len, curves)):
            return np.zeros((0, 4))
        steps = np.unique(np.concatenate([curve[:, 0] for curve in curves]))
        first, last = max(x[0, 0] for x in curves), min(x[-1, 0] for x in curves)
        if len(steps := steps[(first <= steps) & (steps <= last)]) > MOST_POINTS:
            steps = np.linspace(first, last, MOST_POINTS)
        figures = np.transpose([np.interp(steps, *curve.T) for curve in curves])
        points = zip(steps, map(self._over_runs, figures), strict=True)
        rows = [(at, mean, *(ends or (np.nan, np.nan))) for at, (mean, ends) in points]
        return np.reshape(rows, (-1, 4))

    def seconds_at(self, steps: Floats) -> Floats | None:
        """The mean over its runs, if all were timed."""
        if not all(len(run.times) for run in self.runs):
            return None
        return np.asarray(np.mean([np.interp(steps, *run.times.T) for run in self.runs], axis=0))

    def _over_runs(self, figures: Sequence[float]) -> Estimate:
        bounds = {run.bounds for run in self.runs}
        return over_runs(figures, bounds.pop() if len(bounds) == 1 else None)


def run_folders(folder: Path) -> list[Path]:
    """The folder itself if it is a run's, or else those in it."""
    if (folder / RECORD).is_file():
        return [folder]
    found = (folder.glob("*/" * depth + RECORD) for depth in range(1, DEPTH + 1))
    return sorted(file.parent for files in found for file in files)


def groups_of(folders: Sequence[Path]) -> list[Group]:
    """Each is named after the folder that holds its runs, or else after the first of them."""
    groups, alike = [], _sorted_out(map(_read, folders), _are_seeds)
    for runs in (part for each in alike for part in _of_distinct_seeds(each)):
        first = runs[0].folder
        alone = sum(folder.parent == first.parent for folder in folders) == len(runs)
        many = alone and (len(runs) > 1 or (len(folders) > 1 and first.name.startswith("seed-")))
        more = f" and {len(runs) - 1} more" * (len(runs) > 1)
        groups.append(Group(str(first.parent) if many else f"{first}{more}", runs))
    return groups


def contests_of(groups: Iterable[Group]) -> list[list[Group]]:
    """Those that played the same game, with the best first."""

    def same_game(one: Group, other: Group) -> bool:
        first, second = one.runs[0], other.runs[0]
        changed = first.fingerprint.game.differences(second.fingerprint.game)
        return first.contest == second.contest and not changed

    return _sorted_out(sorted(groups, key=lambda group: -group.final.value), same_game)


def _sorted_out(items: Iterable[T], alike: Callable[[T, T], bool]) -> list[list[T]]:
    """Each joins the first heap of which all are like it."""
    heaps: list[list[T]] = []
    for item in items:
        if heap := next((x for x in heaps if all(alike(item, each) for each in x)), None):
            heap.append(item)
        else:
            heaps.append([item])
    return heaps


def _are_seeds(one: ComparedRun, other: ComparedRun) -> bool:
    """They lie side by side, and were made alike, by one release."""
    first, second = (
        (x.folder.parent, x.contest, x.config, x.stopped and x.steps, x.fingerprint.build)
        for x in (one, other)
    )
    return first == second and not one.fingerprint.differences(other.fingerprint)


def _of_distinct_seeds(runs: list[ComparedRun]) -> list[list[ComparedRun]]:
    """A seed that comes twice was run again, perhaps with other code, and is no new sample."""
    return [runs] if len({run.seed for run in runs}) == len(runs) else [[run] for run in runs]


def changed_code(groups: Sequence[Group]) -> list[str]:
    """The parts of their fingerprints that differ, among groups whose configs do not."""
    pairs = itertools.combinations((group.runs[0] for group in groups), 2)
    found = (a.fingerprint.differences(b.fingerprint) for a, b in pairs if a.config == b.config)
    return list(dict.fromkeys(part for parts in found for part in parts))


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


def _read(folder: Path) -> ComparedRun:
    league = (folder / TABLE).exists()
    stored = read_run(folder, LEAGUE) if league else read_run(folder)
    report, config = stored.report, stored.config.model_dump(exclude={"seed"})
    config["algorithm"] = _in_effect(config["algorithm"])
    timed = league and config["minutes"] and report["seconds"] >= 60 * config["minutes"]
    if stored.extended:
        config["earlier budgets"] = stored.extended
    stat, final, bounds, curves = _of_league(folder, report) if league else _of_training(stored)
    return ComparedRun(
        folder=folder,
        contest=Contest(stored.task, stat, _game_options(stored.options, stat)),
        options=stored.options,
        played=stored.seeds,
        fingerprint=stored.fingerprint,
        config=dict(_dotted(config)),
        seed=stored.config.seed,
        steps=report["steps"],
        stopped=report["steps"] < config["steps"] and not timed,
        final=final,
        figures=stored.figures,
        bounds=bounds,
        curves=dict(zip(KINDS, map(_pairs, curves), strict=True)),
        levels={
            name: player["stats"][stat]["mean"]
            for name, player in report.get("players", {}).items()
            if name != "trained"
        },
        times=_pairs(read_times(folder)),
    )


def _in_effect(algorithm: dict[str, Any]) -> dict[str, Any]:
    """A user's network is not handed our defaults for the layers."""
    foreign = names.is_foreign(algorithm.get("network"))
    idle = Architecture().model_dump(include=names.OF_LAYERS) if foreign else {}
    return {key: x for key, x in algorithm.items() if (key, x) not in idle.items()}


def _game_options(options: Mapping[str, Any], stat: str) -> dict[str, Any]:
    """What a learner sees and is paid changes no figure but the return."""
    of_learning = set(OF_LEARNING) - ({"reward"} if stat == "return" else set())
    return {name: value for name, value in options.items() if name not in of_learning}


def _of_training(stored: StoredRun) -> tuple[str, float, Bounds, Any]:
    stat, curves = stored.report["main_stat"], stored.report["curve"]
    players = stored.report["players"]
    same = stored.curve_is_of_same_game
    kinds = curves[HELD_OUT], curves[TRAINING] * same, curves[TRAINING] * (not same)
    return stat, players["trained"]["stats"][stat]["mean"], stored.bounds, kinds


def _of_league(folder: Path, report: Mapping[str, Any]) -> tuple[str, float, Bounds, Any]:
    """By its score against the strongest bot, as the ratings of two leagues share no scale."""
    if not (bots := [x for x in report["results"] if not x.startswith(f"{SNAPSHOTS}/")]):
        raise BadValue(f"{folder / REPORT}: is damaged, as it has no result against a bot")
    bot = ["random", *(name for name in bots if name != "random")][-1]
    snapshots = Ledger.load(folder).snapshots
    curve = [(each.steps, each.results[bot].score) for each in snapshots if bot in each.results]
    return f"score against {bot}", report["results"][bot]["score"], SHARES, (curve, [], [])


def _pairs(points: Any) -> Floats:
    return np.array(points, np.float64).reshape(-1, 2)


def _dotted(table: Mapping[str, Any], before: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{before}{key}.")
        else:
            yield before + key, value
