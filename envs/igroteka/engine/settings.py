"""The per-episode options that each game's next episode will be played with.

They belong to the lane, so they stay when a snapshot of another game is put there.
"""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.checks import check_lanes
from igroteka.engine.options import Option, Options, Shelf
from igroteka.engine.rewards import Reward, RewardWeights
from igroteka.engine.task import Task
from igroteka.support.mistakes import BadValue, refuse_unknown
from igroteka.support.values import plain


class Settings:
    def __init__(self, task: Task, options: Options, games: int, seats: int) -> None:
        declared, reward = task.options, task.options["reward"]
        assert isinstance(reward, Reward)
        kinds = {name: kind for name, kind in declared.items() if kind.per_episode}
        self.records = np.zeros(games, task.layout.dtype["settings"] if kinds else np.int64)
        self.reward_weights = RewardWeights(reward, options["reward"], games, seats)
        self.shelves: dict[str, NDArray[Any]] = {}
        self._seats = seats
        own = {name: kinds[name].given(options[name]) for name in kinds if name in options}
        self.changeable: dict[str, Option] = {**own, "reward": self.reward_weights.kind}
        self.changed: dict[str, dict[int, Any]] = {}  # by option and game
        for name, kind in kinds.items():
            value = options.get(name, kind.default)
            self._store(name, kind, np.arange(games), [kind.given(value).encode(value)])

    def change(self, lanes: Any, given: Options) -> None:
        """Set options, each to one value or to one for each of `lanes`; or raise and set none."""
        games = check_lanes(lanes, len(self.records) * self._seats) // self._seats
        kinds = self.changeable
        refuse_unknown(given, kinds, "per-episode option")
        values = {name: _check(name, kinds[name], plain(x), games) for name, x in given.items()}
        codes = {name: list(map(kinds[name].encode, values[name])) for name in given}
        for name in given if len(games) else ():
            by_game = zip(games.tolist(), itertools.cycle(values[name]))
            self.changed.setdefault(name, {}).update(by_game)
            if name == "reward":
                self.reward_weights.change(games, codes[name])
            else:
                self._store(name, kinds[name], games, codes[name])

    def _store(self, name: str, kind: Option, games: NDArray[np.intp], codes: list[Any]) -> None:
        if isinstance(kind, Shelf):
            self._shelve(name, games, codes)
        else:
            self.records[name][games] = codes

    def _shelve(self, name: str, games: NDArray[np.intp], piles: list[NDArray[Any]]) -> None:
        """Add the new piles of rows, and drop those that no game will draw from any more."""
        places, old = self.records[name], self.shelves.get(name, piles[0][:0])
        rows = np.concatenate([old, *piles])
        places[games] = _places(len(old), [len(pile) for pile in piles])
        used, which = np.unique(places, axis=0, return_inverse=True)
        self.shelves[name] = np.concatenate([rows[first : first + count] for first, count in used])
        places[:] = _places(0, used[:, 1])[which]


def _places(first: int, counts: Any) -> NDArray[np.int64]:
    return np.column_stack([first + np.cumsum(counts) - counts, counts])


def _check(name: str, kind: Option, value: Any, games: NDArray[np.intp]) -> list[Any]:
    if kind.is_one(value):
        return [kind.check(name, value)]
    if len(value) != len(games):
        raise BadValue(
            f"{name} needs one value, or one for each of {len(games)} lanes, not {len(value)}"
        )
    checked = [kind.check(name, each) for each in value]
    last = dict(zip(games.tolist(), checked, strict=True))
    if [last[game] for game in games.tolist()] != checked:
        raise BadValue(f"{name} is given two different values for one game")
    return checked
