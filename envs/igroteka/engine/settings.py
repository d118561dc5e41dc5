"""The per-episode options that each game's next episode will be played with.

They belong to the lane, so they stay when a snapshot of another game is put there.
"""

from typing import Any

import numpy as np

from igroteka.engine.checks import check_lanes
from igroteka.engine.options import Options, refuse_unknown
from igroteka.engine.records import dtype_of
from igroteka.engine.task import Task
from igroteka.mistakes import BadValue


class Settings:
    def __init__(self, task: Task, options: Options, games: int, seats: int) -> None:
        kinds = {name: kind for name, kind in task.options.items() if kind.per_episode}
        self.records = np.zeros(games, dtype_of(task.state)["settings"] if kinds else np.int64)
        self._seats = seats
        self._kinds = {name: kinds[name].given(options[name]) for name in kinds if name in options}
        for name, kind in kinds.items():
            value = options.get(name, kind.default)
            self.records[name] = kind.given(value).encode(value)

    def change(self, lanes: Any, given: Options) -> None:
        """Set options, each to one value or to one for each of `lanes`; or raise and set none."""
        games = check_lanes(lanes, len(self.records) * self._seats) // self._seats
        refuse_unknown(given, self._kinds, "per-episode option")
        records = self.records.copy()
        for name, value in given.items():
            kind = self._kinds[name]
            several = isinstance(value, list | tuple | range | np.ndarray)
            if several and len(value) != len(games):
                raise BadValue(
                    f"{name} needs one value, or one for each of {len(games)} lanes, "
                    f"not {len(value)}"
                )
            codes = [
                kind.encode(kind.check(name, each)) for each in (value if several else [value])
            ]
            records[name][games] = codes
            if (records[name][games] != codes).any():
                raise BadValue(f"{name} is given two different values for one game")
        self.records[:] = records
