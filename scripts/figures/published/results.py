"""The baselines' raw figures, and the file that keeps them."""

from pathlib import Path
from typing import Self

from pydantic import Field

from igroteka.support.documents import Document
from igroteka.support.textfiles import read_text
from igroteka_agents.storage.formats import Format
from igroteka_agents.storage.writing import write_json
from published import RESULTS

BASELINES, CONTROLS = RESULTS / "baselines.json", RESULTS / "controls"
RESULTS_FORMAT = Format("baselines")


class Score(Document):
    """One figure, over a policy's episodes."""

    episodes: int
    truncated: int  # of them, by the step limit
    mean: float
    sd: float


Scores = dict[str, Score]  # by the label of a check


class RunFigures(Document):
    seed: int
    steps: int
    cpu_seconds: float
    scores: Scores
    sb3: Scores  # of Stable-Baselines3, after as many seconds
    seen: Scores  # on the levels of training, where those are few
    curve: list[list[float]]  # [steps, the mean of the main stat], on held-out episodes


class Measured(Document):
    machine: str
    commit: str
    versions: dict[str, str]


class Figures(Measured):
    """Of one entry of the protocol."""

    runs: list[RunFigures]
    players: dict[str, Scores]  # random and expert

    def means(self, label: str, sb3: bool = False) -> list[float]:
        return [(run.sb3 if sb3 else run.scores)[label].mean for run in self.runs]

    def scaled(self, label: str, sb3: bool = False) -> list[float]:
        """Each run's score, where random play has 0 and the expert 1."""
        low, high = (self.players[name][label].mean for name in ("random", "expert"))
        return [(mean - low) / (high - low) for mean in self.means(label, sb3)]


class PlayerFigures(Measured):
    steps: int
    cpu_seconds: float
    scores: Scores


class Results(Document):
    entries: dict[str, Figures] = Field(default={})
    pretrained: dict[str, PlayerFigures] = Field(default={})

    def updated(self, newer: Self) -> Self:
        entries, pretrained = self.entries | newer.entries, self.pretrained | newer.pretrained
        return type(self)(entries=entries, pretrained=pretrained)

    @classmethod
    def load(cls, path: Path) -> Self:
        return RESULTS_FORMAT.parse(cls, read_text(path), path) if path.exists() else cls()

    def save(self, path: Path) -> None:
        write_json(path, RESULTS_FORMAT.stamp(self))
