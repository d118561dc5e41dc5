"""A league's folder, written in such an order that a kill at any moment leaves it whole."""

from pathlib import Path
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm

from igroteka_agents.league.pool import EVEN
from igroteka_agents.league.table import SNAPSHOTS, Snapshot, Table
from igroteka_agents.policies.loading import POLICY_FILE
from igroteka_agents.policies.network import Network
from igroteka_agents.training.checkpoints import Checkpoints
from igroteka_agents.training.export import export_network


class Store:
    """A snapshot is written as its policy file, its row in the table, and last its checkpoint."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.table = Table()
        self._checkpoints = Checkpoints(folder)

    @property
    def newest(self) -> Snapshot:
        return self.table.snapshots[-1]

    def recover(self) -> Path | None:
        """Go back to the last snapshot that was written in full, and return its checkpoint."""
        table, checkpoint = Table.load(self.folder), self._checkpoints.latest()
        if checkpoint is None:
            if len(table.snapshots) > 1:
                raise ValueError(f"{self.folder} has lost its checkpoints, so it cannot go on")
            return None
        steps = int(checkpoint.stem)
        self.table = table.until(steps)
        if not self.table.snapshots or self.newest.steps != steps:
            raise ValueError(f"{self.folder}: its table of results lacks the snapshot at {steps}")
        for snapshot in self.table.snapshots:
            self.load(snapshot.name)  # a damaged one must not stop the run an hour from now
            self.table.form.setdefault(snapshot.name, EVEN)
        self.load(self.newest.name).save(self.folder / POLICY_FILE)
        return checkpoint

    def add(self, model: BaseAlgorithm, seconds: float) -> None:
        network = export_network(model)  # refuses a diverged model before anything is lost
        measuring = self.newest.measuring_seconds if self.table.snapshots else 0.0
        snapshot = Snapshot(steps=model.num_timesteps, seconds=seconds, measuring_seconds=measuring)
        (self.folder / SNAPSHOTS).mkdir(exist_ok=True)
        network.save(self.folder / snapshot.name)
        self.table.snapshots.append(snapshot)
        self.table.form[snapshot.name] = EVEN
        self.table.save(self.folder)
        self._checkpoints.save(model)
        network.save(self.folder / POLICY_FILE)

    def amend(self, **changes: Any) -> None:
        """Change the newest snapshot's row."""
        self.table.snapshots[-1] = self.newest.model_copy(update=changes)
        self.table.save(self.folder)

    def load(self, name: str) -> Network:
        return Network.load(self.folder / name)
