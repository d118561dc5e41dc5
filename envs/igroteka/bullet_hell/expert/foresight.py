"""Where the player could be in the next frames without being hit.

The map is a grid of bits about the player, a cell being a step of focused movement. Each visible
bullet is painted along its present course, and the cells that can be reached spread step by step.
"""

import math

import numpy as np

from igroteka.bullet_hell import threats
from igroteka.bullet_hell.rules.lasers import seen_from_laser
from igroteka.bullet_hell.rules.movement import within_walls
from igroteka.bullet_hell.scratch import FORESIGHT, GRID, Maps, Near, Scratch
from igroteka.bullet_hell.state import Field
from igroteka.bullet_hell.tables import BOTTOM_WALL, HATCHING, LEFT_WALL, RIGHT_WALL, TOP_WALL
from igroteka.engine.primitives import count_bits
from igroteka.kit import clear, compiled, double, inlined, wide

STRIDE = 2  # frames in a step
MIDDLE = GRID // 2
NARROW, WIDE = 0, 1
MARGINS = np.array([1.2, 5.0])
BODY_MARGIN = 28.0  # more on the wide map, as bodies fire and swerve
SIGHT = 90.0
ROOMY = 60  # cells within reach that count as free movement

_ALL, _ONE = np.uint64(2**64 - 1), np.uint64(1)


@inlined
def cell_side(game: Field) -> float:
    return game.crew.focused_speed * STRIDE


@compiled
def survey(game: Field, scratch: Scratch, first: int) -> None:
    """Paint the maps. Their step 0 is `first` frames from now."""
    near, maps, bullets, per_cell = scratch.near, scratch.maps, game.bullets, 1 / cell_side(game)
    threats.gather(game, scratch, first + FORESIGHT * STRIDE, SIGHT)
    _paint_walls(game, maps, per_cell)
    for k in range(near.count):
        x, y, vx, vy = double(near.x[k]), double(near.y[k]), double(near.vx[k]), double(near.vy[k])
        ax, ay, cos, sin, berth = 0.0, 0.0, 1.0, 0.0, BODY_MARGIN
        if k < near.bullets:
            i, berth = wide(near.place[k]), 0.0
            ax, ay = double(bullets.ax[i]), double(bullets.ay[i])
            cos, sin = double(bullets.cos[i]), double(bullets.sin[i])
        for frame in range(1, first + (FORESIGHT - 1) * STRIDE + 1):
            vx, vy = (vx + ax) * cos + (vy + ay) * sin, (vy + ay) * cos - (vx + ax) * sin
            x, y = x + vx, y + vy
            step = (frame - first) // STRIDE
            if (
                frame >= first
                and (frame - first) % STRIDE == 0
                and frame > game.player.invulnerable
            ):
                at_x, at_y = (x - vx / 2) * per_cell, (y - vy / 2) * per_cell  # covers both frames
                if max(abs(at_x), abs(at_y)) > 2 * step + 16 + first:
                    continue
                for layer in range(2):
                    half = double(near.half[k]) + MARGINS[layer] + berth * layer
                    half_x, half_y = (
                        (half + abs(vx) / 2) * per_cell,
                        (half + abs(vy) / 2) * per_cell,
                    )
                    _paint(
                        maps,
                        layer,
                        step,
                        at_x - half_x,
                        at_x + half_x,
                        at_y - half_y,
                        at_y + half_y,
                    )
    for k in range(near.laser_count):
        _paint_laser(game, maps, wide(near.lasers[k]), first)


@inlined
def _paint(
    maps: Maps, layer: int, step: int, left: float, right: float, top: float, bottom: float
) -> None:
    """Mark the cells whose centres are in a box, given in cells from the player."""
    first, last = max(math.ceil(left) + MIDDLE, 0), min(math.floor(right) + MIDDLE, GRID - 1)
    if first <= last:
        bits = (_ALL >> np.uint64(GRID - 1 - last + first)) << np.uint64(first)
        for row in range(
            max(math.ceil(top) + MIDDLE, 0), min(math.floor(bottom) + MIDDLE + 1, GRID)
        ):
            maps.taken[layer, step, row + 1] |= bits


