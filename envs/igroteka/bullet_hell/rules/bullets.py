"""One bullet: its birth, the legs of its flight, and its removal."""

import math
from typing import Any

import numpy as np

from igroteka.bullet_hell.patterns.rows import KEEP, NONE, Leg
from igroteka.bullet_hell.rules.space import along, heading_of, leg_at, small_turn
from igroteka.bullet_hell.state import NEVER, Bullets, Field, World
from igroteka.bullet_hell.tables import BULLET_SIDES, MAX_BULLETS, WIDTH
from igroteka.engine.primitives import clear_bytes, prefetch_byte
from igroteka.engine.records import dtype_of
from igroteka.kit import compiled, double, inlined, wide

AT_REST = 0.05  # below this speed a bullet's velocity no longer tells its heading
_FAR = 1e6  # frames
_FIELDS: Any = dtype_of(Bullets).fields
_COLUMNS = np.array([(at, kind.base.itemsize) for kind, at in _FIELDS.values() if kind.shape])


@inlined
def add_bullet(game: Field, x: float, y: float, kind: int, colour: int, sense: int) -> int:
    """Its place, or -1 if the pool is full. It needs `begin_leg` next."""
    bullets = game.bullets
    i = bullets.count
    if i == MAX_BULLETS:
        game.refused += 1
        return -1
    bullets.count, bullets.used = i + 1, max(bullets.used, i + 1)
    bullets.x[i], bullets.y[i], bullets.sense[i] = x, y, sense
    bullets.kind[i], bullets.colour[i] = kind, colour
    bullets.born[i], bullets.grazed[i] = game.frame, 0
    return i


@inlined
def begin_leg(game: Field, world: World, i: int, row: int, heading: float, speed: float) -> None:
    """Send a bullet on, given the heading and speed that it had."""
    bullets, leg = game.bullets, leg_at(game, world, row)
    x, y, sense = double(bullets.x[i]), double(bullets.y[i]), wide(bullets.sense[i])
    if leg.aim:
        heading = heading_of(game.player.x - x, game.player.y - y)
    heading += sense * leg.turn
    pace = game.settings.bullet_speed
    speed = speed if leg.speed == KEEP else leg.speed * pace
    dx, dy = along(heading)
    acceleration, bullets.due[i] = leg.acceleration * pace, NEVER
    if leg.following != NONE:
        following = leg_at(game, world, leg.following)
        frames = _to_wall(x, y, dx * speed, dy * speed) if following.bounce else following.after
        bullets.due[i] = game.frame + frames
        if leg.end_speed != KEEP:
            acceleration = (leg.end_speed * pace - speed) / frames
    bullets.leg[i], bullets.heading[i] = row, heading
    bullets.vx[i], bullets.vy[i] = dx * speed, dy * speed
    bullets.ax[i], bullets.ay[i] = dx * acceleration, dy * acceleration + leg.fall * pace
    bullets.cos[i], bullets.sin[i] = small_turn(sense * leg.curve)
    if acceleration != 0 or leg.fall != 0 or leg.curve != 0:
        bullets.steering = True
    if leg.bullet != KEEP:
        bullets.kind[i] = leg.bullet
    if leg.colour != KEEP:
        bullets.colour[i] = leg.colour
    bullets.half[i] = BULLET_SIDES[bullets.kind[i]] / 2


@inlined
def _to_wall(x: float, y: float, vx: float, vy: float) -> int:
    """Frames until a side or the top."""
    to_side = (WIDTH - x) / vx if vx > 0 else x / -vx if vx < 0 else _FAR
    to_top = y / -vy if vy < 0 else _FAR
    return math.ceil(max(min(to_side, to_top, _FAR), 1.0))


@inlined
def course(game: Field, i: int, ended: Leg, following: Leg) -> tuple[float, float]:
    """A bullet's heading and speed as it passes from one leg to the next."""
    bullets = game.bullets
    vx, vy = double(bullets.vx[i]), double(bullets.vy[i])
    speed = math.sqrt(vx * vx + vy * vy)
    if speed < AT_REST * game.settings.bullet_speed:
        turned = wide(bullets.sense[i]) * ended.curve * following.after
        return double(bullets.heading[i]) + turned, 0.0
    if following.bounce:
        x, y = double(bullets.x[i]) + vx, double(bullets.y[i]) + vy
        vx = abs(vx) if x <= 0 else -abs(vx) if x >= WIDTH else vx
        vy = abs(vy) if y <= 0 else vy
    return heading_of(vx, vy), speed


@compiled
def remove_bullet(bullets: Bullets, i: int) -> None:
    """The last one takes its place."""
    bullets.count -= 1
    last = bullets.count
    bullets.x[i], bullets.y[i] = bullets.x[last], bullets.y[last]
    bullets.vx[i], bullets.vy[i] = bullets.vx[last], bullets.vy[last]
    bullets.ax[i], bullets.ay[i] = bullets.ax[last], bullets.ay[last]
    bullets.cos[i], bullets.sin[i] = bullets.cos[last], bullets.sin[last]
    bullets.half[i], bullets.heading[i] = bullets.half[last], bullets.heading[last]
    bullets.due[i], bullets.born[i] = bullets.due[last], bullets.born[last]
    bullets.leg[i], bullets.sense[i] = bullets.leg[last], bullets.sense[last]
    bullets.kind[i], bullets.colour[i] = bullets.kind[last], bullets.colour[last]
    bullets.grazed[i] = bullets.grazed[last]


@inlined
def fetch_free_places(bullets: Bullets) -> None:
    """Have those that a volley will take on their way to the cache."""
    for place in (bullets.count + 2, bullets.count + 18):
        for i in range(len(_COLUMNS)):
            prefetch_byte(bullets, _COLUMNS[i, 0] + _COLUMNS[i, 1] * place)


@compiled
def wipe_bullets(bullets: Bullets) -> None:
    """The pool is most of a game. Clearing all of it would push other games out of the cache."""
    for i in range(len(_COLUMNS)):
        clear_bytes(bullets, _COLUMNS[i, 0], _COLUMNS[i, 1] * bullets.used)
    bullets.count, bullets.used, bullets.steering = 0, 0, False


@inlined
def clear_field(game: Field) -> None:
    game.bullets.count, game.bullets.steering, game.lasers.count = 0, False, 0
