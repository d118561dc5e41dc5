"""A batch that is run as Python, beside the compiled one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.batch import Batch, Outputs
from igroteka.engine.kernels import Mode
from igroteka.engine.records import bytes_of

TOLERANCE = 1e-6  # of a float: the last digits of a sum or of a sine may differ
_CHANCE = "rng", "seed", "noise_key"

Difference = tuple[str, Any, Any]  # what differs, its compiled value, and its value as Python


class Twin:
    """It takes each step from the compiled games, so that last digits cannot add up."""

    def __init__(self, compiled: Batch, as_python: Batch) -> None:
        self._compiled, self._batch = compiled, as_python

    def after_reset(self, seed: int) -> Difference | None:
        outputs = self._batch.reset(seed, None, np.random.default_rng)
        return self._first(self._compiled.look(), outputs)

    def catch_up(self) -> None:
        bytes_of(self._batch.games)[:] = bytes_of(self._compiled.games)

    def in_choice(self, bot: str | None) -> Difference | None:
        choices = (batch.expert_actions(bot) for batch in (self._compiled, self._batch))
        return next(_differences("the bot's action", *choices), None)

    def after_step(self, actions: NDArray[np.int64], compiled: Outputs) -> Difference | None:
        outputs = self._batch.allocate(Mode.SAME_STEP)
        self._batch.advance(Mode.SAME_STEP, actions[:, None], outputs)
        return self._first(compiled, outputs)

    def _first(self, compiled: Outputs, own: Outputs) -> Difference | None:
        """The state comes first, as all else follows from it. Chance comes last in it."""
        games = self._compiled.games, self._batch.games
        names = sorted(games[0].dtype.names or (), key=_CHANCE.__contains__)
        pairs = {f"game.{name}": (games[0][name], games[1][name]) for name in names} | {
            "the reward": (compiled.rewards, own.rewards),
            "the observation's out": (compiled.written_observations, own.written_observations),
            "the mask's out": (compiled.masks, own.masks),
            "the stats' out": (compiled.written_stats, own.written_stats),
        }
        return next((x for name, pair in pairs.items() for x in _differences(name, *pair)), None)


def _differences(name: str, compiled: NDArray[Any], own: NDArray[Any]) -> Iterator[Difference]:
    """Each array has a row for every game or lane."""
    if compiled.dtype.names is not None:
        for field in compiled.dtype.names:
            yield from _differences(f"{name}.{field}", compiled[field], own[field])
        return
    same = compiled == own
    if compiled.dtype.kind == "f":
        same = np.isclose(compiled, own, TOLERANCE, TOLERANCE**2, equal_nan=True)
    for place in map(tuple, np.argwhere(~same).tolist()):
        yield f"{name}{[*place[1:]] or ''}", compiled[place].item(), own[place].item()