@inlined
def _paint_walls(game: Field, maps: Maps, per_cell: float) -> None:
    x, y = game.player.x, game.player.y
    clear(maps.taken)
    _paint(maps, 0, 0, -GRID, (LEFT_WALL - x) * per_cell - 0.51, -GRID, GRID)
    _paint(maps, 0, 0, (RIGHT_WALL - x) * per_cell + 0.51, GRID, -GRID, GRID)
    _paint(maps, 0, 0, -GRID, GRID, -GRID, (TOP_WALL - y) * per_cell - 0.51)
    _paint(maps, 0, 0, -GRID, GRID, (BOTTOM_WALL - y) * per_cell + 0.51, GRID)
    for layer in range(2):
        for step in range(FORESIGHT):
            for row in range(GRID + 2):
                maps.taken[layer, step, row] = maps.taken[0, 0, row]


@compiled
def _paint_laser(game: Field, maps: Maps, i: int, first: int) -> None:
    """On the wide map a laser counts from the start of its warning."""
    lasers, cell = game.lasers, cell_side(game)
    dx, dy, sweep = double(lasers.dx[i]), double(lasers.dy[i]), double(lasers.sin[i])
    ahead, aside = seen_from_laser(lasers, i, game.player.x, game.player.y)
    for step in range(FORESIGHT):
        frames = first + step * STRIDE
        if game.frame + frames > lasers.due[i] + STRIDE or frames <= game.player.invulnerable:
            continue
        start, across = double(lasers.speed[i]) * frames - ahead, aside - sweep * frames * ahead
        for layer in range(0 if game.frame + frames + STRIDE >= lasers.lit[i] else 1, 2):
            box = game.crew.half * 1.42 + MARGINS[layer] + abs(sweep * ahead)
            for row in range(-MIDDLE, MIDDLE):
                y, half = row * cell, double(lasers.half[i]) + box
                left, right = _between(dy, across - y * dx, -half, half)
                end = start + double(lasers.length[i])
                low, high = _between(dx, y * dy, start - box - double(lasers.speed[i]), end + box)
                _paint(maps, layer, step, max(left, low) / cell, min(right, high) / cell, row, row)


@inlined
def _between(slope: float, offset: float, low: float, high: float) -> tuple[float, float]:
    """The x for which `slope * x + offset` is between two bounds."""
    slope = slope if abs(slope) > 1e-4 else 1e-4
    one, other = (low - offset) / slope, (high - offset) / slope
    return min(one, other), max(one, other)


@compiled
def freedom(game: Field, maps: Maps, layer: int, x: float, y: float) -> float:
    """After a first move by (x, y): 1 for each step survived, and up to 1 more for its room."""
    cell, reached, spread = cell_side(game), maps.reached, maps.spread
    row = min(max(math.floor(y / cell + 0.5) + MIDDLE, 0), GRID - 1) + 1
    column = min(max(math.floor(x / cell + 0.5) + MIDDLE, 0), GRID - 1)
    clear(reached)
    clear(spread)
    reached[row] = _ONE << np.uint64(column)
    total = 0.0
    for step in range(1, FORESIGHT):
        taken = maps.taken[layer, step]
        top, bottom = max(row - 2 * step, 1), min(row + 2 * step, GRID) + 1
        for r in range(top, bottom):  # unfocused, a step goes two cells
            bits = reached[r]
            spread[r] = (
                bits | (bits << _ONE) | (bits >> _ONE) | reached[r - 1] | reached[r + 1]
            ) & ~taken[r]
        cells = 0
        for r in range(top, bottom):
            bits = spread[r]
            reached[r] = (
                bits | (bits << _ONE) | (bits >> _ONE) | spread[r - 1] | spread[r + 1]
            ) & ~taken[r]
            cells += count_bits(wide(reached[r]))
        if cells == 0:
            break
        total += 1 + min(cells / min(ROOMY, 6 * step * step), 1.0)
    return total


@compiled
def clearance(game: Field, near: Near, vx: float, vy: float, frames: int) -> float:
    """The narrowest gap to anything harmful while keeping a velocity; negative for a hit."""
    player, least = game.player, threats.FAR
    for frame in range(max(player.invulnerable, 1), frames + 1):
        x, y = within_walls(player.x + vx * frame, player.y + vy * frame)
        for k in range(near.count):
            dx = double(near.x[k]) + double(near.vx[k]) * frame - (x - player.x)
            dy = double(near.y[k]) + double(near.vy[k]) * frame - (y - player.y)
            gap = max(abs(dx), abs(dy)) - double(near.half[k])
            if gap < least:
                age = (
                    game.frame - wide(game.bullets.born[near.place[k]])
                    if k < near.bullets
                    else HATCHING
                )
                least = gap if age + frame > HATCHING else min(least, max(gap, 0.5))
    burnt = threats.first_burn(game, near, vx, vy, 0.5, frames) < frames
    return -1.0 if burnt and player.invulnerable < frames else least
