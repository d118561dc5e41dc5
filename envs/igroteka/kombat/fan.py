"""The distances to the walls along the rays of the vector's fan.

The rays run in fixed point, with their divisions in a table.
"""

import numpy as np

from igroteka.engine.angles import TURN, direction
from igroteka.engine.simd import Vector, convert, lesser, pick, same, where
from igroteka.kit import inlined
from igroteka.kombat.rays import Axis, march, steps
from igroteka.kombat.rules.space import cell_index
from igroteka.kombat.state import AT_ONCE, Arena

_POINT = 22  # bits after the point
_CELL = 1 << _POINT
_SLOWEST = 2.0**-18  # stands in for a speed of 0, and keeps the gaps finite
_NEVER = 2**30 - 1  # farther than any wall; two of it fit 32 bits

# By axis and angle: the gap between two crossings, negative for a ray that runs backwards.
# They are whole, but held as floats, which multiply faster; products below `_NEVER` are exact.
_SPEEDS = np.array([direction(angle) for angle in range(TURN)]).T.copy()
_GAPS = np.floor(_CELL / np.maximum(abs(_SPEEDS), _SLOWEST)) * np.where(_SPEEDS < 0, -1, 1)


@inlined
def wall_distances(arena: Arena, x: float, y: float, angles: Vector) -> Vector:
    """The angles are int32, and less than a turn out of range."""
    angles = where(angles < 0, angles + TURN, where(angles >= TURN, angles - TURN, angles))
    across = _along_axis(x, pick(_GAPS[0], angles), 1)
    down = _along_axis(y, pick(_GAPS[1], angles), arena.width + 2)
    start, every = cell_index(arena, int(x), int(y)), same(True, AT_ONCE)
    return convert(march(arena, start, across, down, every, _NEVER)[0], np.float64) * (1 / _CELL)


@inlined
def _along_axis(place: float, gaps: Vector, stride: int) -> Axis:
    backwards, gaps, inside = gaps < 0, abs(gaps), int(place * _CELL) & (_CELL - 1)
    first = where(backwards, same(inside / _CELL, AT_ONCE), (_CELL - 1 - inside) / _CELL) * gaps
    first, gaps = convert(lesser(first, _NEVER), np.int32), convert(lesser(gaps, _NEVER), np.int32)
    return first, gaps, steps(backwards, stride)
