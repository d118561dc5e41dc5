"""Walls, floor and ceiling: a ray for each column of the view."""

import math

import numpy as np

from igroteka.engine.chance import below, noise
from igroteka.engine.jit import compiled, inlined
from igroteka.engine.primitives import wide
from igroteka.kombat.levels import TEXTURES
from igroteka.kombat.pixels.art.palette import DARKNESSES, SHADES
from igroteka.kombat.pixels.art.textures import (
    BLURS,
    FLAT_BITS,
    FLAT_SIDE,
    FLATS,
    WALL_SIDE,
    WALL_STARTS,
    WALLS,
)
from igroteka.kombat.pixels.canvas import (
    EYE_HEIGHT,
    LARGEST_SIDE,
    RISE_SLOPE,
    SIDE_SLOPE,
    Canvas,
    Column,
)
from igroteka.kombat.rules.match import GENERATED_LEVEL
from igroteka.kombat.rules.space import trace
from igroteka.kombat.state import Game, World

_POINT = 16  # bits after the point, in the inner loops
_ONE = 1 << _POINT
_TO_TEXELS = 2 * _POINT - FLAT_BITS  # the shift, from a product of two such numbers
_HALF_DARK = 6.0  # the distance at which half of the light that can be lost is
_SIDE_DARKNESS = 2  # more on walls that face east or west, which brings out corners
_NEAREST = 0.01
_RAY_GAP = 4  # columns from one ray that is always traced to the next
_PATCH = 5  # cells a side that share a texture, in a generated arena


@compiled
def draw_walls(game: Game, world: World, canvas: Canvas) -> None:
    """In short passes, as the processor then works on several columns at once."""
    if canvas.floor_size != canvas.width * LARGEST_SIDE + canvas.height:
        _measure_floor(canvas)
    _cast_rays(game, canvas)
    for i in range(canvas.width):
        _measure_wall(canvas, canvas.columns[i], _texture(game, world, canvas.columns[i].cell))
    for i in range(canvas.width):
        _draw_wall(canvas, i)
    for i in range(canvas.width):
        _draw_flats(canvas, i)


@inlined
def _cast_rays(game: Game, canvas: Canvas) -> None:
    """Rays between two that meet one face of a cell meet it too, which saves most tracing."""
    columns, last = canvas.columns, canvas.width - 1
    for i in range(last + 1):
        slope = column_slope(canvas, i)
        columns[i].ray_x = canvas.ahead_x - canvas.ahead_y * slope
        columns[i].ray_y = canvas.ahead_y + canvas.ahead_x * slope
    for i in range(0, last + _RAY_GAP, _RAY_GAP):
        _trace(game, canvas, columns[min(i, last)])
    for first in range(0, last, _RAY_GAP):
        end = min(first + _RAY_GAP, last)
        left, right = columns[first], columns[end]
        one_face = left.cell == right.cell and left.sideways == right.sideways
        for i in range(first + 1, end):
            column = columns[i]
            if one_face:
                column.cell, column.sideways = left.cell, left.sideways
                column.depth = left.depth * _closing(left) / _closing(column)
            else:
                _trace(game, canvas, column)


@inlined
def _trace(game: Game, canvas: Canvas, column: Column) -> None:
    hit = trace(game.arena, canvas.eye.x, canvas.eye.y, column.ray_x, column.ray_y, math.inf)
    column.depth, column.cell, column.sideways = hit


@inlined
def _closing(column: Column) -> float:
    """How fast a ray nears the face that it meets."""
    return column.ray_x if column.sideways else column.ray_y


@inlined
def column_slope(canvas: Canvas, column: int) -> float:
    return (2 * column + 1 - canvas.width) * (SIDE_SLOPE / canvas.width)


@inlined
def darkness(depth: float) -> int:
    return int(DARKNESSES * depth / (depth + _HALF_DARK))


