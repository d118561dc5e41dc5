"""A round in motion. The counts are the battle's own; who fires at whom is only an illustration."""

import functools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.fleet_battle.render.fought import Course
from igroteka.fleet_battle.render.layout import FLEET_COLOURS, GOLD, PANEL_TOP, SHIELD, SKY_TOP
from igroteka.fleet_battle.render.space import Formation, Place
from igroteka.kit import Frame
from igroteka.viewer.text import Colour

VOLLEY_FRAMES, LOSS_FRAMES = 7, 5
MOST_BOLTS = 40  # drawn of a side's shots in a round
_BOLT_LENGTH = 22


class _Bolt(NamedTuple):
    shooter: Place
    target: Place
    stopped: bool
    delay: int  # frames


def fire_frames(still: Frame, formation: Formation, course: Course, number: int) -> Iterator[Frame]:
    """`still` shows the units as round `number`, counted from 0, begins."""
    places, random = formation.standing(course.forces[number]), np.random.default_rng(number)
    bolts = [
        bolt
        for side, totals in enumerate(course.totals[number])
        for bolt in _bolts(random, course, places, side, totals)
    ]
    flight = VOLLEY_FRAMES - 3
    for step in range(VOLLEY_FRAMES):
        frame = still.copy()
        for bolt in bolts:
            if 0 <= step - bolt.delay < flight:
                _draw_bolt(frame, bolt, (step - bolt.delay + 1) / (flight + 1))
            elif step - bolt.delay == flight:
                _draw_hit(frame, bolt)
        yield frame


def loss_frames(still: Frame, formation: Formation, course: Course, number: int) -> Iterator[Frame]:
    """`still` shows the round's survivors."""
    before, after = (set(formation.standing(each)) for each in course.forces[number : number + 2])
    for step in range(LOSS_FRAMES):
        frame, spread = still.copy(), (step + 1) / LOSS_FRAMES
        for wreck in sorted(before - after):
            radius = wreck.size * (0.2 + 0.35 * spread)
            colour = 255 - 25 * step, 240 - 45 * step, 170 - 40 * step
            _ring(frame, wreck, radius * 1.1 * step / LOSS_FRAMES, radius, colour)
        yield frame


def _bolts(
    random: np.random.Generator, course: Course, places: list[Place], side: int, totals: Any
) -> Iterator[_Bolt]:
    """Shields stop as large a share of them as they did of the damage."""
    own = [place for place in places if place.side == side]
    armed = (course.kinds["attack"] > 0) | (course.kinds["ability_count"] > 0)
    own = [place for place in own if armed[place.kind]] or own
    foes = [place for place in places if place.side != side]
    harm = totals["absorbed"] + totals["damage"]
    for _ in range(min(totals["shots"] + totals["abilities"], MOST_BOLTS)):
        shooter, target = own[random.integers(len(own))], foes[random.integers(len(foes))]
        stopped = random.random() * harm < totals["absorbed"]
        yield _Bolt(shooter, target, stopped, int(random.integers(3)))


def _draw_bolt(frame: Frame, bolt: _Bolt, flown: float) -> None:
    start, end = bolt.shooter, bolt.target
    across, down = end.x - start.x, end.y - start.y
    shares = flown - np.arange(_BOLT_LENGTH) / math.hypot(across, down)
    x, y = (start.x + across * shares).astype(int), (start.y + down * shares).astype(int)
    frame[y, x] = frame[y + 1, x] = FLEET_COLOURS[start.side][start.fleet]


def _draw_hit(frame: Frame, bolt: _Bolt) -> None:
    if bolt.stopped:
        _ring(frame, bolt.target, bolt.target.size / 2 - 1, bolt.target.size / 2 + 1, SHIELD)
    else:
        _ring(frame, bolt.target, 0, 2 + bolt.target.size / 10, GOLD)


def _ring(frame: Frame, around: Place, inner: float, outer: float, colour: Colour) -> None:
    down, across = _ring_offsets(inner, outer)
    y, x = around.y + down, around.x + across
    in_sky = (y >= SKY_TOP) & (y < PANEL_TOP)
    frame[y[in_sky], x[in_sky]] = colour


@functools.lru_cache(maxsize=256)
def _ring_offsets(inner: float, outer: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Of its pixels from its middle. A battle draws hundreds of rings, of a few sizes."""
    reach = int(outer) + 1
    down, across = np.mgrid[-reach:reach, -reach:reach]
    away = np.hypot(across, down)
    on_ring = (inner <= away) & (away < outer)
    return down[on_ring], across[on_ring]
