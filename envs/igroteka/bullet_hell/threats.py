"""What may soon reach the player, and when: shared by the observation and the expert."""

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.names import Role
from igroteka.bullet_hell.rules.enemies import UNFOLDING
from igroteka.bullet_hell.rules.lasers import seen_from_laser
from igroteka.bullet_hell.scratch import BLOCK, Near, Scratch
from igroteka.bullet_hell.state import Field
from igroteka.bullet_hell.tables import BODY_SIDES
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
            count += 1
    near.count = count
    for i in range(count, padded(near)):
        near.x[i], near.y[i], near.vx[i], near.vy[i], near.half[i] = FAR, FAR, 0.0, 0.0, 0.0
    _gather_lasers(game, near, frames, reach)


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


@compiled
def first_touch(near: Near, vx: np.float32, vy: np.float32, margin: np.float32) -> float:
    """Frames until a player who keeps this velocity comes within `margin` of a bullet or a body."""
    first = np.int32(FAR)
    for i in range(padded(near)):
        half = near.half[i] + margin
        enter_x, leave_x = _overlap(near.x[i], near.vx[i] - vx, half)
        enter_y, leave_y = _overlap(near.y[i], near.vy[i] - vy, half)
        enter = enter_x if enter_x > enter_y else enter_y
        enter = enter if enter > _ZERO else _ZERO
        touches = (enter < leave_x) & (enter < leave_y) & (enter < _TICKS)
        ticks = np.int32(enter * _TICKS if touches else _FAR)
        first = ticks if ticks < first else first
    return wide(first) / TICKS


@compiled
def first_burn(game: Field, near: Near, vx: float, vy: float, margin: float) -> float:
    """The same for the lasers, each from the end of its warning."""
    lasers, first = game.lasers, FAR
    for k in range(near.laser_count):
        i = wide(near.lasers[k])
        ahead, aside = seen_from_laser(lasers, i, game.player.x, game.player.y)
        dx, dy, middle = double(lasers.dx[i]), double(lasers.dy[i]), double(lasers.length[i]) / 2
        box = game.crew.half * (abs(dx) + abs(dy)) + margin
        lengthwise = vx * dx + vy * dy - double(lasers.speed[i])
        sideways = vx * dy - vy * dx - double(lasers.sin[i]) * ahead
        enter_a, leave_a = _overlap(
            np.float32(ahead - middle), np.float32(lengthwise), np.float32(middle + box)
        )
        enter_b, leave_b = _overlap(
            np.float32(aside), np.float32(sideways), np.float32(double(lasers.half[i]) + box)
        )
        enter = max(double(enter_a), double(enter_b), wide(lasers.lit[i]) - game.frame, 0.0)
        if enter < min(double(leave_a), double(leave_b), wide(lasers.due[i]) - game.frame):
            first = min(first, enter)
    return first
