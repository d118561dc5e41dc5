"""A frame of all bullets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.patterns.rows import NONE
from igroteka.bullet_hell.rules.bullets import begin_leg, course, remove_bullet
from igroteka.bullet_hell.rules.emitters import cycle_of, fire
from igroteka.bullet_hell.rules.lasers import burn_lasers
from igroteka.bullet_hell.rules.movement import exposed
from igroteka.bullet_hell.rules.space import emitter_at, leg_at
from igroteka.bullet_hell.scratch import AT_ONCE
from igroteka.bullet_hell.state import NEVER, Bullets, Field, World
from igroteka.bullet_hell.tables import BULLET_SIDES, HATCHING, HEIGHT, WIDTH
from igroteka.engine.primitives import highest_bit
from igroteka.engine.shuffles import read_word
from igroteka.engine.simd import Vector, bits_of, greater, load, numbered, same, store, where
from igroteka.kit import compiled, double, inlined, wide

MARGIN = 24  # a bullet so far outside the field is gone
LONG_MARGIN = 200  # unless it is flying back, or has another leg to come

_WIDEST = float(BULLET_SIDES.max()) / 2 + 1  # from a bullet's middle, and one more for rounding
_WORD = 64  # bits
_MOVED = 16  # places are moved up to a multiple of this, so that a record is alike on any CPU


@compiled
def fly(game: Field, world: World) -> None:
    """Move bullets and lasers, and leave in `touches` and `struck` what they did to the player."""
    scratch, count = world.scratch[0], game.bullets.count
    game.peak_bullets = max(game.peak_bullets, count)
    _advance(game, scratch.marks)
    for start in range((count - 1) // _WORD * _WORD, -1, -_WORD):
        _attend(game, world, start, min(count - start, _WORD))
    if game.lasers.count:
        burn_lasers(game, scratch.near.distance)


@compiled
def _advance(game: Field, marks: NDArray[Any]) -> None:
    """Move every bullet, and mark the few that may need more. The tests err only towards yes."""
    bullets, later, px, py = game.bullets, game.frame + 1, game.player.x, game.player.y
    reach = game.crew.half + game.crew.graze_reach + _WIDEST
    steering, tail = bullets.steering, max(bullets.count - 1, 0) // _MOVED * _MOVED
    tail_x, tail_y = load(bullets.x, tail, _MOVED), load(bullets.y, tail, _MOVED)
    for run in range((bullets.count + _MOVED - 1) // _MOVED * (_MOVED // AT_ONCE)):
        i = run * AT_ONCE
        vx, vy = load(bullets.vx, i, AT_ONCE), load(bullets.vy, i, AT_ONCE)
        if steering:
            vx, vy = _steer(bullets, i, vx, vy)
        x, y = load(bullets.x, i, AT_ONCE) + vx, load(bullets.y, i, AT_ONCE) + vy
        due = load(bullets.due, i, AT_ONCE)
        store(bullets.x, i, x)
        store(bullets.y, i, y)
        close = greater(abs(x - px), abs(y - py)) < reach
        marks[run] = bits_of(_may_have_left(x, y, due == NEVER) | (due < later) | close)
    live = numbered(tail, _MOVED) < bullets.count  # the free places after them are put back
    store(bullets.x, tail, where(live, load(bullets.x, tail, _MOVED), tail_x))
    store(bullets.y, tail, where(live, load(bullets.y, tail, _MOVED), tail_y))


@inlined
def _steer(bullets: Bullets, i: int, vx: Vector, vy: Vector) -> tuple[Vector, Vector]:
    cos, sin = load(bullets.cos, i, AT_ONCE), load(bullets.sin, i, AT_ONCE)
    ax, ay = load(bullets.ax, i, AT_ONCE), load(bullets.ay, i, AT_ONCE)
    vx, vy = vx + ax, vy + ay
    vx, vy = vx * cos + vy * sin, vy * cos - vx * sin
    store(bullets.vx, i, vx)
    store(bullets.vy, i, vy)
    store(bullets.ax, i, ax * cos + ay * sin)
    store(bullets.ay, i, ay * cos - ax * sin)
    return vx, vy


@inlined
def _may_have_left(x: Vector, y: Vector, last_leg: Vector) -> Vector:
    out = greater(abs(x - WIDTH / 2) + (HEIGHT - WIDTH) / 2, abs(y - HEIGHT / 2))
    margin = same(np.float32(HEIGHT / 2 + MARGIN), AT_ONCE)
    return out >= where(last_leg, margin, HEIGHT / 2 + LONG_MARGIN)


@inlined
def _attend(game: Field, world: World, start: int, count: int) -> None:
    """To the marked ones among so many bullets, the last first."""
    waiting = read_word(world.scratch[0].marks, start // AT_ONCE) & ~(-2 << (count - 1))
    while waiting:
        bit = highest_bit(waiting)
        waiting &= ~(-1 << bit)
        if _is_close(game, start + bit):
            _touch(game, start + bit)
        if _has_left(game.bullets, start + bit):
            remove_bullet(game.bullets, start + bit)
        elif game.bullets.due[start + bit] <= game.frame:
            _next_leg(game, world, start + bit)


@inlined
def _has_left(bullets: Bullets, i: int) -> bool:
    last_leg = bullets.due[i] == NEVER
    across = _is_beyond(bullets.x[i], bullets.vx[i], WIDTH / 2, last_leg)
    return across | _is_beyond(bullets.y[i], bullets.vy[i], HEIGHT / 2, last_leg)


@inlined
def _is_beyond(place: np.float32, speed: np.float32, middle: float, last_leg: bool) -> bool:
    way = place - np.float32(middle)
    leaving, out = last_leg & (way * speed >= 0), double(abs(way)) - middle
    return bool((out > LONG_MARGIN) | (leaving & (out > MARGIN)))


@inlined
def _is_close(game: Field, i: int) -> bool:
    """Within reach of a graze; or of a hit, once it has been grazed."""
    bullets, crew = game.bullets, game.crew
    dx, dy = bullets.x[i] - np.float32(game.player.x), bullets.y[i] - np.float32(game.player.y)
    reach = crew.half if bullets.grazed[i] else crew.half + crew.graze_reach
    return bool(max(abs(dx), abs(dy)) < bullets.half[i] + np.float32(reach))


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
