"""The distance to the wall along one ray of the vector's fan.

This is `space.trace` in fixed point, with its divisions in a table and no branch but the last. The
fan is the largest part of a step, and this takes a third off it.
"""

import numpy as np

from igroteka.engine.angles import TURN, direction
from igroteka.kit import inlined, wide
from igroteka.kombat.rules.space import cell_index, is_wall
from igroteka.kombat.state import Arena

_POINT = 22  # bits after the point
_CELL = 1 << _POINT
_SLOWEST = 2.0**-18  # stands in for a speed of 0, and keeps products within 63 bits

_SPEEDS = np.array([direction(angle) for angle in range(TURN)])  # [angle, axis]
_GAPS = (_CELL / np.maximum(abs(_SPEEDS), _SLOWEST)).astype(np.int64)  # between two crossings
_BACKWARDS = -(_SPEEDS < 0).astype(np.int8)  # all ones, or all zeros


@inlined
def wall_distance(arena: Arena, x: float, y: float, angle: int) -> float:
    angle %= TURN
    next_x, gap_x, step_x = _along_axis(x, angle, 0, 1)
    next_y, gap_y, step_y = _along_axis(y, angle, 1, wide(arena.width) + 2)
    cell = cell_index(arena, int(x), int(y))
    while True:
        sideways = (next_x - next_y) >> 63
        cell += step_y + ((step_x - step_y) & sideways)
        if is_wall(arena, cell):
            return min(next_x, next_y) * (1 / _CELL)
        next_x += gap_x & sideways
        next_y += gap_y & ~sideways


@inlined
def _along_axis(place: float, angle: int, axis: int, stride: int) -> tuple[int, int, int]:
    """The first crossing into another cell, the gap to each next one, and the index's step."""
    gap, backwards = wide(_GAPS[angle, axis]), wide(_BACKWARDS[angle, axis])
    to_edge = (int(place * _CELL) ^ ~backwards) & (_CELL - 1)
    return to_edge * gap >> _POINT, gap, (stride ^ backwards) - backwards
