"""Lasers: turned boxes that warn before they hurt."""

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.patterns.rows import Emitter
from igroteka.bullet_hell.rules.movement import exposed
from igroteka.bullet_hell.rules.space import along, small_turn
from igroteka.bullet_hell.state import Field, Lasers
from igroteka.bullet_hell.tables import LASER_GRAZE_PERIOD, MAX_LASERS
from igroteka.kit import compiled, double, inlined, wide

Single = np.float32

_HALF = np.float32(0.5)


@compiled
def add_laser(
    game: Field,
    emitter: Emitter,
    x: float,
    y: float,
    heading: float,
    speed: float,
    colour: int,
    sense: int,
) -> bool:
    """False if the pool is full."""
    lasers = game.lasers
    i = lasers.count
    if i == MAX_LASERS:
        game.refused += 1
        return False
    lasers.count += 1
    lasers.x[i], lasers.y[i], lasers.speed[i], lasers.colour[i] = x, y, speed, colour
    lasers.dx[i], lasers.dy[i] = along(heading)
    lasers.cos[i], lasers.sin[i] = small_turn(sense * emitter.sweep)
    lasers.length[i], lasers.half[i] = emitter.length, emitter.width / 2
    lasers.lit[i] = game.frame + emitter.warning
    lasers.due[i] = game.frame + emitter.warning + emitter.duration
    return True


@compiled
def burn_lasers(game: Field, gaps: NDArray[np.float32]) -> None:
    """Move the lasers, and let the lit ones touch the player. `gaps` is working memory."""
    lasers = game.lasers
    _move(lasers, np.float32(game.player.x), np.float32(game.player.y), game.crew.half, gaps)
    for i in range(lasers.count - 1, -1, -1):
        lit_for = game.frame - wide(lasers.lit[i])
        if game.frame >= lasers.due[i]:
            _remove(lasers, i)
        elif lit_for >= 0 and exposed(game):
            if gaps[i] < 0:
                game.struck = True
            elif gaps[i] < game.crew.graze_reach and lit_for % LASER_GRAZE_PERIOD == 0:
                game.touches += 1


@inlined
def _move(lasers: Lasers, px: Single, py: Single, half: float, gaps: NDArray[np.float32]) -> None:
    for i in range(lasers.count):
        x, y, dx, dy = moved(lasers, i, lasers.x[i], lasers.y[i], lasers.dx[i], lasers.dy[i])
        lasers.x[i], lasers.y[i], lasers.dx[i], lasers.dy[i] = x, y, dx, dy
        gaps[i] = gap_to(lasers, i, px - x, py - y, dx, dy, np.float32(half))


@inlined
def moved(
    lasers: Lasers, i: int, x: Single, y: Single, dx: Single, dy: Single
) -> tuple[Single, Single, Single, Single]:
    """A laser's start and direction, a frame after they were these."""
    dx, dy = dx * lasers.cos[i] + dy * lasers.sin[i], dy * lasers.cos[i] - dx * lasers.sin[i]
    return x + dx * lasers.speed[i], y + dy * lasers.speed[i], dx, dy


@inlined
def nearest_point(game: Field, i: int) -> tuple[Single, Single]:
    """The way from the player to it, on a laser's middle line."""
    lasers, player = game.lasers, game.player
    ahead, _ = seen_from_laser(lasers, i, player.x, player.y)
    along = np.float32(min(max(ahead, 0.0), double(lasers.length[i])))
    x, y = np.float32(player.x) - lasers.x[i], np.float32(player.y) - lasers.y[i]
    return lasers.dx[i] * along - x, lasers.dy[i] * along - y


@inlined
def gap_to(
    lasers: Lasers, i: int, x: Single, y: Single, dx: Single, dy: Single, half: Single
) -> Single:
    """From a laser that points along (dx, dy) to a box at (x, y) from its start."""
    middle = lasers.length[i] * _HALF
    past_ends: Single = abs(x * dx + y * dy - middle) - middle
    aside: Single = abs(x * dy - y * dx) - lasers.half[i]
    box = half * (abs(dx) + abs(dy))  # along the laser's axes
    return (past_ends if past_ends > aside else aside) - box


@inlined
def _remove(lasers: Lasers, i: int) -> None:
    lasers.count -= 1
    last = lasers.count
    lasers.x[i], lasers.y[i] = lasers.x[last], lasers.y[last]
    lasers.dx[i], lasers.dy[i] = lasers.dx[last], lasers.dy[last]
    lasers.cos[i], lasers.sin[i] = lasers.cos[last], lasers.sin[last]
    lasers.length[i], lasers.half[i] = lasers.length[last], lasers.half[last]
    lasers.lit[i], lasers.due[i] = lasers.lit[last], lasers.due[last]
    lasers.speed[i], lasers.colour[i] = lasers.speed[last], lasers.colour[last]


@inlined
def seen_from_laser(lasers: Lasers, i: int, x: float, y: float) -> tuple[float, float]:
    """How far a point is along a laser from its start, and to the side that it sweeps towards."""
    dx, dy = double(lasers.dx[i]), double(lasers.dy[i])
    x, y = x - double(lasers.x[i]), y - double(lasers.y[i])
    return x * dx + y * dy, x * dy - y * dx


@compiled
def put_out_near(game: Field, x: float, y: float, reach: float) -> None:
    """Remove the lasers that pass within `reach` of a point."""
    lasers = game.lasers
    for i in range(lasers.count - 1, -1, -1):
        ahead, aside = seen_from_laser(lasers, i, x, y)
        if -reach < ahead < double(lasers.length[i]) + reach and abs(aside) < reach:
            _remove(lasers, i)
