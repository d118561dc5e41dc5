"""A finished run's `evaluation.json`. It is believed only if its figures fit each other."""

import json
import math
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from igroteka.support.documents import Document, validate
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import RELEASE
from igroteka_agents.evaluation.scoring import summarise
from igroteka_agents.evaluation.statistics import SHARES, figure
from igroteka_agents.runs.folder import REPORT

Pair = Annotated[list[float], Field(min_length=2, max_length=2)]


class _Open(Document):
    """What is read of a table that may hold more."""

    @classmethod
    def prepared(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in given.items() if key in cls.model_fields}


class Report(_Open):
    task: str
    steps: NonNegativeInt


class _Figure(_Open):
    mean: float
    iqm: float
    ci95: Pair | None


class _Episode(_Open):
    seed: NonNegativeInt
    paid: float
    length: NonNegativeInt
    truncated: bool
    stats: dict[str, float | bool]

    @classmethod
    def prepared(cls, given: dict[str, Any]) -> dict[str, Any]:
        return super().prepared(given | {"paid": given.get("return")})


class _Evaluation(_Open):
    release: str
    options: dict[str, Any]
    seed: NonNegativeInt
    episodes: PositiveInt
    truncated: NonNegativeInt
    stats: dict[str, _Figure]
    per_episode: list[_Episode]

    @model_validator(mode="after")
    def _follows_from_its_episodes(self) -> Self:
        played = self.per_episode
        if len(played) != self.episodes or any(x.stats.keys() != self.stats.keys() for x in played):
            raise BadValue("its episodes are not those that it counts")
        for name, stated in self.stats.items():
            mean = fmean(episode.stats[name] for episode in played)
            if not math.isclose(stated.mean, mean, rel_tol=1e-6, abs_tol=1e-9):
                raise BadValue(f"the mean of {name} is not that of its episodes")
        return self


class _Curves(_Open):
    training: list[Pair]
    held_out: list[Pair]


class TrainingReport(Report):
    main_stat: str
    curve: _Curves
    players: dict[str, _Evaluation]

    @model_validator(mode="after")
    def _has_its_players(self) -> Self:
        if not {"random", "trained"} <= self.players.keys():
            raise BadValue("players must have `random` and `trained`")
        if not all(self.main_stat in each.stats for each in self.players.values()):
            raise BadValue(f"its players lack the stat {self.main_stat!r}")
        return self


class _Matches(_Open):
    score: float
    ci95: Pair | None
    left_score: float
    wins: NonNegativeInt
    draws: NonNegativeInt
    losses: NonNegativeInt

    @model_validator(mode="after")
    def _follows_from_its_matches(self) -> Self:
        matches = self.wins + self.draws + self.losses
        if not (matches and math.isclose(self.score * matches, self.wins + self.draws / 2)):
            raise BadValue("the score is not that of its wins, draws and losses")
        return self


class LeagueReport(Report):
    seconds: NonNegativeFloat
    matches: PositiveInt
    quarter: str
    results: dict[str, _Matches] = Field(min_length=1)


def read_report(folder: Path, kind: type[Report] = Report) -> dict[str, Any] | None:
    """That of a finished run."""
    if not (path := folder / REPORT).exists():
        return None
    try:
        report: dict[str, Any] = json.loads(path.read_bytes(), **_ONLY_FINITE)
        validate(kind, report, "it was edited")
    except (ValueError, RecursionError) as error:
        cause = f" ({error})" if isinstance(error, BadValue) else ""
        raise BadValue(
            f"{path}: is empty or damaged{cause}; delete it to have it made again"
        ) from None
    for player in report["players"].values() if kind is TrainingReport else ():
        if player["release"] != RELEASE:  # its intervals were too narrow
            player |= summarise(player["per_episode"])
    first_release = kind is LeagueReport and "evaluation_seed" not in report
    for pair in report["results"].values() if first_release else ():
        scores = [1.0] * pair["wins"] + [0.5] * pair["draws"] + [0.0] * pair["losses"]
        pair |= {"ci95": figure(scores, SHARES)["ci95"], "left_ci95": None}
    return report


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise BadValue(f"it has the number {text}")
    return number


_ONLY_FINITE: dict[str, Any] = {"parse_float": _finite, "parse_constant": _finite}
