"""When an emitter fires, and the volley that it makes."""

import math
from typing import Any

from igroteka.bullet_hell.names import Form
from igroteka.bullet_hell.patterns.rows import NONE, Aim, Dye, Emitter, Origin
from igroteka.bullet_hell.rules.bullets import add_bullet, begin_leg, fetch_free_places
from igroteka.bullet_hell.rules.lasers import add_laser
from igroteka.bullet_hell.rules.space import CENTRE, along, either_way, emitter_at, heading_of
from igroteka.bullet_hell.state import Enemy, Field, World
from igroteka.kit import compiled, fraction, inlined, noise, wide

RING = 360.0


@inlined
def run_emitters(game: Field, world: World, shooter: Enemy, row: int) -> None:
    """Fire those of a shooter's emitters, from `row` on, whose time has come."""
    other_form = Form.HUMAN if game.player.focused else Form.YOUKAI
    while row != NONE:
        emitter = emitter_at(game, world, row)
        since = shooter.age - emitter.start
        if since >= 0 and shooter.age < emitter.stop:
            # Its own clock runs `rate` times as fast, so a frame may hold several ticks or none.
            rate = game.settings.bullet_rate
            for age in range(int((since - 1) * rate) + 1 if since else 0, int(since * rate) + 1):
                within = age % cycle_of(emitter)
                due = within % emitter.every == 0 and within < emitter.every * emitter.burst
                if due and emitter.form != other_form:
                    lag = since - math.ceil((age - within) / rate)
                    x, y = shooter.x, shooter.y
                    fire(game, world, row, x, y, shooter.angle, shooter.sense, age, lag)
        row = emitter.following


@inlined
def cycle_of(emitter: Emitter) -> int:
    """From one burst to the next."""
    return emitter.every * emitter.burst + emitter.rest


@compiled
def fire(
    game: Field,
    world: World,
    row: int,
    x: float,
    y: float,
    outward: float,
    sense: int,
    age: int,
    lag: int,
) -> None:
    """One volley from (x, y), at the emitter's tick `age`, and `lag` frames into a burst."""
    emitter = emitter_at(game, world, row)
    cycle = cycle_of(emitter)
    fetch_free_places(game.bullets)
    step = age % cycle // emitter.every
    volley = age // cycle * emitter.burst + step
    # A burst keeps its draws, and shooters that fire together share them: so patterns keep shape.
    dice = noise(game.noise_key, emitter.dice, game.frame + cycle - lag)
    turn = emitter.angle + emitter.spin * age + emitter.angle_step * step
    turn += emitter.swing * along(RING * age / emitter.swing_frames)[0]
    turn += emitter.jitter * _thrown(dice, 0)
    for side in range(1 + emitter.mirror):
        turned = -sense if side else sense
        from_x, from_y = _muzzle(game, emitter, x, y, turned, age, dice)
        heading = turned * turn
        if emitter.aim == Aim.PLAYER:
            heading += heading_of(game.player.x - from_x, game.player.y - from_y)
        elif emitter.aim == Aim.OUTWARD:
            heading += outward
        gap_at = turned * (emitter.wall - emitter.gap) / 2 * _thrown(dice, 3)
        _spray(game, world, emitter, from_x, from_y, heading, turned, volley, step, gap_at)


@inlined
def _thrown(dice: Any, which: int) -> float:
    """From -1 to 1."""
    return float(2 * fraction(noise(dice, which, 0)) - 1)


@inlined
def _muzzle(
    game: Field, emitter: Emitter, x: float, y: float, sense: int, age: int, dice: Any
) -> tuple[float, float]:
    dx, dy = along(emitter.orbit_spin * age)
    dx, dy = emitter.x + dx * emitter.orbit, emitter.y + dy * emitter.orbit
    if not emitter.scattered:
        dx += emitter.area_x / 2 * _thrown(dice, 1)
        dy += emitter.area_y / 2 * _thrown(dice, 2)
    if emitter.origin == Origin.FIELD:
        return CENTRE + sense * (dx - CENTRE), dy
    if emitter.origin == Origin.PLAYER:
        return game.player.x + sense * dx, game.player.y + dy
    return x + sense * dx, y + dy


@compiled
def _spray(
    game: Field,
    world: World,
    emitter: Emitter,
    from_x: float,
    from_y: float,
    middle: float,
    sense: int,
    volley: int,
    step: int,
    gap_at: float,
) -> None:
    """It stops at the first bullet that finds the pool full, which bounds a frame's work."""
    radius, wall = emitter.radius + emitter.radius_step * step, emitter.wall
    ahead_x, ahead_y = along(middle)
    for layer in range(emitter.layers):
        for k in range(emitter.count):
            aside = sense * wall * ((k + 0.5) / emitter.count - 0.5) if wall else 0.0
            if abs(aside - gap_at) < emitter.gap / 2:
                continue
            offset = _offset(game, emitter, k)
            heading = middle + sense * (offset + emitter.layer_angle * layer)
            outline = _outline(emitter, offset)
            dx, dy = along(heading) if radius else (0.0, 0.0)
            x = from_x + dx * radius * outline + ahead_y * aside
            y = from_y + dy * radius * outline - ahead_x * aside
            if emitter.scattered:
                x += either_way(game, emitter.area_x / 2)
                y += either_way(game, emitter.area_y / 2)
            speed = emitter.speed + emitter.layer_speed * layer + emitter.speed_step * step
            if emitter.speed_jitter:
                speed += either_way(game, emitter.speed_jitter)
            speed *= game.settings.bullet_speed
            turn = (
                volley if emitter.dye == Dye.VOLLEY else k if emitter.dye == Dye.BULLET else layer
            )
            colour = wide(emitter.colours[turn % emitter.colour_count])
            if emitter.laser:
                if not add_laser(game, emitter, x, y, heading, speed, colour, sense):
                    return
            else:
                i = add_bullet(game, x, y, emitter.bullet, colour, sense)
                if i < 0:
                    return
                begin_leg(game, world, i, emitter.leg, heading, speed * outline)


@inlined
def _offset(game: Field, emitter: Emitter, k: int) -> float:
    """The angle of a volley's k-th bullet from its middle."""
    if emitter.scattered:
        return either_way(game, emitter.spread / 2)
    if emitter.spread == RING:
        return RING * k / emitter.count
    return emitter.spread * (k / (emitter.count - 1) - 0.5) if emitter.count > 1 else 0.0


@inlined
def _outline(emitter: Emitter, offset: float) -> float:
    """The share of the speed that makes a ring a polygon or a flower."""
    if emitter.sides:
        side = RING / emitter.sides
        return along(side / 2)[1] / along(offset % side - side / 2)[1]
    if emitter.petals:
        return 1 - emitter.petal_depth * (1 - abs(along(offset * emitter.petals / 2)[1]))
    return 1.0
