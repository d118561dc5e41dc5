"""Finding the way to the nearest goal, by breadth-first search in scratch memory."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.chance import mix
from igroteka.kit import Record, Records, Shape, below, clear, compiled, inlined, noise, wide
from igroteka.kombat.rules.space import cell_index, clear_line, is_wall
from igroteka.kombat.state import MAX_CELLS, Arena, Game

LOOK_AHEAD = 4  # cells of a path, among which the farthest in sight is steered for
ROUTES = 8192


class Route(Record):
    question: np.uint64  # a hash of the arena, the start and the goals
    steps: int  # -1 if no goal can be reached
    cells: Annotated[NDArray[np.int16], Shape(LOOK_AHEAD)]  # the first is the farthest


class Search(Record):
    question: np.uint64
    number: int  # marks of other searches count as blank, which saves clearing them
    # Bots ask the same question step after step: keeping the answers saves a third of a step.
    routes: Annotated[Records[Route], Shape(ROUTES)]
    goals: Annotated[NDArray[np.int32], Shape(MAX_CELLS)]
    visits: Annotated[NDArray[np.int32], Shape(MAX_CELLS)]
    queue: Annotated[NDArray[np.int16], Shape(MAX_CELLS)]
    came_from: Annotated[NDArray[np.int16], Shape(MAX_CELLS)]  # by place in the queue


@inlined
def begin(search: Search, game: Game) -> None:
    if search.number == 2**31 - 1:
        clear(search)
    search.number += 1
    search.question = noise(np.uint64(0), game.level, max(game.level_index, 0))


@inlined
def add_goal(search: Search, arena: Arena, x: float, y: float) -> None:
    """A place that a stun has shifted off the grid is brought back onto it."""
    column = min(max(int(x), 0), arena.width - 1)
    row = min(max(int(y), 0), arena.height - 1)
    cell = cell_index(arena, column, row)
    search.goals[cell] = search.number
    search.question = mix(search.question, np.uint64(cell))


@compiled
def waypoint(search: Search, arena: Arena, x: float, y: float) -> tuple[int, float, float]:
    """The steps to the nearest goal, or -1 if none can be reached, and the point to steer for."""
    home = cell_index(arena, int(x), int(y))
    question = mix(search.question, np.uint64(home))
    route = search.routes[below(question, ROUTES)]
    if route.question != question:
        route.question = question
        _trace_back(search, _flood(search, arena, home), route)
    for i in range(min(route.steps, LOOK_AHEAD)):
        row, column = divmod(wide(route.cells[i]), arena.width + 2)
        if clear_line(arena, x, y, column - 0.5, row - 0.5):
            return route.steps, column - 0.5, row - 0.5
    return route.steps, x, y


@inlined
def _trace_back(search: Search, goal: int, route: Route) -> None:
    route.steps = -1 if goal < 0 else 0
    place = goal
    while place > 0:
        route.steps += 1
        place = wide(search.came_from[place])
    for step in range(route.steps, 0, -1):
        if step <= LOOK_AHEAD:
            route.cells[min(route.steps, LOOK_AHEAD) - step] = search.queue[goal]
        goal = wide(search.came_from[goal])


@inlined
def _flood(search: Search, arena: Arena, home: int) -> int:
    """The nearest goal's place in the queue, or -1."""
    stride, number = arena.width + 2, search.number
    search.queue[0], search.visits[home] = home, number
    head, tail = 0, 1
    while head < tail:
        cell = wide(search.queue[head])
        if search.goals[cell] == number:
            return head
        for neighbour in (cell - 1, cell + 1, cell - stride, cell + stride):
            # Always written and only sometimes kept: a branch here is mispredicted half the time.
            search.queue[tail], search.came_from[tail] = neighbour, head
            tail += (wide(search.visits[neighbour]) != number) & (not is_wall(arena, neighbour))
            search.visits[neighbour] = number
        head += 1
    return -1
