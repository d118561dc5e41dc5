"""What is remembered of a person's games: scores, counts of tries, a name and rebound keys."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from igroteka.support.documents import Document

KEPT_SCORES = 10  # in a table
NAME_LENGTH = 12

Name = Annotated[str, Field(max_length=NAME_LENGTH)]
Figure = Annotated[float, Field(ge=-(2**63), le=2**63)]
Count = Annotated[int, Field(ge=0, le=2**63)]


class Score(Document):
    score: Figure
    name: Name = ""
    date: str = ""
    details: dict[str, Figure] = Field(default_factory=dict)


class Tally(Document):
    won: Count = 0
    tried: Count = 0


class Kept(Document):
    """Scores and tallies are by a task's id and settings, and the rest by its id."""

    scores: dict[str, list[Score]] = Field(default_factory=dict)  # the best first
    tallies: dict[str, dict[str, Tally]] = Field(default_factory=dict)
    names: dict[str, Name] = Field(default_factory=dict)  # the last that was typed
    keys: dict[str, list[dict[str, str]]] = Field(default_factory=dict)  # each seat's commands


Change = Callable[[Kept], None]


class Memory:
    """It lasts as long as its window. A subclass may `save` it for longer."""

    trouble = ""  # why it cannot be saved

    def __init__(self) -> None:
        self.kept = Kept()
        self.unsaved: list[Change] = []  # they can be made again, on top of another window's

    def save(self) -> None:
        self.unsaved.clear()

    def scores(self, table: str) -> list[Score]:
        return self.kept.scores.get(table, [])

    def tally(self, table: str, name: str) -> Tally:
        return _tally(self.kept, table, name)

    def add_score(self, table: str, score: Score) -> None:
        def add(kept: Kept) -> None:
            ranked = sorted([*kept.scores.get(table, []), score], key=lambda each: -each.score)
            kept.scores[table] = ranked[:KEPT_SCORES]

        self._change(add)

    def count(self, table: str, name: str, won: int = 0, tried: int = 0) -> None:
        def add(kept: Kept) -> None:
            old = _tally(kept, table, name)
            new = old.model_copy(update={"won": old.won + won, "tried": old.tried + tried})
            kept.tallies.setdefault(table, {})[name] = new

        self._change(add)

    def set_name(self, task: str, name: str) -> None:
        self._change(lambda kept: kept.names.update({task: name}))

    def set_keys(self, task: str, seats: list[dict[str, str]]) -> None:
        copy = list(map(dict, seats))
        self._change(lambda kept: kept.keys.update({task: copy}))

    def _change(self, change: Change) -> None:
        change(self.kept)
        self.unsaved.append(change)


def _tally(kept: Kept, table: str, name: str) -> Tally:
    return kept.tallies.get(table, {}).get(name) or Tally()
