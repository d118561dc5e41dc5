"""The `reward` option: a name, or a table that pays for the change in an episode's stats."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.options import Choice, Number
from igroteka.support.mistakes import BadValue, refuse_unknown
from igroteka.support.values import with_known_keys

_WEIGHT = Number(None, "", -1e12, 1e12)


@dataclass(frozen=True)
class Reward(Choice):
    """Compiled code knows only names. `encode` gives a weight for each stat; zeros for a name."""

    stats: tuple[str, ...]

    @property
    def allowed(self) -> str:
        return f"{super().allowed}, or a table from stats to weights"

    def check(self, name: str, value: Any) -> Any:
        if not isinstance(value, Mapping):
            return super().check(name, value)
        try:
            value = with_known_keys(value, self.stats)
            refuse_unknown(value, self.stats, "stat")
        except BadValue as error:
            raise BadValue(f"{name} must be {self.allowed}: {error}") from None
        table = {stat: _WEIGHT.check(f"{name}'s {stat}", x) for stat, x in value.items()}
        if not any(table.values()):
            raise BadValue(f"{name} needs a weight that is not 0, but is {table}")
        return table

    def encode(self, value: Any) -> Any:
        table = value if isinstance(value, Mapping) else {}
        return [table.get(stat, 0.0) for stat in self.stats]

    def named(self, value: Any) -> str:
        """The reward that the rules compute beside a table."""
        return str(self.names[0] if isinstance(value, Mapping) else value)

    def given(self, value: Any) -> "Reward":
        return dataclasses.replace(self, names=(self.named(value),))


class RewardWeights:
    """Each game's weights. They belong to its lane, as a named reward belongs to the env."""

    def __init__(self, kind: Reward, value: Any, games: int, seats: int) -> None:
        self.kind, self._seats = kind.given(value), seats
        self._next = np.tile(np.array(kind.encode(value)), (games, 1))
        self.current = self._next.copy()
        self._survey()

    def change(self, games: NDArray[np.intp], weights: Any) -> None:
        """From each game's next episode on."""
        self._next[games] = weights
        self._survey()

    def begin(self, games: NDArray[np.bool_]) -> None:
        if self._pending:
            self.current[games] = self._next[games]
            self._survey()

    def pay(self, before: Any, after: Any, played: NDArray[np.bool_], rewards: Any) -> None:
        """Replace the rewards of the lanes that have a table, and that `played` a step."""
        total = np.zeros(len(rewards))
        for stat, weights in self._columns.items():
            total += weights * np.subtract(after[stat], before[stat], dtype=np.float64)
        np.copyto(rewards, total, where=self._tabled & played.repeat(self._seats))

    def _survey(self) -> None:
        weights = self.current.repeat(self._seats, axis=0)
        columns = zip(self.kind.stats, weights.T, strict=True)
        self._columns = {stat: column.copy() for stat, column in columns if column.any()}
        self._tabled = weights.any(axis=1)
        self._pending = not np.array_equal(self.current, self._next)
        self.in_use = self._pending or bool(self._columns)
