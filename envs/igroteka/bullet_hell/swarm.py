"""The `swarm` observation: a list of the nearest threats, with no word on which will hit."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell import threats
from igroteka.bullet_hell.rules.lasers import nearest_point
from igroteka.bullet_hell.scratch import LISTED, Near, Ranking
from igroteka.bullet_hell.state import Field, World
from igroteka.bullet_hell.tables import HEIGHT, WIDTH
from igroteka.kit import (
    Bounds,
    Members,
    Observation,
    Record,
    Records,
    Shape,
    clear,
    compiled,
    double,
    inlined,
    wide,
)

RANGE = 96.0  # pixels from the player's box to a threat's, and the unit of an offset
FASTEST = 8.0  # pixels a frame: the unit of a velocity
LARGEST = 32.0  # pixels: the unit of a side
LONGEST_WAIT = 30.0  # frames

Signed = Annotated[float, Bounds(-1, 1)]


class Threat(Record):
    x: Signed  # from the player; of a laser, to its nearest point
    y: Signed
    vx: Signed
    vy: Signed
    side: float  # of its box, or a laser's width; 0 in an empty row
    wait: float  # until it can hurt
    along_x: Signed  # a laser's direction; 0 for all else
    along_y: Signed


class Swarm(Record):
    position: Annotated[NDArray[np.float32], Shape(2), Bounds(-1, 1)]
    focused: float
    threats: Annotated[Records[Threat], Shape(LISTED), Members(nearest_first=True)]


@compiled
def write_swarm(game: Field, world: World, seat: int, out: Swarm) -> None:
    scratch, player = world.scratch[0], game.player
    near, ranking = scratch.near, scratch.ranking
    threats.gather(game, scratch, 0.0, RANGE + game.crew.half)
    threats.arm_bodies(game, near, player.focused)
    _rank(game, near, ranking)
    clear(out)
    out.position[0], out.position[1] = 2 * player.x / WIDTH - 1, 2 * player.y / HEIGHT - 1
    out.focused = player.focused
    for place in range(ranking.count):
        i = wide(ranking.members[place])
        if i < near.count:
            _write_box(game, near, i, out.threats[place])
        else:
            _write_laser(game, wide(near.lasers[i - near.count]), out.threats[place])


@inlined
def _rank(game: Field, near: Near, ranking: Ranking) -> None:
    """Lasers are numbered after the bullets and bodies."""
    ranking.count = 0
    for k in range(near.laser_count):
        i = wide(near.lasers[k])
        x, y = nearest_point(game, i)
        gap = max(abs(x), abs(y)) - game.lasers.half[i] - np.float32(game.crew.half)
        _enter(ranking, near.count + k, gap)
    for i in range(near.count):
        if near.harmless[i] < threats.FAR:
            _enter(ranking, i, max(abs(near.x[i]), abs(near.y[i])) - near.half[i])


@inlined
def _enter(ranking: Ranking, member: int, gap: np.float32) -> None:
    place = ranking.count
    if gap < (ranking.gaps[LISTED - 1] if place == LISTED else np.float32(RANGE)):
        place = min(place, LISTED - 1)
        ranking.count = place + 1
        while place > 0 and gap < ranking.gaps[place - 1]:
            ranking.gaps[place] = ranking.gaps[place - 1]
            ranking.members[place] = ranking.members[place - 1]
            place -= 1
        ranking.gaps[place], ranking.members[place] = gap, member


@inlined
def _scaled(value: float, unit: float) -> float:
    return min(max(double(value) * (1 / unit), -1.0), 1.0)


@inlined
def _write_box(game: Field, near: Near, i: int, out: Threat) -> None:
    out.x, out.y = _scaled(near.x[i], RANGE), _scaled(near.y[i], RANGE)
    out.vx, out.vy = _scaled(near.vx[i], FASTEST), _scaled(near.vy[i], FASTEST)
    out.side = _scaled(2 * (double(near.half[i]) - game.crew.half), LARGEST)
    out.wait = _scaled(near.harmless[i], LONGEST_WAIT)


@compiled
def _write_laser(game: Field, i: int, out: Threat) -> None:
    """Its velocity is that of the nearest point, which a sweep carries sideways."""
    lasers, player = game.lasers, game.player
    x, y = nearest_point(game, i)
    dx, dy, speed = double(lasers.dx[i]), double(lasers.dy[i]), double(lasers.speed[i])
    arm_x = double(x) + player.x - double(lasers.x[i])
    arm_y = double(y) + player.y - double(lasers.y[i])
    out.x, out.y = _scaled(double(x), RANGE), _scaled(double(y), RANGE)
    out.vx = _scaled(dx * speed + arm_y * double(lasers.sin[i]), FASTEST)
    out.vy = _scaled(dy * speed - arm_x * double(lasers.sin[i]), FASTEST)
    out.side = _scaled(2 * double(lasers.half[i]), LARGEST)
    out.wait = _scaled(max(wide(lasers.lit[i]) - game.frame, 0), LONGEST_WAIT)
    out.along_x, out.along_y = _scaled(dx, 1.0), _scaled(dy, 1.0)


SWARM = Observation.of_record(write_swarm, Swarm)
