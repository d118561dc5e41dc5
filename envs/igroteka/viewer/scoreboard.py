"""A task's scores under one set of options. Games whose options differ are not compared."""

from __future__ import annotations

import datetime
import json
import math
import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from igroteka.engine.options import Options
from igroteka.viewer.guide import Guide, Stats, spoken
from igroteka.viewer.memory import KEPT_SCORES, Memory, Score, Tally

if TYPE_CHECKING:
    from igroteka.engine.task import Task

UNSAVED = "not being saved: see the terminal"
SLOWED = "slowed down: not counted"

_LONGEST_VALUE = 80  # characters, in a table's name
_LONGEST_OPPONENT = 16  # on the screen, where a path keeps its end
_MATCHES = "matches"


@dataclass
class Scoreboard:
    memory: Memory
    task: Task
    guide: Guide
    options: Options
    files: Mapping[str, str]  # the text of those that the options name
    opponent: str | None = None  # the policy that a lone person plays against
    seed: int | None = None  # one that was asked for, and so can be rehearsed
    latest: Score | None = None  # of the game that has just ended
    peak: float = -math.inf  # a screen sets it, if its game can take the score away
    slowed: bool = False  # whether any step of this game was; then it does not count

    @cached_property
    def table(self) -> str:
        return self.table_without()

    def table_without(self, ignored: Collection[str] = ()) -> str:
        """The task's id, and each setting that is not as usual."""
        task, declared = self.task, self.task.options
        ignored = {*ignored, *self.guide.unranked, *self.guide.idle(self.options)}
        settings = {}
        for name in {*task.game_options, "step_limit"} & (self.options.keys() - ignored):
            usual = declared[name].check(name, task.play_options.get(name, declared[name].default))
            if self.options[name] != usual:
                settings[name] = self._brief(self.options[name])
        if self.guide.score == "return" and self.options["reward"] != task.rewards[0]:
            settings["reward"] = self._brief(self.options["reward"])
        for name, value in (("versus", self.opponent), ("seed", self.seed)):
            if value is not None and name not in ignored:
                settings[name] = str(value)
        return " ".join([task.id, *(f"{name}={settings[name]}" for name in sorted(settings))])

    @property
    def ranks(self) -> bool:
        """Whether these games are scored, as those between two people are not."""
        return self.task.players == 1 or self.opponent is not None

    @property
    def best(self) -> list[Score]:
        return self.memory.scores(self.table)

    @property
    def place(self) -> int | None:
        """That of the latest score in `best`."""
        equal = [place for place, score in enumerate(self.best) if score == self.latest]
        return equal[-1] if equal else None

    @property
    def matches(self) -> Tally:
        return self.memory.tally(self.table, _MATCHES)

    def score_of(self, stats: Stats, finished: bool) -> float | None:
        """A game's score, if it counts."""
        guide = self.guide
        if not (self.ranks and guide.score):
            return None
        if (points := guide.points(stats) if guide.points else stats[guide.score]) is None:
            return None
        score = max(float(points), self.peak)
        counts = finished or (guide.running and score > 0)
        return score if counts and math.isfinite(score) and abs(score) < 2**63 else None

    def would_list(self, score: float) -> bool:
        return len(self.best) < KEPT_SCORES or score > self.best[-1].score

    def enter(self, stats: Stats, finished: bool, name: str = "") -> None:
        """Record a game by the stats of the person's seat."""
        if self.slowed:
            return
        if finished and self.opponent is not None:
            self.memory.count(self.table, _MATCHES, won=int(stats["outcome"] > 0), tried=1)
        if (score := self.score_of(stats, finished)) is not None:
            details = {stat: float(stats[stat]) for stat in self.guide.details}
            today = datetime.date.today().isoformat()
            self.latest = Score(score=score, name=name, date=today, details=details)
            self.memory.add_score(self.table, self.latest)

    def verdict(self) -> list[str]:
        """How the game that has just ended stands, in a few lines."""
        if self.latest is None:
            return self.remarks()
        return [f"{spoken(self.guide.score)} {figure(self.latest.score)}", *self.remarks()]

    def remarks(self) -> list[str]:
        """The verdict without the score, for a screen that shows it already."""
        lines, best = [SLOWED] * (self.slowed and self.ranks), self.best
        if best and self.place != 0:
            lines.append(f"best {figure(best[0].score)}")
        elif len(best) > 1:
            lines.append("a new best!")
        return [*lines, *self.standing(), *[UNSAVED] * bool(self.memory.trouble)]

    def standing(self) -> list[str]:
        """How the person has done against this opponent."""
        won, tried = self.matches.won, self.matches.tried
        name = (self.opponent or "")[-_LONGEST_OPPONENT:]
        return [f"won {won} of {tried} against {name}"] if tried else []

    def _brief(self, value: object) -> str:
        """A file stands for its text, which may be edited under the same name."""
        if isinstance(value, str) and value in self.files:
            return f"file-{_checksum(self.files[value])}"
        text = value if isinstance(value, str) else json.dumps(value, default=str)
        if isinstance(value, list) and any(str(each) in self.files for each in value):
            text = ",".join(map(self._brief, value))
        return text if len(text) <= _LONGEST_VALUE else _checksum(text)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) else f"{value:,.2f}"


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
