"""The part of a game's record that belongs to the engine."""

from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.compiler import inlined
from igroteka.engine.records import Record


class Status(IntEnum):
    """Where a lane is between its resets."""

    EMPTY = 0  # never reset
    PLAYING = 1
    TERMINATED = 2
    TRUNCATED = 3
    PARKED = 4  # left out of steps until its next reset
    DUE = 5  # begins an episode at the next kernel call, from a hash of its seed
    SEEDED = 6  # the same, from the seed itself


class GameState(Record):
    """Every game's state extends this. `layout.py` has the fields that the engine may add."""

    status: int
    steps: int
    rng: np.uint64
    seed: np.uint64
    noise_key: np.uint64
    over: bool  # the only field here that rules write: set it to end the game
    sticky: bool  # whether actions may repeat; reading that setting would fetch one more cache line


LEFT, RIGHT, EITHER = 0, 1, 2
SEATS = ("left", "right")


class DuelSettings(Record):
    """The settings of every game for two, which matter when one agent plays a bot."""

    opponent: int
    seat: int


class DuelState(GameState):
    """The state of a game for two."""

    seat: int  # the agent's, when there is only one

    if TYPE_CHECKING:
        actions: NDArray[np.int64]  # [seat, part]: the engine puts both players' here


class TurnState(DuelState):
    """The state of a game for two who move one at a time."""

    mover: int  # whose move it is: the rules write it


@inlined
def in_progress(game: GameState) -> bool:
    """A scene can be lost from the start: such a game is playing, but its first step ends it."""
    return game.status == Status.PLAYING and not game.over
