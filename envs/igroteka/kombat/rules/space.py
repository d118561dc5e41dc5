"""Walls, rays and lines of sight."""

import math

from igroteka.engine.primitives import either
from igroteka.engine.simd import if_less
from igroteka.kit import compiled, inlined, wide
from igroteka.kombat.state import Arena
from igroteka.kombat.tables import RADIUS

STILL = 1e-30  # stands in for a speed of 0


@inlined
def cell_index(arena: Arena, column: int, row: int) -> int:
    """Columns and rows from -1, which is the ring of wall outside the grid."""
    return (row + 1) * (arena.width + 2) + column + 1


@inlined
def is_wall(arena: Arena, cell: int) -> bool:
    return ((wide(arena.walls[cell >> 5]) >> (cell & 31)) & 1) == 1


@inlined
def wall_at(arena: Arena, column: int, row: int) -> bool:
    return is_wall(arena, cell_index(arena, column, row))


@inlined
def build_wall(arena: Arena, column: int, row: int) -> None:
    cell = cell_index(arena, column, row)
    arena.walls[cell >> 5] = wide(arena.walls[cell >> 5]) | (1 << (cell & 31))


@inlined
def first_crossing(place: float, speed: float) -> tuple[float, float]:
    """Along one axis: when a ray first crosses into another cell, and how often after that."""
    gap = 1 / max(abs(speed), STILL)
    return if_less(speed, 0.0, place - int(place), int(place) + 1 - place) * gap, gap


@inlined
def trace(
    arena: Arena, x: float, y: float, dx: float, dy: float, limit: float
) -> tuple[float, int, bool]:
    """Follow a ray from a floor cell to a wall, for at most `limit` times (dx, dy).

    Returns that multiple, the cell reached, and whether it was entered across a column's edge.
    """
    cell = cell_index(arena, int(x), int(y))
    next_x, gap_x = first_crossing(x, dx)
    next_y, gap_y = first_crossing(y, dy)
    step_x = -1 if dx < 0 else 1
    step_y = -(arena.width + 2) if dy < 0 else arena.width + 2
    while True:
        sideways = next_x < next_y
        travelled = min(next_x, next_y)
        if travelled >= limit:
            return limit, cell, sideways
        cell += either(sideways, step_x, step_y)
        if is_wall(arena, cell):
            return travelled, cell, sideways
        next_x, next_y = (
            if_less(next_x, next_y, next_x + gap_x, next_x),
            if_less(next_x, next_y, next_y, next_y + gap_y),
        )


@compiled
def free_run(arena: Arena, x: float, y: float, dx: float, dy: float, limit: float) -> float:
    """How far a ray gets."""
    return trace(arena, x, y, dx, dy, limit)[0]


@inlined
def clear_line(arena: Arena, x: float, y: float, to_x: float, to_y: float) -> bool:
    return free_run(arena, x, y, to_x - x, to_y - y, 1.0) >= 1.0


@inlined
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@compiled
def keep_off_walls(arena: Arena, x: float, y: float) -> tuple[float, float]:
    """The nearest place where a body fits: so it slides along walls and around corners."""
    column, row = int(x), int(y)
    side_x, side_y = either(x - column < 0.5, -1, 1), either(y - row < 0.5, -1, 1)
    edge_x, edge_y = column + (side_x > 0), row + (side_y > 0)
    gap_x, gap_y = abs(edge_x - x), abs(edge_y - y)
    beside, ahead = wall_at(arena, column + side_x, row), wall_at(arena, column, row + side_y)
    gap_x = either(beside, max(gap_x, RADIUS), gap_x)
    gap_y = either(ahead, max(gap_y, RADIUS), gap_y)
    cornered = wall_at(arena, column + side_x, row + side_y) & (max(gap_x, gap_y) < RADIUS)
    if cornered:
        gap = length(gap_x, gap_y)
        if gap == 0:
            gap_x = gap_y = RADIUS
        elif gap < RADIUS:
            gap_x, gap_y = gap_x * RADIUS / gap, gap_y * RADIUS / gap
    return edge_x - side_x * gap_x, edge_y - side_y * gap_y
