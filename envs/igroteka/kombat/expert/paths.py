"""Finding the way to the nearest goal, by breadth-first search in scratch memory."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.jit import compiled, inlined
from igroteka.engine.primitives import clear, wide
from igroteka.engine.records import Record, Shape
from igroteka.kombat.rules.space import cell_index, clear_line, is_wall
from igroteka.kombat.state import MAX_CELLS, Arena

LOOK_AHEAD = 4  # cells of a path, among which the farthest in sight is steered for


class Search(Record):
    number: int  # marks of other searches count as blank, which saves clearing them
    goals: Annotated[NDArray[np.int32], Shape(MAX_CELLS)]
    visits: Annotated[NDArray[np.int32], Shape(MAX_CELLS)]
    came_from: Annotated[NDArray[np.int16], Shape(MAX_CELLS)]
    queue: Annotated[NDArray[np.int16], Shape(MAX_CELLS)]


@inlined
def begin(search: Search) -> None:
    if search.number == 2**31 - 1:
        clear(search)
    search.number += 1


@inlined
def add_goal(search: Search, arena: Arena, x: float, y: float) -> None:
    """A place that a stun has shifted off the grid is brought back onto it."""
    column = min(max(int(x), 0), arena.width - 1)
    row = min(max(int(y), 0), arena.height - 1)
    search.goals[cell_index(arena, column, row)] = search.number


@compiled
def waypoint(search: Search, arena: Arena, x: float, y: float) -> tuple[int, float, float]:
    """The steps to the nearest goal, or -1 if none can be reached, and the point to steer for."""
    home, stride = cell_index(arena, int(x), int(y)), arena.width + 2
    cell = _flood(search, arena, home)
    if cell < 0:
        return -1, x, y
    steps = 0
    while cell != home:  # the queue is free now, and takes the path from its far end
        search.queue[steps] = cell
        cell = wide(search.came_from[cell])
        steps += 1
    search.queue[steps] = home
    for i in range(max(steps - LOOK_AHEAD, 0), steps + 1):
        row, column = divmod(wide(search.queue[i]), stride)
        if clear_line(arena, x, y, column - 0.5, row - 0.5):
            return steps, column - 0.5, row - 0.5
    return steps, x, y


@inlined
def _flood(search: Search, arena: Arena, home: int) -> int:
    stride = arena.width + 2
    search.queue[0], search.visits[home] = home, search.number
    head, tail = 0, 1
    while head < tail:
        cell = wide(search.queue[head])
        if search.goals[cell] == search.number:
            return cell
        head += 1
        for neighbour in (cell - 1, cell + 1, cell - stride, cell + stride):
            if search.visits[neighbour] != search.number and not is_wall(arena, neighbour):
                search.visits[neighbour], search.came_from[neighbour] = search.number, cell
                search.queue[tail] = neighbour
                tail += 1
    return -1
