"""The raw figures, and the file that keeps them."""

from pathlib import Path
from typing import Self

from pydantic import Field

from igroteka.documents import Document
from igroteka.textfiles import read_text
from igroteka_agents.storage.formats import Format
from igroteka_agents.storage.writing import write_json

RESULTS_FORMAT = Format("baselines")


class Score(Document):
    """The main stat over a policy's episodes."""

    episodes: int
    truncated: int  # of them, by the step limit
    mean: float
    sd: float
    ci95: list[float]


class RunFigures(Document):
    seed: int
    steps: int
    score: Score
    seen: Score | None = None  # on the levels of training, where those are few
    curve: list[list[float]]  # [steps, mean on held-out episodes]


class Figures(Document):
    """Of one entry of the protocol."""

    stat: str
    runs: list[RunFigures]
    players: dict[str, Score]  # random, expert and pretrained
    versions: dict[str, str]


class Results(Document):
    entries: dict[str, Figures] = Field(default={})

    @classmethod
    def load(cls, path: Path) -> Self:
        return RESULTS_FORMAT.parse(cls, read_text(path), path) if path.exists() else cls()

    def save(self, path: Path) -> None:
        write_json(path, RESULTS_FORMAT.stamp(self))
