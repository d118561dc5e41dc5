"""What every adapter shows of its batch."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.adapters.attributes import OptionAttributes
from igroteka.engine.batch import Batch
from igroteka.engine.observation import Cells, Marked, Members, Table
from igroteka.engine.simulator import Simulator
from igroteka.engine.task import Task
from igroteka.viewer.display import Display
from igroteka.viewer.screen import Frame


class BatchShell(OptionAttributes):
    """Mixed into an environment class, ahead of the standard base."""

    display: Display
    metadata: dict[str, Any]
    render_mode: str | None

    def attach(self, batch: Batch) -> None:
        self.batch = batch
        self.display = Display(batch)
        self.render_mode = batch.options["render_mode"]
        self.metadata = self.display.metadata

    @property
    def task(self) -> Task:
        return self.batch.task

    @property
    def options(self) -> dict[str, Any]:
        """The options that the environment was made with, defaults included."""
        return dict(self.batch.options)

    @property
    def observation_options(self) -> dict[str, Any]:
        """The options on which the meaning of an observation depends."""
        declared = self.task.options
        return {name: value for name, value in self.options.items() if declared[name].observed}

    @property
    def user_files(self) -> dict[str, str]:
        """The text of each file that the options name, by its path."""
        return dict(self.batch.user_files)

    @property
    def observation_layout(self) -> dict[str, slice]:
        """The named parts of an observation's last axis."""
        return dict(self.batch.observation.layout)

    @property
    def observation_map(self) -> Marked | None:
        """The part of an observation that is a map of cells."""
        return next(iter(self.batch.observation.marks.get(Cells, ())), None)

    @property
    def observation_list(self) -> Marked | None:
        """The part that is a list of like things."""
        return next(iter(self.batch.observation.marks.get(Members, ())), None)

    @property
    def observation_table(self) -> list[Marked]:
        """The parts that are the columns and the relations of a table."""
        return self.batch.observation.marks.get(Table, [])

    @property
    def step_limit(self) -> int | None:
        return self.batch.step_limit or None

    @property
    def num_threads(self) -> int:
        return self.batch.threads

    @property
    def game_bytes(self) -> int:
        """The memory that one game takes."""
        return self.batch.games.itemsize

    @property
    def film_fps(self) -> float:
        return self.display.film_fps

    def film(self) -> Iterable[Frame]:
        """The frames that show the first game's last step."""
        return self.display.screen.film(self.batch.games[0])

    @property
    def action_meanings(self) -> list[str] | list[list[str]]:
        """The name of each action; for `MultiDiscrete`, a list of names for each part."""
        parts = [list(part) for part in self.task.parts]
        return parts[0] if len(parts) == 1 else parts

    def policy_noise(self, count: int) -> NDArray[np.float64]:
        """`count` uniform numbers a lane, fixed by its episode's seed, its step and its seat."""
        return self.batch.policy_noise(count)

    @property
    def player_lanes(self) -> NDArray[np.int64]:
        """The lanes of the batch that this env shows."""
        return np.arange(self.batch.lanes)

    def simulator(self, nodes: int, privileged: bool = False, reward: Any = None) -> Simulator:
        """A pool of so many games to search in. It pays `reward`, or else as this env does."""
        return Simulator(self.batch, lambda: self.player_lanes, nodes, privileged, reward)


def stats_dict(stats: Any) -> dict[str, Any]:
    """One lane's record of stats as a dict of plain numbers."""
    return dict(zip(stats.dtype.names, stats.item(), strict=True))
