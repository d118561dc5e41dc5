"""The four teams and the eight characters: speeds, boxes, gauges, shots and bombs."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.names import Character, Flight, Stage, spelled
from igroteka.bullet_hell.tables import PERCENT
from igroteka.engine.records import dtype_of
from igroteka.kit import Record


class Team(IntEnum):
    BARRIER = 0
    MAGIC = 1
    SCARLET = 2
    GHOST = 3


class Lineup(IntEnum):
    PAIR = 0
    HUMAN = 1
    YOUKAI = 2


class Crew(Record):
    """A team, or one of its two alone."""

    team: int
    lineup: int
    unfocused: int  # the `Character` in play
    focused: int
    speed: float
    focused_speed: float
    half: float  # of the hitbox's side
    graze_reach: float  # by which a bullet's box is widened
    pickup: float  # the side of the box that collects items
    line: float  # the collection line's y
    fourth_stage: int
    gauge_low: int
    gauge_high: int
    human_mark: int  # the human bonuses apply at or below it
    youkai_mark: int  # and the youkai ones at or above


CREW_NAMES = (*spelled(Team), *spelled(Character))

_UNFOCUSED_SPEEDS = (4, 4, 5, 4, 4, 5, 5, 4)  # by `Character`
_TEAMS = {  # focused speed, hitbox, graze reach, pickup box, collection line, stage 4
    Team.BARRIER: (2.0, 4, 20, 24, 128, Stage.FOUR_B),
    Team.MAGIC: (2.2, 5, 20, 32, 160, Stage.FOUR_A),
    Team.SCARLET: (2.3, 5, 28, 24, 128, Stage.FOUR_A),
    Team.GHOST: (1.9, 5, 20, 24, 128, Stage.FOUR_B),
}


def _gauge(team: Team, lineup: Lineup) -> tuple[int, ...]:
    """Its ends and its two marks, in percent. A mark beyond an end is never reached."""
    if lineup == Lineup.YOUKAI:
        return -20, 100, -80, 80
    if team == Team.GHOST:
        return (-50, 100, -30, 80) if lineup == Lineup.PAIR else (-50, 50, -30, 30)
    return -100, 100 if lineup == Lineup.PAIR else 20, -80, 80


def _crew(team: Team, lineup: Lineup) -> tuple[Any, ...]:
    unfocused = 2 * team + (lineup == Lineup.YOUKAI)
    focused = 2 * team + (lineup != Lineup.HUMAN)
    focused_speed, side, *boxes = _TEAMS[team]
    speeds = _UNFOCUSED_SPEEDS[unfocused], focused_speed
    gauge = [percent * PERCENT for percent in _gauge(team, lineup)]
    return team, lineup, unfocused, focused, *speeds, side / 2, *boxes, *gauge


CREWS: NDArray[Any] = np.array(
    [_crew(team, Lineup.PAIR) for team in Team]
    + [_crew(team, lineup) for team in Team for lineup in (Lineup.HUMAN, Lineup.YOUKAI)],
    dtype_of(Crew),
)


class Source(IntEnum):
    BODY = 0
    COMPANION = 1


class Stream(Record):
    """A line of shots; with an offset or an angle, a mirrored pair of lines."""

    character: int
    source: int
    flight: int
    every: int
    offset: float
    angle: float  # degrees from straight ahead
    level: int  # the power level at which it starts
    damage: float  # of a shot at that level; a beam's, of each frame
    gain: float  # for each level above


_BODY, _COMPANION = Source
_STRAIGHT, _HOMING, _BEAM = Flight

STREAMS: NDArray[Any] = np.array(
    [
        (Character.REIMU, _BODY, _STRAIGHT, 4, 6, 0, 0, 3.2, 0.24),
        (Character.REIMU, _BODY, _HOMING, 12, 12, 30, 1, 2.0, 0.2),
        (Character.REIMU, _BODY, _HOMING, 12, 16, 60, 3, 1.4, 0.3),
        (Character.YUKARI, _BODY, _STRAIGHT, 4, 4, 0, 0, 3.6, 0.28),
        (Character.YUKARI, _BODY, _STRAIGHT, 4, 11, 0, 2, 0.9, 0.3),
        (Character.YUKARI, _COMPANION, _HOMING, 10, 0, 0, 0, 2.0, 0.8),
        (Character.MARISA, _BODY, _STRAIGHT, 6, 7, 0, 0, 6.0, 0.48),
        (Character.MARISA, _BODY, _STRAIGHT, 12, 16, 1, 1, 2.4, 1.2),
        (Character.ALICE, _COMPANION, _BEAM, 1, 0, 0, 0, 2.0, 0.4),
        (Character.SAKUYA, _BODY, _STRAIGHT, 6, 4, 2, 0, 3.9, 0.36),
        (Character.SAKUYA, _BODY, _STRAIGHT, 6, 8, 10, 0, 1.5, 0.2),
        (Character.SAKUYA, _BODY, _STRAIGHT, 6, 10, 20, 2, 1.5, 0.1),
        (Character.SAKUYA, _BODY, _STRAIGHT, 6, 12, 30, 4, 1.5, 0.1),
        (Character.REMILIA, _BODY, _BEAM, 1, 0, 0, 0, 1.0, 0.12),
        (Character.REMILIA, _COMPANION, _STRAIGHT, 6, 14, 0, 0, 2.1, 0.42),
        (Character.YOUMU, _BODY, _STRAIGHT, 4, 5, 0, 0, 3.6, 0.56),
        (Character.YOUMU, _COMPANION, _STRAIGHT, 5, 0, 0, 0, 3.0, 0.8),
        (Character.YUYUKO, _BODY, _STRAIGHT, 5, 0, 0, 0, 7.0, 0.8),
        (Character.YUYUKO, _BODY, _STRAIGHT, 5, 0, 8, 0, 2.0, 0.5),
        (Character.YUYUKO, _COMPANION, _STRAIGHT, 10, 0, 35, 1, 1.1, 0.1),
        (Character.YUYUKO, _COMPANION, _STRAIGHT, 10, 0, 70, 3, 1.3, 0.1),
    ],
    dtype_of(Stream),
)

SHOT_SPEED = 14.0
SHOT_HALF = 6.0

BOMB_FRAMES = np.array([200, 150, 300, 180, 250, 210, 220, 260])  # by `Character`
BOMB_DAMAGE = np.array([4.0, 5.0, 4.0, 5.5, 3.5, 4.5, 5.0, 3.0])  # a frame, to all that it touches
LAST_SPELL_FRAMES = 50  # longer
LAST_SPELL_DAMAGE = 1.5  # times
LAST_SPELL_SIZE = 1.3
