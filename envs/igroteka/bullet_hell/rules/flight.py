"""A frame of all bullets."""

import numpy as np

from igroteka.bullet_hell.patterns.rows import NONE
from igroteka.bullet_hell.rules.bullets import begin_leg, course, remove_bullet
from igroteka.bullet_hell.rules.emitters import cycle_of, fire
from igroteka.bullet_hell.rules.lasers import burn_lasers
from igroteka.bullet_hell.rules.movement import exposed
from igroteka.bullet_hell.rules.space import emitter_at, leg_at
from igroteka.bullet_hell.scratch import LANES, Marks
from igroteka.bullet_hell.state import NEVER, Bullets, Field, World
from igroteka.bullet_hell.tables import HATCHING, HEIGHT, WIDTH
from igroteka.engine.lanes import Lanes, bits_of, load, numbered, same, store, where
from igroteka.engine.primitives import highest_bit
from igroteka.engine.vectors import read_word
from igroteka.kit import compiled, double, inlined, wide

MARGIN = 24  # a bullet so far outside the field is gone
LONG_MARGIN = 200  # unless it is flying back, or has another leg to come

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
def _advance(game: Field, marks: Marks) -> None:
    """Move every bullet, and mark the few that need more."""
    bullets, frame, px, py = game.bullets, game.frame, game.player.x, game.player.y
    hit, graze = game.crew.half, same(np.float32(game.crew.half + game.crew.graze_reach), LANES)
    steering, tail = bullets.steering, max(bullets.count - 1, 0) // _MOVED * _MOVED
    tail_x, tail_y = load(bullets.x, tail, _MOVED), load(bullets.y, tail, _MOVED)
    for run in range((bullets.count + _MOVED - 1) // _MOVED * (_MOVED // LANES)):
        i = run * LANES
        vx, vy = load(bullets.vx, i, LANES), load(bullets.vy, i, LANES)
        if steering:
            vx, vy = _steer(bullets, i, vx, vy)
        x, y = load(bullets.x, i, LANES) + vx, load(bullets.y, i, LANES) + vy
        store(bullets.x, i, x)
        store(bullets.y, i, y)
        due, fresh = load(bullets.due, i, LANES), load(bullets.grazed, i, LANES) == 0
        reach, last = load(bullets.half, i, LANES) + where(fresh, graze, hit), due == NEVER
        gone = _has_left(x, vx, WIDTH / 2, last) | _has_left(y, vy, HEIGHT / 2, last)
        marks.gone[run], marks.due[run] = bits_of(gone), bits_of(due <= frame)
        marks.close[run] = bits_of((abs(x - px) < reach) & (abs(y - py) < reach))
    live = numbered(tail, _MOVED) < bullets.count  # the free places after them are put back
    store(bullets.x, tail, where(live, load(bullets.x, tail, _MOVED), tail_x))
    store(bullets.y, tail, where(live, load(bullets.y, tail, _MOVED), tail_y))


@inlined
def _steer(bullets: Bullets, i: int, vx: Lanes, vy: Lanes) -> tuple[Lanes, Lanes]:
    cos, sin = load(bullets.cos, i, LANES), load(bullets.sin, i, LANES)
    ax, ay = load(bullets.ax, i, LANES), load(bullets.ay, i, LANES)
    vx, vy = vx + ax, vy + ay
    vx, vy = vx * cos + vy * sin, vy * cos - vx * sin
    store(bullets.vx, i, vx)
    store(bullets.vy, i, vy)
    store(bullets.ax, i, ax * cos + ay * sin)
    store(bullets.ay, i, ay * cos - ax * sin)
    return vx, vy


@inlined
def _has_left(place: Lanes, speed: Lanes, middle: float, last_leg: Lanes) -> Lanes:
    leaving = last_leg & ((place - middle) * speed >= 0)
    farthest = where(leaving, same(np.float32(middle + MARGIN), LANES), middle + LONG_MARGIN)
    return abs(place - middle) > farthest


@inlined
def _attend(game: Field, world: World, start: int, count: int) -> None:
    """To the marked ones among so many bullets, the last first."""
    marks, run = world.scratch[0].marks, start // LANES
    gone, due = read_word(marks.gone, run), read_word(marks.due, run)
    close = read_word(marks.close, run)
    waiting = (gone | due | close) & ~(-2 << count - 1)
    while waiting:
        bit = highest_bit(waiting)
        waiting &= ~(-1 << bit)
        if close >> bit & 1:
            _touch(game, start + bit)
        if gone >> bit & 1:
            remove_bullet(game.bullets, start + bit)
        elif due >> bit & 1:
            _next_leg(game, world, start + bit)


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
