"""What may soon reach the player, and when: shared by the observation and the expert."""

import numpy as np

from igroteka.bullet_hell.names import Role
from igroteka.bullet_hell.rules.enemies import UNFOLDING, harmless_for
from igroteka.bullet_hell.rules.lasers import gap_to, moved, seen_from_laser
from igroteka.bullet_hell.rules.movement import within_walls
from igroteka.bullet_hell.scratch import AT_ONCE, Near, Scratch
from igroteka.bullet_hell.state import Field
from igroteka.bullet_hell.tables import BODY_SIDES, HATCHING
from igroteka.engine.primitives import count_bits
from igroteka.engine.simd import (
    FALLING,
    RISING,
    Vector,
    bits_of,
    convert,
    greater,
    least,
    list_bits,
    load,
    numbered,
    pick,
    places_of,
    same,
    shuffled,
    store,
    where,
)
from igroteka.kit import compiled, double, inlined, wide

FAR = 1e6
TICKS = 64  # parts of a frame, to which the time of a touch is cut

# A straight part of the player's way: where its line is at frame 0, its velocity, when it begins.
Stretch = tuple[float, float, float, float, float]

_BLOCK = 32  # bullets; it sets the order of the list, which decides ties, so it is alike on any CPU


@compiled
def gather(game: Field, scratch: Scratch, frames: float, reach: float) -> None:
    """List all that, flying straight, comes within `reach` of the player's place in `frames`."""
    near, player = scratch.near, game.player
    count = near.bullets = _choose_bullets(game, near, frames / 2, reach)
    _copy_bullets(game, near)
    for place in range(game.enemy_top):
        enemy = game.enemies[place]
        x, y = enemy.x - player.x, enemy.y - player.y
        half = BODY_SIDES[enemy.role] / 2 + game.crew.half
        speed = max(abs(enemy.vx), abs(enemy.vy))
        if enemy.role != Role.NONE and max(abs(x), abs(y)) < reach + half + speed * frames:
            moving = enemy.role != Role.FAMILIAR or enemy.age > UNFOLDING
            near.x[count], near.y[count], near.half[count] = x, y, half
            near.vx[count], near.vy[count] = enemy.vx * moving, enemy.vy * moving
            near.place[count] = place
            count += 1
    _end_list(near, count)
    _gather_lasers(game, near, frames, reach)


@inlined
def arm_bodies(game: Field, near: Near, focused: bool) -> None:
    """Note when each listed body begins to hurt a player with this focus."""
    for k in range(near.bullets, near.count):
        near.harmless[k] = harmless_for(game, game.enemies[near.place[k]], focused)


@inlined
def _choose_bullets(game: Field, near: Near, midway: float, reach: float) -> int:
    """Put their places into the list, and return how many."""
    bullets, px, py, count = game.bullets, game.player.x, game.player.y, 0
    for i in range(0, bullets.count, _BLOCK):
        dx, dy = load(bullets.vx, i, _BLOCK) * midway, load(bullets.vy, i, _BLOCK) * midway
        room = reach + load(bullets.half, i, _BLOCK)
        down = abs(load(bullets.y, i, _BLOCK) + dy - py) < abs(dy) + room
        if not bits_of(down):
            continue  # most bullets are far above the player
        across = abs(load(bullets.x, i, _BLOCK) + dx - px) < abs(dx) + room
        chosen = bits_of(across & down) & ((1 << min(bullets.count - i, _BLOCK)) - 1)
        for first in range(_BLOCK - 8, -1, -8):
            count = list_bits(near.place, count, chosen >> first, i + first, FALLING)
    store(near.place, count, same(np.int32(0), AT_ONCE))
    return count


@compiled
def narrow(near: Near, frames: int, speed: float, margin: float) -> None:
    """Drop what a player of this speed cannot come within `margin` of, to shorten later loops."""
    count = bullets = 0
    for i in range(0, near.count, AT_ONCE):
        room = load(near.half, i, AT_ONCE) + (margin + 1)  # one more, for rounding
        aside = _stays_away(
            load(near.x, i, AT_ONCE), load(near.vx, i, AT_ONCE), room, frames, speed
        )
        above = _stays_away(
            load(near.y, i, AT_ONCE), load(near.vy, i, AT_ONCE), room, frames, speed
        )
        kept = bits_of(~(aside | above) & (numbered(i, AT_ONCE) < near.count))
        bullets += count_bits(kept & bits_of(numbered(i, AT_ONCE) < near.bullets))
        for first in range(0, AT_ONCE, 8):
            places = places_of(kept >> first, RISING)
            for column in (near.x, near.y, near.vx, near.vy, near.half, near.harmless):
                store(column, count, shuffled(load(column, i + first, 8), places))
            store(near.place, count, shuffled(load(near.place, i + first, 8), places))
            count += count_bits((kept >> first) & 255)
    near.bullets = bullets
    _end_list(near, count)


@inlined
def _stays_away(gap: Vector, closing: Vector, room: Vector, frames: int, speed: float) -> Vector:
    later, later_room = gap + closing * frames, room + speed * frames
    return ((gap > room) & (later > later_room)) | ((gap < -room) & (later < -later_room))


@inlined
def _end_list(near: Near, count: int) -> None:
    near.count = count
    store(near.harmless, count, same(np.float32(FAR), AT_ONCE))  # so that loops need no tail


