"""The wall that the ray through each column of the view meets."""

import math

import numpy as np

from igroteka.engine.simd import convert, load, pick, same, store
from igroteka.kit import compiled, inlined
from igroteka.kombat.pixels.canvas import SIDE_SLOPE, Canvas
from igroteka.kombat.rays import trace_all
from igroteka.kombat.state import AT_ONCE, Arena

_GAP = 4  # columns from one ray that is always traced to the next


@inlined
def cast_rays(arena: Arena, canvas: Canvas) -> None:
    """Rays between two that meet one face of a cell meet it too, which saves most tracing."""
    columns, last, count = canvas.columns, canvas.width - 1, 0
    ahead_x, ahead_y = canvas.ahead_x, canvas.ahead_y
    for i in range(last + 1):
        slope = (2 * i - last) * (SIDE_SLOPE / (last + 1))
        columns.ray_x[i], columns.ray_y[i] = ahead_x - ahead_y * slope, ahead_y + ahead_x * slope
    for i in range(0, last + _GAP, _GAP):
        columns.waiting[count], count = min(i, last), count + 1
    _trace_waiting(arena, canvas, count)
    count = 0
    for first in range(0, last, _GAP):
        end, cell, sideways = min(first + _GAP, last), columns.cell[first], columns.sideways[first]
        one_face = (cell == columns.cell[end]) & (sideways == columns.sideways[end])
        closing = columns.ray_x if sideways else columns.ray_y  # how fast a ray nears that face
        for i in range(first + 1, end):
            columns.cell[i], columns.sideways[i] = cell, sideways
            columns.depth[i] = columns.depth[first] * closing[first] / closing[i]
            columns.waiting[count], count = i, count + (not one_face)
    _trace_waiting(arena, canvas, count)


@compiled
def _trace_waiting(arena: Arena, canvas: Canvas, count: int) -> None:
    columns, hits, eye, every = canvas.columns, canvas.hits, canvas.eye, same(True, AT_ONCE)
    store(columns.waiting, count, same(columns.waiting[max(count - 1, 0)], AT_ONCE))
    for first in range(0, count, AT_ONCE):
        chosen = load(columns.waiting, first, AT_ONCE)
        dx, dy = pick(columns.ray_x, chosen), pick(columns.ray_y, chosen)
        depths, cells, sideways = trace_all(arena, eye.x, eye.y, dx, dy, every, math.inf)
        store(hits.depth, first, depths)
        store(hits.cell, first, cells)
        store(hits.sideways, first, convert(sideways, np.int32))
    for k in range(count):
        i = columns.waiting[k]
        columns.depth[i], columns.cell[i] = hits.depth[k], hits.cell[k]
        columns.sideways[i] = hits.sideways[k]
