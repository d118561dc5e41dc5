"""A finished run, as its folder tells of it. No game and no learner is imported."""

from pathlib import Path
from typing import Any, NamedTuple

from igroteka.support.mistakes import BadValue
from igroteka.support.textfiles import read_text
from igroteka.support.values import plain
from igroteka_agents.envs import GAMES, declaration
from igroteka_agents.evaluation.statistics import BOUNDS, SHARES, Bounds
from igroteka_agents.fingerprints.fingerprint import Fingerprint
from igroteka_agents.runs.config import RunConfig
from igroteka_agents.runs.folder import RECORD, REPORT
from igroteka_agents.runs.plan import TRAINING, Kind


class StoredRun(NamedTuple):
    task: str
    config: RunConfig
    report: dict[str, Any]
    options: dict[str, Any]  # of its evaluation, where they are not the task's defaults
    seeds: range  # of its evaluation
    fingerprint: Fingerprint
    extended: list[int]  # the budgets that it had before its last

    @property
    def bounds(self) -> Bounds:
        """What the main stat of a training run cannot leave, if that is known."""
        stat, players = self.report["main_stat"], self.report["players"].values()
        values = {episode["stats"][stat] for each in players for episode in each["per_episode"]}
        return BOUNDS.get(stat, SHARES if values == set(SHARES) else None)

    @property
    def figures(self) -> list[float]:
        """The main stat in each episode of a training run's evaluation; a league has none."""
        played = self.report.get("players", {}).get("trained", {}).get("per_episode", ())
        return [float(episode["stats"][self.report["main_stat"]]) for episode in played]

    @property
    def curve_is_of_same_game(self) -> bool:
        """Whether the episodes of its training were those of the game that it is judged in."""
        return self.config.trains_on_its_game(self.report.get("main_stat", ""))


def read_run(folder: Path, kind: Kind[Any] = TRAINING) -> StoredRun:
    record = kind.parse_record(read_text(folder / RECORD), folder / RECORD)
    if (report := kind.read_report(folder)) is None:
        raise BadValue(f"{folder}: has no {REPORT}, so it is not finished")
    config, options = record.config, record.options
    if options is None:
        usual = declaration(record.task).options if record.task in GAMES else {}
        given = config.evaluation_options.items()
        options = {k: x for k, x in given if k not in usual or x != plain(usual[k].default)}
    made = record.fingerprint, record.extended
    return StoredRun(record.task, config, report, options, config.evaluation_seeds, *made)
