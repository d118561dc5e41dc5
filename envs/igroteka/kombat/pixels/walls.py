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
from igroteka.kombat.pixels.canvas import EYE_HEIGHT, RISE_SLOPE, SIDE_SLOPE, Canvas
from igroteka.kombat.rules.match import GENERATED_LEVEL
from igroteka.kombat.rules.space import trace
from igroteka.kombat.state import Game, World

_POINT = 16  # bits after the point, in the inner loops
_ONE = 1 << _POINT
_HALF_DARK = 6.0  # the distance at which half of the light that can be lost is
_SIDE_DARKNESS = 2  # more on walls that face east or west, which brings out corners
_NEAREST = 0.01
_PATCH = 5  # cells a side that share a texture, in a generated arena


@compiled
def draw_walls(game: Game, world: World, canvas: Canvas) -> None:
    eye = canvas.eye
    _measure_floor(canvas)
    for column in range(canvas.width):
        slope = column_slope(canvas, column)
        x, y = canvas.ahead_x - canvas.ahead_y * slope, canvas.ahead_y + canvas.ahead_x * slope
        depth, cell, sideways = trace(game.arena, eye.x, eye.y, x, y, math.inf)
        canvas.depths[column] = depth
        along = eye.y + y * depth if sideways else eye.x + x * depth
        dark = min(darkness(depth) + _SIDE_DARKNESS * sideways, DARKNESSES - 1)
        rows = _draw_wall(canvas, column, _texture(game, world, cell), along, dark)
        _draw_flats(canvas, column, rows, x, y)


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
    for row in range(canvas.height // 2):
        depth = _rows_to_eye_height(canvas) / (row + 0.5)
        blur = _blur(FLAT_SIDE * depth * max(2 * SIDE_SLOPE / canvas.width, 0.5 / (row + 0.5)))
        canvas.floor_depths[row] = int(depth * _ONE)
        canvas.floor_starts[row] = (blur * DARKNESSES + darkness(depth)) * FLAT_SIDE**2


@inlined
def _draw_wall(canvas: Canvas, column: int, texture: int, along: float, dark: int) -> int:
    """Outwards from the horizon, up and down at once. Returns the rows drawn each way."""
    width, horizon, pixels = canvas.width, canvas.height // 2, canvas.pixels
    reach = _rows_to_eye_height(canvas) / max(canvas.depths[column], _NEAREST)
    rows = min(int(reach + 0.5), horizon)
    texels_a_row = WALL_SIDE / 2 / reach
    blur = _blur(texels_a_row)
    side = WALL_SIDE >> blur
    middle = WALL_STARTS[texture, blur] + (int(along * side) & side - 1) * side + side // 2
    step = max(int(texels_a_row * _ONE) >> blur, 1) - 1  # rounded down, to stay in the texture
    place, shade = step // 2, SHADES[dark]
    lower, end = horizon * width + column, (horizon + rows) * width
    upper = lower - width
    while lower < end:  # a counted loop would be unrolled until it ran out of registers
        pixels[lower] = shade[WALLS[middle + (place >> _POINT)]]
        pixels[upper] = shade[WALLS[middle - 1 - (place >> _POINT)]]
        place, lower, upper = place + step, lower + width, upper - width
    return rows


@inlined
def _draw_flats(canvas: Canvas, column: int, first_row: int, x: float, y: float) -> None:
    width, horizon, pixels = canvas.width, canvas.height // 2, canvas.pixels
    eye_x, eye_y = int(canvas.eye.x * _ONE * _ONE), int(canvas.eye.y * _ONE * _ONE)
    ray_x, ray_y = int(x * _ONE), int(y * _ONE)
    lower, upper = (
        (horizon + first_row) * width + column,
        (horizon - 1 - first_row) * width + column,
    )
    for row in range(first_row, horizon):
        depth = canvas.floor_depths[row]
        across = eye_x + ray_x * depth >> 2 * _POINT - FLAT_BITS & FLAT_SIDE - 1
        down = eye_y + ray_y * depth >> 2 * _POINT - FLAT_BITS & FLAT_SIDE - 1
        both = wide(FLATS[canvas.floor_starts[row] + down * FLAT_SIDE + across])
        pixels[lower], pixels[upper] = both & 0xFF, both >> 8
        lower, upper = lower + width, upper - width
