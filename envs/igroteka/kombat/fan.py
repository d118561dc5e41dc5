"""The distances to the walls along a fan of rays.

This is `space.trace` for all rays in step. Going on past a wall costs less than the mispredicted
branch that ends each single ray: the fan takes a third of the time.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.jit import compiled, inlined
from igroteka.engine.primitives import wide
from igroteka.engine.records import Record, Shape
from igroteka.kombat.rules.space import cell_index, first_crossing, is_wall
from igroteka.kombat.state import MAX_CELLS, Arena
from igroteka.kombat.tables import VIEW_STRIPS

RAYS = VIEW_STRIPS
_UNKNOWN = np.float32(np.inf)
_NONE = np.float32(0)

Floats = Annotated[NDArray[np.float32], Shape(RAYS)]
Cells = Annotated[NDArray[np.int32], Shape(RAYS)]


class Fan(Record):
    distance: Floats
    travelled: Floats
    next_x: Floats
    next_y: Floats
    gap_x: Floats
    gap_y: Floats
    step_x: Cells
    step_y: Cells
    cell: Cells
    blocked: Cells


@inlined
def aim_ray(fan: Fan, ray: int, arena: Arena, x: float, y: float, dx: float, dy: float) -> None:
    fan.next_x[ray], fan.gap_x[ray] = first_crossing(x, dx)
    fan.next_y[ray], fan.gap_y[ray] = first_crossing(y, dy)
    fan.step_x[ray] = -1 if dx < 0 else 1
    fan.step_y[ray] = -(arena.width + 2) if dy < 0 else arena.width + 2
    fan.cell[ray] = cell_index(arena, int(x), int(y))
    fan.distance[ray] = _UNKNOWN


@compiled
def cast(fan: Fan, arena: Arena) -> None:
    flying = RAYS
    while flying:
        for ray in range(RAYS):
            next_x, next_y = fan.next_x[ray], fan.next_y[ray]
            gap_x, gap_y, step_x, step_y = (
                fan.gap_x[ray],
                fan.gap_y[ray],
                fan.step_x[ray],
                fan.step_y[ray],
            )
            sideways = next_x < next_y
            fan.travelled[ray] = next_x if sideways else next_y
            fan.next_x[ray] = next_x + (gap_x if sideways else _NONE)
            fan.next_y[ray] = next_y + (_NONE if sideways else gap_y)
            fan.cell[ray] += step_x if sideways else step_y
        for ray in range(RAYS):
            fan.blocked[ray] = is_wall(arena, min(max(wide(fan.cell[ray]), 0), MAX_CELLS - 1))
        flying = 0
        for ray in range(RAYS):
            known, travelled = fan.distance[ray], fan.travelled[ray]
            distance = travelled if (fan.blocked[ray] != 0) & (travelled < known) else known
            fan.distance[ray] = distance
            flying += distance == _UNKNOWN
