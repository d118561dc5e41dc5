"""What may soon reach the player, and when: shared by the observation and the expert."""

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.names import Role
from igroteka.bullet_hell.rules.enemies import UNFOLDING, harmless_for
from igroteka.bullet_hell.rules.lasers import gap_to, moved, seen_from_laser
from igroteka.bullet_hell.rules.movement import within_walls
from igroteka.bullet_hell.scratch import BLOCK, Near, Scratch
from igroteka.bullet_hell.state import Field
from igroteka.bullet_hell.tables import BODY_SIDES, HATCHING
from igroteka.engine.primitives import highest_bit
from igroteka.engine.vectors import marked
from igroteka.kit import compiled, double, inlined, wide

LANES = 16  # the list is padded to a multiple of this, so that its loops need no scalar tail
FAR = 1e6
TICKS = 64  # parts of a frame: a minimum over whole numbers can be vectorised, over floats not

_ZERO, _ONE, _TICKS, _FAR = np.float32(0), np.float32(1), np.float32(TICKS), np.float32(FAR)


@compiled
def gather(game: Field, scratch: Scratch, frames: float, reach: float) -> None:
    """List all that, flying straight, comes within `reach` of the player's place in `frames`."""
    bullets, near, flags, player = game.bullets, scratch.near, scratch.marks, game.player
    _flag(game, flags, np.float32(frames / 2), np.float32(reach))
    px, py, own = np.float32(player.x), np.float32(player.y), np.float32(game.crew.half)
    count = 0
    for start in range(0, bullets.count, BLOCK):
        waiting = marked(flags, start) & (1 << min(bullets.count - start, BLOCK)) - 1
        while waiting:
            bit = highest_bit(waiting)
            waiting ^= 1 << bit
            i = start + bit
            near.x[count], near.y[count] = bullets.x[i] - px, bullets.y[i] - py
            near.vx[count], near.vy[count] = bullets.vx[i], bullets.vy[i]
            near.half[count], near.place[count] = bullets.half[i] + own, i
            near.harmless[count] = max(wide(bullets.born[i]) + HATCHING - game.frame, 0)
            count += 1
    near.bullets = count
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
    near.count = count
    for i in range(count, padded(near)):
        near.x[i], near.y[i], near.vx[i], near.vy[i], near.half[i] = FAR, FAR, 0.0, 0.0, 0.0
    _gather_lasers(game, near, frames, reach)


@inlined
def arm_bodies(game: Field, near: Near, focused: bool) -> None:
    """Note when each listed body begins to hurt a player with this focus."""
    for k in range(near.bullets, near.count):
        near.harmless[k] = harmless_for(game, game.enemies[near.place[k]], focused)


@inlined
def padded(near: Near) -> int:
    return (near.count + LANES - 1) // LANES * LANES


@compiled
def _flag(game: Field, flags: NDArray[np.uint8], midway: np.float32, reach: np.float32) -> None:
    bullets, px, py = game.bullets, np.float32(game.player.x), np.float32(game.player.y)
    for i in range(bullets.count):
        dx, dy, room = bullets.vx[i] * midway, bullets.vy[i] * midway, reach + bullets.half[i]
        across = abs(bullets.x[i] + dx - px) < abs(dx) + room
        flags[i] = across & (abs(bullets.y[i] + dy - py) < abs(dy) + room)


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
def _overlap(
    gap: np.float32, closing: np.float32, half: np.float32
) -> tuple[np.float32, np.float32]:
    """From when to when two things overlap on one axis. With no motion the ends are infinite."""
    rate = _ONE / closing
    middle, span = -gap * rate, abs(half * rate)
    still = closing == _ZERO
    inside = _FAR if abs(gap) < half else -_FAR
    return (-inside if still else middle - span), (inside if still else middle + span)


@inlined
def passes_within(near: Near, i: int, reach: np.float32, frames: np.float32) -> bool:
    """Whether a bullet or a body comes so near to a player who keeps still."""
    enter_x, leave_x = _overlap(near.x[i], near.vx[i], near.half[i] + reach)
    enter_y, leave_y = _overlap(near.y[i], near.vy[i], near.half[i] + reach)
    enter = enter_x if enter_x > enter_y else enter_y
    enter = enter if enter > _ZERO else _ZERO
    return bool((enter < leave_x) & (enter < leave_y) & (enter < frames))


@compiled
def first_touch(near: Near, vx: np.float32, vy: np.float32, margin: np.float32) -> float:
    """Frames until a player on `near.stretch` comes within `margin` of a bullet or a body."""
    first, stretch = np.int32(FAR), near.stretch
    x, y, since = np.float32(stretch.x), np.float32(stretch.y), np.float32(stretch.since)
    for i in range(padded(near)):
        half = near.half[i] + margin
        enter_x, leave_x = _overlap(near.x[i] - x, near.vx[i] - vx, half)
        enter_y, leave_y = _overlap(near.y[i] - y, near.vy[i] - vy, half)
        enter = enter_x if enter_x > enter_y else enter_y
        earliest = near.harmless[i] if near.harmless[i] > since else since
        enter = enter if enter > earliest else earliest
        touches = (enter < leave_x) & (enter < leave_y) & (enter < _TICKS)
        ticks = np.int32(enter * _TICKS if touches else _FAR)
        first = ticks if ticks < first else first
    return wide(first) / TICKS


@inlined
def first_hit(game: Field, near: Near, vx: float, vy: float, margin: float, frames: int) -> float:
    """The same for a move that is held: a wall turns it along itself, and a corner stops it."""
    player, stretch = game.player, near.stretch
    x, y = within_walls(player.x + vx * (frames + 1), player.y + vy * (frames + 1))
    x, y = x - player.x, y - player.y
    stop_x, stop_y = (x / vx if vx else FAR), (y / vy if vy else FAR)
    since = 0.0
    while since < frames:
        across, down = since < stop_x, since < stop_y
        until = min(stop_x if across else FAR, stop_y if down else FAR)
        stretch.x, stretch.y, stretch.since = (0.0 if across else x), (0.0 if down else y), since
        touch = first_touch(
            near, np.float32(vx * across), np.float32(vy * down), np.float32(margin)
        )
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
