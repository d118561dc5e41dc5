"""Walls, floor and ceiling: a ray for each column of the view."""

import numpy as np

from igroteka.engine.simd import Vector, convert, load, pick, store, where
from igroteka.kit import below, compiled, inlined, noise, wide
from igroteka.kombat.levels import TEXTURES
from igroteka.kombat.pixels.art.palette import DARKNESSES
from igroteka.kombat.pixels.art.textures import (
    BLURS,
    FLAT_BITS,
    FLAT_SIDE,
    SURFACES,
    WALL_SIDE,
    WALL_STARTS,
)
from igroteka.kombat.pixels.canvas import (
    EYE_HEIGHT,
    LARGEST_SIDE,
    RISE_SLOPE,
    SIDE_SLOPE,
    Canvas,
)
from igroteka.kombat.pixels.columns import cast_rays
from igroteka.kombat.rules.match import GENERATED_LEVEL
from igroteka.kombat.state import AT_ONCE, Game, World

_POINT = 16  # bits after the point, in the inner loops
_ONE = 1 << _POINT
_TO_TEXELS = 2 * _POINT - FLAT_BITS  # the shift, from a product of two such numbers
_SURFACES = np.pad(SURFACES, (0, 1))  # `pick` reads past the last
_HALF_DARK = 6.0  # the distance at which half of the light that can be lost is
_SIDE_DARKNESS = 2  # more on walls that face east or west, which brings out corners
_NEAREST = 0.01
_PATCH = 5  # cells a side that share a texture, in a generated arena


@compiled
def draw_walls(game: Game, world: World, canvas: Canvas) -> None:
    """In short passes, as the processor then works on several columns at once."""
    if canvas.floor_size != canvas.width * LARGEST_SIDE + canvas.height:
        _measure_floor(canvas)
    cast_rays(game.arena, canvas)
    columns = canvas.columns
    for i in range(canvas.width):
        same = i > 0 and columns.cell[i] == columns.cell[i - 1]
        columns.texture[i] = (
            columns.texture[i - 1] if same else _texture(game, world, wide(columns.cell[i]))
        )
    _measure_walls(canvas)
    for first in range(0, canvas.width, AT_ONCE):
        _draw_columns(canvas, min(first, canvas.width - AT_ONCE))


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


@compiled
def _measure_walls(canvas: Canvas) -> None:
    columns, eye_x, eye_y = canvas.columns, canvas.eye.x, canvas.eye.y
    rise, horizon = _rows_to_eye_height(canvas), canvas.height // 2
    for i in range(canvas.width):
        depth, ray_x, ray_y = columns.depth[i], columns.ray_x[i], columns.ray_y[i]
        depth, sideways = depth if depth > _NEAREST else _NEAREST, wide(columns.sideways[i])
        along = eye_y + ray_y * depth if sideways else eye_x + ray_x * depth
        texels_a_row = depth * (WALL_SIDE / 2 / rise)
        blur = _blur(texels_a_row)
        side = WALL_SIDE >> blur
        dark = min(darkness(depth) + _SIDE_DARKNESS * sideways, DARKNESSES - 1)
        strip = (dark * side + (int(along * side) & (side - 1))) * (side >> 1)
        columns.middle[i] = WALL_STARTS[columns.texture[i], blur] + strip
        columns.rows[i] = min(int(rise / depth + 0.5), horizon)
        columns.step[i] = max(int(texels_a_row * _ONE) >> blur, 1) - 1  # short, to stay inside
        columns.fixed_x[i], columns.fixed_y[i] = int(ray_x * _ONE), int(ray_y * _ONE)


@inlined
def _draw_columns(canvas: Canvas, first: int) -> None:
    """Each row below the horizon with its mirror above. Only the low 32 bits of a sum count."""
    columns, width, horizon = canvas.columns, canvas.width, canvas.height // 2
    eye_x, eye_y = int(canvas.eye.x * _ONE * _ONE), int(canvas.eye.y * _ONE * _ONE)
    ray_x, ray_y = load(columns.fixed_x, first, AT_ONCE), load(columns.fixed_y, first, AT_ONCE)
    middle, rows = load(columns.middle, first, AT_ONCE), load(columns.rows, first, AT_ONCE)
    step = load(columns.step, first, AT_ONCE)
    risen = step >> 1
    for row in range(horizon):
        depth = canvas.floor_depths[row]
        across = _unsigned_shift(ray_x * depth + eye_x, _TO_TEXELS)
        down = _unsigned_shift(ray_y * depth + eye_y, _TO_TEXELS)
        flat = (down << FLAT_BITS) + across + canvas.floor_starts[row]
        both = pick(_SURFACES, where(rows > row, middle + _unsigned_shift(risen, _POINT), flat))
        store(canvas.pixels, (horizon + row) * width + first, convert(both, np.uint8))
        store(canvas.pixels, (horizon - 1 - row) * width + first, convert(both >> 8, np.uint8))
        risen = risen + step


@inlined
def _unsigned_shift(numbers: Vector, bits: int) -> Vector:
    return convert(convert(numbers, np.uint32) >> bits, np.int32)
