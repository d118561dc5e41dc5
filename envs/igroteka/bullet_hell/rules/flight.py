"""A frame of all bullets. The loops over the whole pool have no branches, to be vectorised."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.patterns.rows import NONE
from igroteka.bullet_hell.rules.bullets import begin_leg, course, remove_bullet
from igroteka.bullet_hell.rules.emitters import cycle_of, fire
from igroteka.bullet_hell.rules.lasers import burn_lasers
from igroteka.bullet_hell.rules.movement import exposed
from igroteka.bullet_hell.rules.space import emitter_at, leg_at
from igroteka.bullet_hell.scratch import BLOCK
from igroteka.bullet_hell.state import NEVER, Bullets, Field, World
from igroteka.bullet_hell.tables import HATCHING, HEIGHT, WIDTH
from igroteka.engine.primitives import highest_bit
from igroteka.engine.vectors import marked
from igroteka.kit import compiled, double, inlined, wide

MARGIN = np.float32(24)  # a bullet so far outside the field is gone
LONG_MARGIN = np.float32(200)  # unless it is flying back, or has another leg to come

_MIDDLE_X, _MIDDLE_Y = np.float32(WIDTH / 2), np.float32(HEIGHT / 2)
_GONE, _DUE, _CLOSE = 1, 2, 4


@compiled
def fly(game: Field, world: World) -> None:
    """Move bullets and lasers, and leave in `touches` and `struck` what they did to the player."""
    bullets, scratch = game.bullets, world.scratch[0]
    flags = scratch.marks
    game.peak_bullets = max(game.peak_bullets, bullets.count)
    if bullets.steering:
        _steer(bullets)
    _advance(game, flags)
    count = bullets.count
    for start in range((count - 1) // BLOCK * BLOCK, -1, -BLOCK):
        waiting = marked(flags, start) & (1 << min(count - start, BLOCK)) - 1
        while waiting:
            bit = highest_bit(waiting)
            waiting ^= 1 << bit
            _attend(game, world, start + bit, wide(flags[start + bit]))
    if game.lasers.count:
        burn_lasers(game, scratch.near.distance)


@compiled
def _steer(bullets: Bullets) -> None:
    for i in range(bullets.count):
        cos, sin, ax, ay = bullets.cos[i], bullets.sin[i], bullets.ax[i], bullets.ay[i]
        vx, vy = bullets.vx[i] + ax, bullets.vy[i] + ay
        bullets.vx[i], bullets.vy[i] = vx * cos + vy * sin, vy * cos - vx * sin
        bullets.ax[i], bullets.ay[i] = ax * cos + ay * sin, ay * cos - ax * sin


@compiled
def _advance(game: Field, flags: NDArray[np.uint8]) -> None:
    """Move every bullet, and flag the few that need more."""
    bullets, frame = game.bullets, np.int32(game.frame)
    px, py = np.float32(game.player.x), np.float32(game.player.y)
    hit = np.float32(game.crew.half)
    graze = np.float32(game.crew.half + game.crew.graze_reach)
    for i in range(bullets.count):
        x, y = bullets.x[i] + bullets.vx[i], bullets.y[i] + bullets.vy[i]
        bullets.x[i], bullets.y[i] = x, y
        last = bullets.due[i] == NEVER
        gone = _has_left(x, bullets.vx[i], _MIDDLE_X, last)
        gone |= _has_left(y, bullets.vy[i], _MIDDLE_Y, last)
        reach = bullets.half[i] + (hit if bullets.grazed[i] else graze)
        close = (abs(x - px) < reach) & (abs(y - py) < reach)
        flags[i] = gone * _GONE | (bullets.due[i] <= frame) * _DUE | close * _CLOSE


@inlined
def _has_left(place: np.float32, speed: np.float32, middle: np.float32, last_leg: Any) -> Any:
    returning = (place - middle) * speed < 0
    return abs(place - middle) > middle + (MARGIN if last_leg & ~returning else LONG_MARGIN)


@inlined
def _attend(game: Field, world: World, i: int, flag: int) -> None:
    if flag & _CLOSE:
        _touch(game, i)
    if flag & _GONE:
        remove_bullet(game.bullets, i)
    elif flag & _DUE:
        _next_leg(game, world, i)


@inlined
def _touch(game: Field, i: int) -> None:
    bullets = game.bullets
    if exposed(game) and game.frame - wide(bullets.born[i]) >= HATCHING:
        dx, dy = double(bullets.x[i]) - game.player.x, double(bullets.y[i]) - game.player.y
        if max(abs(dx), abs(dy)) < double(bullets.half[i]) + game.crew.half:
            game.struck = True
        elif not bullets.grazed[i]:
            bullets.grazed[i] = 1
            game.touches += 1


@compiled
def _next_leg(game: Field, world: World, i: int) -> None:
    bullets = game.bullets
    ended = leg_at(game, world, wide(bullets.leg[i]))
    leg = leg_at(game, world, ended.following)
    heading, speed = course(game, i, ended, leg)
    x, y, sense = double(bullets.x[i]), double(bullets.y[i]), wide(bullets.sense[i])
    age = game.frame - wide(bullets.born[i])
    if leg.vanish:
        remove_bullet(bullets, i)
    else:
        begin_leg(game, world, i, ended.following, heading, speed)
    if leg.split != NONE:
        lag = age % cycle_of(emitter_at(game, world, leg.split))
        fire(game, world, leg.split, x, y, heading, sense, age, lag)
