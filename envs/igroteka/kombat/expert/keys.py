"""Pressing the keys that bring a bot to face, and to reach, a direction."""

from typing import Any

from igroteka.engine.angles import DEGREE
from igroteka.kit import compiled, inlined
from igroteka.kombat.rules.movement import held_for
from igroteka.kombat.state import Player
from igroteka.kombat.tables import FORWARD, TO_LEFT, TO_RIGHT, TURN_GAIN, Control

RUNNING_ARC = 50 * DEGREE  # a bot runs while its way is no farther to the side than this


@compiled
def turn_towards(player: Player, bearing: int, frame_skip: int, keys: Any) -> int:
    """Turn if a step of that leaves a smaller error; return the error that will be left."""
    side = 1 if bearing > 0 else -1
    held, swing = player.turn_held, 0
    for _ in range(frame_skip):
        held = held_for(held, side)
        swing += held * TURN_GAIN
    if abs(bearing - swing) >= abs(bearing):
        return bearing
    keys[Control.TURN] = TO_RIGHT if side > 0 else TO_LEFT
    return bearing - swing


@inlined
def run_towards(player: Player, bearing: int, frame_skip: int, keys: Any) -> None:
    if abs(turn_towards(player, bearing, frame_skip, keys)) < RUNNING_ARC:
        keys[Control.MOVE] = FORWARD


@inlined
def sidestep(side: int, keys: Any) -> None:
    keys[Control.STRAFE] = 1
    keys[Control.TURN] = TO_RIGHT if side > 0 else TO_LEFT
