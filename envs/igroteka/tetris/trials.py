"""Whole placement games in one compiled call, each played with weights of its own.

A placement's score is a weighted sum of its nine features and of any *bends*. A bend is how far
some sum of the features passes a threshold, or 0. A seed deals the same pieces as in an env.
"""

import functools
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.chance import seed_game
from igroteka.engine.compiling import Kernel
from igroteka.engine.threads import Runner, thread_worlds
from igroteka.kit import Record, Shape, blank_array, clear, compiled, inlined, wide
from igroteka.tetris import features
from igroteka.tetris.features import FEATURES, SLOTS, UNITS, Afterstates
from igroteka.tetris.rules import placement
from igroteka.tetris.state import PlacementGame

Floats = NDArray[np.float32]


class Outcome(Record):
    lines: int
    pieces: int


class Candidates(Record):
    """Where one thread plays."""

    game: PlacementGame
    boards: Afterstates
    inputs: Annotated[Floats, Shape(FEATURES, SLOTS)]
    scores: Annotated[Floats, Shape(SLOTS)]


class Room(NamedTuple):
    height: int
    step_limit: int
    bends: Floats  # a row each: the weights of its features, then its threshold
    scratch: NDArray[Any]


class Trials:
    """Plays `count` games a call."""

    def __init__(
        self, count: int, height: int, step_limit: int, bends: NDArray[Any], threads: int = 1
    ) -> None:
        rows = np.array(bends, np.float32).reshape(-1, FEATURES + 1)
        room = Room(height, step_limit, rows, blank_array(Candidates, 1))
        self._shape = count, FEATURES + len(rows)
        self._runner = Runner(_kernel(), count, thread_worlds(room, threads))

    def play(self, weights: NDArray[Any], seeds: NDArray[Any]) -> NDArray[Any]:
        """Each game's `lines` and `pieces`. The features' weights come before the bends'."""
        if weights.shape != self._shape or seeds.shape != self._shape[:1]:
            raise ValueError(f"expected weights of shape {self._shape}, and a seed for each row")
        outcomes = blank_array(Outcome, len(seeds))
        self._runner(np.array(weights, np.float32, order="C"), seeds.astype(np.uint64), outcomes)
        return outcomes


@functools.cache
def _kernel() -> Kernel:
    def play(start: int, stop: int, room: Room, weights: Any, seeds: Any, outcomes: Any) -> int:
        for index in range(start, stop):
            _play(room, weights[index], seeds[index], outcomes[index])
        return 0

    return Kernel(play, _play)


@compiled
def _play(room: Room, weights: Floats, seed: np.uint64, outcome: Outcome) -> None:
    table: Candidates = room.scratch[0]
    game = table.game
    clear(game)
    seed_game(game, seed)
    placement.start(game, room.height)
    while not game.over and game.pieces < room.step_limit:
        features.survey(table.boards, game)
        _score(table, weights, room.bends)
        placement.play(game, _best_slot(table))
    outcome.lines, outcome.pieces = game.lines, game.pieces


@inlined
def _score(table: Candidates, weights: Floats, bends: Floats) -> None:
    """The loops over the slots become vector instructions."""
    for feature in range(FEATURES):
        for slot in range(SLOTS):
            value = np.float32(table.boards.features[feature, slot])
            table.inputs[feature, slot] = value * UNITS[feature]
    for slot in range(SLOTS):
        table.scores[slot] = _weighted_sum(table, slot, weights)
    for i in range(len(bends)):
        bend, weight = bends[i], weights[FEATURES + i]
        for slot in range(SLOTS):
            excess = _weighted_sum(table, slot, bend) - bend[FEATURES]
            table.scores[slot] += weight * (excess if excess > 0 else np.float32(0))


@inlined
def _weighted_sum(table: Candidates, slot: int, weights: Floats) -> Any:
    total = np.float32(0)
    for feature in range(FEATURES):
        total += weights[feature] * table.inputs[feature, slot]
    return total


@inlined
def _best_slot(table: Candidates) -> int:
    """Of equal placements the first wins."""
    best = wide(table.boards.used_slots[0])
    for i in range(1, table.boards.placed):
        slot = wide(table.boards.used_slots[i])
        best = slot if table.scores[slot] > table.scores[best] else best
    return best