@inlined
def _copy_bullets(game: Field, near: Near) -> None:
    bullets, px, py, own = game.bullets, game.player.x, game.player.y, game.crew.half
    for k in range(0, near.bullets, AT_ONCE):
        places = load(near.place, k, AT_ONCE)
        store(near.x, k, pick(bullets.x, places) - px)
        store(near.y, k, pick(bullets.y, places) - py)
        store(near.vx, k, pick(bullets.vx, places))
        store(near.vy, k, pick(bullets.vy, places))
        store(near.half, k, pick(bullets.half, places) + own)
        hatching = greater(pick(bullets.born, places) + (HATCHING - game.frame), 0)
        store(near.harmless, k, convert(hatching, np.float32))


@inlined
def _gather_lasers(game: Field, near: Near, frames: float, reach: float) -> None:
    lasers = game.lasers
    near.laser_count = 0
    for i in range(lasers.count):
        ahead, aside = seen_from_laser(lasers, i, game.player.x, game.player.y)
        room = 1.5 * reach + double(lasers.half[i])
        swept = (abs(double(lasers.sin[i]) * ahead) + double(lasers.speed[i])) * frames
        if abs(aside) < room + swept and -room < ahead < double(lasers.length[i]) + room + swept:
            near.lasers[near.laser_count] = i
            near.laser_count += 1


@inlined
def _overlap(gap: Vector, closing: Vector, half: Vector) -> tuple[Vector, Vector]:
    """From when to when two things overlap on one axis. With no motion the ends are infinite."""
    rate = 1 / closing
    middle, span, still = -gap * rate, abs(half * rate), closing == 0
    inside = where(abs(gap) < half, same(np.float32(FAR), AT_ONCE), -FAR)
    return where(still, -inside, middle - span), where(still, inside, middle + span)


@inlined
def passes_within(near: Near, i: int, reach: float, frames: int) -> Vector:
    """Whether the bullets and bodies from `i` on come so near to a player who keeps still."""
    half = load(near.half, i, AT_ONCE) + reach
    enter_x, leave_x = _overlap(load(near.x, i, AT_ONCE), load(near.vx, i, AT_ONCE), half)
    enter_y, leave_y = _overlap(load(near.y, i, AT_ONCE), load(near.vy, i, AT_ONCE), half)
    enter = greater(greater(enter_x, enter_y), 0)
    return (enter < leave_x) & (enter < leave_y) & (enter < frames)


@inlined
def _first_touch(near: Near, stretch: Stretch, margin: float) -> float:
    """Frames until a player on this stretch comes within `margin` of a bullet or a body."""
    (x, y, vx, vy, since), first = stretch, same(np.float32(TICKS), AT_ONCE)
    for i in range(0, near.count, AT_ONCE):
        half = load(near.half, i, AT_ONCE) + margin
        enter_x, leave_x = _overlap(
            load(near.x, i, AT_ONCE) - x, load(near.vx, i, AT_ONCE) - vx, half
        )
        enter_y, leave_y = _overlap(
            load(near.y, i, AT_ONCE) - y, load(near.vy, i, AT_ONCE) - vy, half
        )
        enter = greater(greater(enter_x, enter_y), greater(load(near.harmless, i, AT_ONCE), since))
        first = where((enter < leave_x) & (enter < leave_y) & (enter < first), enter, first)
    if not bits_of(first < TICKS):
        return FAR
    return wide(least(convert(first * TICKS, np.int32))) / TICKS


@compiled
def first_hit(game: Field, near: Near, vx: float, vy: float, margin: float, frames: int) -> float:
    """The same for a move that is held: a wall turns it along itself, and a corner stops it."""
    player = game.player
    end = player.x + vx * (frames + 1), player.y + vy * (frames + 1)
    x, y = within_walls(*end)
    if (x, y) == end:
        return _first_touch(near, (0.0, 0.0, vx, vy, 0.0), margin)
    x, y = x - player.x, y - player.y
    stop_x, stop_y = (x / vx if vx else FAR), (y / vy if vy else FAR)
    since = 0.0
    while since < frames:
        across, down = since < stop_x, since < stop_y
        until = min(stop_x if across else FAR, stop_y if down else FAR)
        stretch = (0.0 if across else x), (0.0 if down else y), vx * across, vy * down, since
        touch = _first_touch(near, stretch, margin)
        if touch < until:
            return touch
        since = until
    return FAR


@compiled
def first_burn(game: Field, near: Near, vx: float, vy: float, margin: float, frames: int) -> float:
    """The same for the lasers, each from the end of its warning, in whole frames."""
    first = FAR
    for k in range(near.laser_count):
        i = wide(near.lasers[k])
        warning = wide(game.lasers.lit[i]) - game.frame
        if warning < frames:
            first = min(first, meets_laser(game, i, vx, vy, margin, warning, frames))
    return first


@compiled
def meets_laser(
    game: Field, i: int, vx: float, vy: float, margin: float, since: int, frames: int
) -> float:
    """A laser may sweep, so it is followed frame by frame."""
    lasers, player, half = game.lasers, game.player, np.float32(game.crew.half)
    x, y, dx, dy = lasers.x[i], lasers.y[i], lasers.dx[i], lasers.dy[i]
    for frame in range(min(frames, wide(lasers.due[i]) - game.frame)):
        x, y, dx, dy = moved(lasers, i, x, y, dx, dy)
        px, py = within_walls(player.x + vx * (frame + 1), player.y + vy * (frame + 1))
        gap = gap_to(lasers, i, np.float32(px) - x, np.float32(py) - y, dx, dy, half)
        if frame >= since and double(gap) < margin:
            return float(frame)
    return FAR