@inlined
def _rows_to_eye_height(canvas: Canvas) -> float:
    """From the horizon to the foot of a wall that is one cell away."""
    return canvas.height * (EYE_HEIGHT / RISE_SLOPE / 2)


@inlined
def _blur(texels_a_pixel: float) -> int:
    blur = 0
    for finer in range(BLURS - 1):
        blur += texels_a_pixel > 1.4 * (1 << finer)
    return blur


@inlined
def _texture(game: Game, world: World, cell: int) -> int:
    if game.level != GENERATED_LEVEL:
        return wide(world.levels[game.level].textures[cell])
    row, column = divmod(cell, game.arena.width + 2)
    return below(noise(np.uint64(game.level_index), column // _PATCH, row // _PATCH), TEXTURES)


@inlined
def _measure_floor(canvas: Canvas) -> None:
    canvas.floor_size = canvas.width * LARGEST_SIDE + canvas.height
    for row in range(canvas.height // 2):
        depth = _rows_to_eye_height(canvas) / (row + 0.5)
        blur = _blur(FLAT_SIDE * depth * max(2 * SIDE_SLOPE / canvas.width, 0.5 / (row + 0.5)))
        canvas.floor_depths[row] = int(depth * _ONE)
        canvas.floor_starts[row] = (blur * DARKNESSES + darkness(depth)) * FLAT_SIDE**2


@inlined
def _measure_wall(canvas: Canvas, column: Column, texture: int) -> None:
    eye, depth = canvas.eye, max(column.depth, _NEAREST)
    along = eye.y + column.ray_y * depth if column.sideways else eye.x + column.ray_x * depth
    texels_a_row = depth * (WALL_SIDE / 2 / _rows_to_eye_height(canvas))
    blur = _blur(texels_a_row)
    side = WALL_SIDE >> blur
    column.darkness = min(darkness(depth) + _SIDE_DARKNESS * column.sideways, DARKNESSES - 1)
    column.rows = min(int(_rows_to_eye_height(canvas) / depth + 0.5), canvas.height // 2)
    column.middle = WALL_STARTS[texture, blur] + (int(along * side) & side - 1) * side + side // 2
    column.step = max(int(texels_a_row * _ONE) >> blur, 1) - 1  # short, to stay in the texture


@inlined
def _draw_wall(canvas: Canvas, i: int) -> None:
    """Outwards from the horizon, up and down at once."""
    column, width, horizon = canvas.columns[i], canvas.width, canvas.height // 2
    pixels, shade, middle, step = canvas.pixels, SHADES[column.darkness], column.middle, column.step
    lower, end = horizon * width + i, (horizon + column.rows) * width
    upper, place = lower - width, step // 2
    while lower < end:  # a counted loop would be unrolled until it ran out of registers
        pixels[lower] = shade[WALLS[middle + (place >> _POINT)]]
        pixels[upper] = shade[WALLS[middle - 1 - (place >> _POINT)]]
        place, lower, upper = place + step, lower + width, upper - width


@inlined
def _draw_flats(canvas: Canvas, i: int) -> None:
    column, width, horizon = canvas.columns[i], canvas.width, canvas.height // 2
    eye_x, eye_y = int(canvas.eye.x * _ONE * _ONE), int(canvas.eye.y * _ONE * _ONE)
    ray_x, ray_y = int(column.ray_x * _ONE), int(column.ray_y * _ONE)
    pixels, row = canvas.pixels, column.rows
    lower, upper = (horizon + row) * width + i, (horizon - 1 - row) * width + i
    while upper >= 0:
        depth = canvas.floor_depths[row]
        across = (eye_x + ray_x * depth) >> _TO_TEXELS & (FLAT_SIDE - 1)
        down = (eye_y + ray_y * depth) >> _TO_TEXELS & (FLAT_SIDE - 1)
        both = wide(FLATS[canvas.floor_starts[row] + down * FLAT_SIDE + across])
        pixels[lower], pixels[upper] = both & 0xFF, both >> 8
        row, lower, upper = row + 1, lower + width, upper - width
