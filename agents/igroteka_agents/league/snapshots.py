"""A league's folder, written in such an order that a kill at any moment leaves it whole."""

from pathlib import Path
from typing import Any

from igroteka.support.mistakes import BadValue
from igroteka_agents.games import Game
from igroteka_agents.league.pool import EVEN
from igroteka_agents.league.results import SNAPSHOTS, Ledger, Snapshot
from igroteka_agents.learning.checkpoints import Notes
from igroteka_agents.learning.learner import Learner
from igroteka_agents.policies.files import POLICY_FILE, read_policy
from igroteka_agents.policies.mixture import MIXTURE_FORMAT
from igroteka_agents.policies.network import Network
from igroteka_agents.runs.checkpoints import Checkpoints
from igroteka_agents.storage.archives import has_format
from igroteka_agents.storage.keeping import set_aside


class Snapshots:
    """A snapshot is written as its policy file, its row in the table, and last its checkpoint."""

    def __init__(self, folder: Path, game: Game, checkpoints: Checkpoints) -> None:
        self.folder, self._game = folder, game
        self.table = Ledger()
        self._checkpoints = checkpoints

    @property
    def newest(self) -> Snapshot:
        return self.table.snapshots[-1]

    def recover(self, learner: Learner) -> bool:
        """Take the learner back to the last snapshot that was written in full, if there is one."""
        table = Ledger.load(self.folder)
        if self._checkpoints.restore(learner) is None:
            if len(table.snapshots) > 1:
                raise BadValue(f"{self.folder} has lost its checkpoints, so it cannot go on")
            return False
        steps = learner.steps
        self.table = table.until(steps)
        if not self.table.snapshots or self.newest.steps != steps:
            raise BadValue(f"{self.folder}: its table of results lacks the snapshot at {steps}")
        for snapshot in self.table.snapshots:
            self.load(snapshot.name)  # a damaged one must not stop the run an hour from now
            self.table.form.setdefault(snapshot.name, EVEN)
        if (player := self.folder / POLICY_FILE).exists() and has_format(player, MIXTURE_FORMAT):
            set_aside(player, "is a mixture")
        self.publish()
        return True

    def add(self, learner: Learner, seconds: float) -> None:
        network = learner.policy()  # refuses a diverged one before anything is lost
        measuring = self.newest.measuring_seconds if self.table.snapshots else 0.0
        snapshot = Snapshot(steps=learner.steps, seconds=seconds, measuring_seconds=measuring)
        (self.folder / SNAPSHOTS).mkdir(exist_ok=True)
        network.playing(self._game).save(self.folder / snapshot.name)
        self.table.snapshots.append(snapshot)
        self.table.form[snapshot.name] = EVEN
        self.table.save(self.folder)
        self._checkpoints.save(learner, Notes.blank())
        self.publish()

    def publish(self) -> None:
        self.load(self.newest.name).save(self.folder / POLICY_FILE)

    def amend(self, **changes: Any) -> None:
        """Change the newest snapshot's row."""
        self.table.snapshots[-1] = self.newest.model_copy(update=changes)
        self.table.save(self.folder)

    def load(self, name: str) -> Network:
        if not isinstance(network := read_policy(self.folder / name), Network):
            raise BadValue(f"{self.folder / name}: is a mixture, and not a snapshot")
        return network.playing(self._game)
