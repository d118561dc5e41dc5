"""A league's table of results: its snapshots, and how each has done."""

from pathlib import Path
from typing import Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

from igroteka.support.documents import Document
from igroteka.support.mistakes import BadValue
from igroteka.support.textfiles import read_text
from igroteka_agents.evaluation.matches import Tally
from igroteka_agents.league.ratings import anchor_of, fit_elo
from igroteka_agents.storage.formats import Format
from igroteka_agents.storage.writing import write_json
from igroteka_agents.values import Share

TABLE = "results.json"
TABLE_FORMAT = Format("results")
SNAPSHOTS = "snapshots"


class Snapshot(Document):
    steps: NonNegativeInt
    seconds: NonNegativeFloat  # of the run so far, measuring included
    measuring_seconds: NonNegativeFloat = 0.0
    results: dict[str, Tally] = Field(default={})  # by a bot's or an earlier snapshot's name

    @model_validator(mode="after")
    def _results_have_matches(self) -> Self:
        if not all(tally.matches for tally in self.results.values()):
            raise BadValue("a result must count at least one match")
        return self

    @property
    def name(self) -> str:
        """Also its policy file, within the league's folder."""
        return f"{SNAPSHOTS}/{self.steps}.npz"


class Ledger(Document):
    snapshots: list[Snapshot] = Field(default=[])  # from the oldest
    form: dict[str, Share] = Field(default={})  # the learner's recent score against each of them

    def save(self, folder: Path) -> None:
        write_json(folder / TABLE, TABLE_FORMAT.stamp(self))

    @classmethod
    def load(cls, folder: Path) -> "Ledger":
        path = folder / TABLE
        return TABLE_FORMAT.parse(cls, read_text(path), path) if path.exists() else cls()

    def until(self, steps: int) -> "Ledger":
        """Without the later snapshots."""
        kept = [snapshot for snapshot in self.snapshots if snapshot.steps <= steps]
        form = {each.name: self.form[each.name] for each in kept if each.name in self.form}
        return Ledger(snapshots=kept, form=form)

    def nearest(self, steps: float) -> Snapshot:
        """Of the snapshots before the newest."""
        return min(self.snapshots[:-1], key=lambda snapshot: abs(snapshot.steps - steps))

    def last_measured(self) -> Snapshot:
        """Of the snapshots before the newest; the untrained one if none was."""
        earlier = reversed(self.snapshots[:-1])
        return next((snapshot for snapshot in earlier if snapshot.results), self.snapshots[0])

    def ratings(self) -> dict[str, float]:
        """Of every bot and snapshot that has played a measured match."""
        rows = [(each.name, *result) for each in self.snapshots for result in each.results.items()]
        if not rows:
            return {}
        names = list(dict.fromkeys(name for row in rows for name in (row[1], row[0])))
        pairs = [(names.index(player), names.index(opponent)) for player, opponent, _ in rows]
        points = [tally.points for _, _, tally in rows]
        matches = [tally.matches for _, _, tally in rows]
        elos = fit_elo(pairs, points, matches, anchor_of(names))
        return dict(zip(names, elos.tolist(), strict=True))
