"""The raw figures, and the file that keeps them."""

from pathlib import Path
from typing import Self

from pydantic import Field

from igroteka.support.documents import Document
from igroteka.support.textfiles import read_text
from igroteka_agents.storage.formats import Format
from igroteka_agents.storage.writing import write_json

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


class Figures(Document):
    """Of one entry of the protocol."""

    runs: list[RunFigures]
    players: dict[str, Scores]  # random and expert
    versions: dict[str, str]


class PlayerFigures(Document):
    steps: int
    cpu_seconds: float
    scores: Scores
    versions: dict[str, str]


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
