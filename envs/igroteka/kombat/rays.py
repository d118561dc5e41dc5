"""`space.trace` for many rays from one place, with the same results, and no branch for a ray."""

import numpy as np

from igroteka.engine.simd import (
    Vector,
    bits_of,
    convert,
    greater,
    lesser,
    load,
    pick,
    same,
    shuffled,
    where,
)
from igroteka.kit import inlined
from igroteka.kombat.rules.space import STILL, cell_index
from igroteka.kombat.state import AT_ONCE, Arena

Axis = tuple[
    Vector, Vector, Vector
]  # the first crossing, the gap to each next one, the index's step


@inlined
def trace_all(
    arena: Arena, x: float, y: float, dx: Vector, dy: Vector, going: Vector, limit: float
) -> tuple[Vector, Vector, Vector]:
    """Only the `going` rays are followed. One that meets no wall gets at least to the limit."""
    across, down = _along_axis(x, dx, 1), _along_axis(y, dy, arena.width + 2)
    return march(arena, cell_index(arena, int(x), int(y)), across, down, going, limit)


@inlined
def march(
    arena: Arena, start: int, across: Axis, down: Axis, going: Vector, limit: float
) -> tuple[Vector, Vector, Vector]:
    """A ray runs on past its wall, so that the next step need not wait for the map to be read."""
    (next_x, gap_x, step_x), (next_y, gap_y, step_y) = across, down
    cells = met = same(np.int32(start), AT_ONCE)
    travelled, faces, last = next_x, going, cell_index(arena, arena.width, arena.height)
    # A ray goes on while its sign is set. Flags would be packed and unpacked in every round.
    signs = where(going, same(np.int32(-1), AT_ONCE), 0)
    while bits_of(signs < 0):
        going = signs < 0
        sideways, crossing = next_x < next_y, lesser(next_x, next_y)
        cells = cells + where(sideways, step_x, step_y)
        travelled = where(going, crossing, travelled)
        met, faces = where(going, cells, met), where(going, sideways, faces)
        inside = lesser(convert(cells, np.uint32), last)
        walls = convert(_wall_words(arena, inside >> 5, last) << (~inside & 31), np.int32)
        signs = where(crossing < limit, signs, 0) & ~walls
        next_x = where(sideways, next_x + gap_x, next_x)
        next_y = where(sideways, next_y, next_y + gap_y)
    return travelled, met, faces


@inlined
def _wall_words(arena: Arena, places: Vector, last_cell: int) -> Vector:
    """A small map is shuffled in registers, which is faster than picking from memory."""
    words = shuffled(load(arena.walls, 0, AT_ONCE), places)
    if (last_cell >> 5) < AT_ONCE:
        return words
    if (last_cell >> 5) < 2 * AT_ONCE:
        return where(places < AT_ONCE, words, shuffled(load(arena.walls, AT_ONCE, AT_ONCE), places))
    return pick(arena.walls, places)


@inlined
def steps(backwards: Vector, stride: int) -> Vector:
    return where(backwards, same(np.int32(-stride), AT_ONCE), stride)


@inlined
def _along_axis(place: float, speeds: Vector, stride: int) -> Axis:
    gaps, backwards = 1 / greater(abs(speeds), STILL), speeds < 0
    to_edge = where(backwards, same(place - int(place), AT_ONCE), int(place) + 1 - place)
    return to_edge * gaps, gaps, steps(backwards, stride)
