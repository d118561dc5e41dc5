"""Walls, floor and ceiling: a ray for each column of the view."""

import math

import numpy as np

from igroteka.engine.primitives import multiply_add32
from igroteka.engine.vectors import read_word
from igroteka.kit import below, compiled, inlined, noise, wide
from igroteka.kombat.levels import TEXTURES
from igroteka.kombat.pixels.art.palette import DARKNESSES, Pixels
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
from igroteka.kombat.rules.match import GENERATED_LEVEL
from igroteka.kombat.rules.space import trace
from igroteka.kombat.state import Game, World

_POINT = 16  # bits after the point, in the inner loops
_ONE = 1 << _POINT
_TO_TEXELS = 2 * _POINT - FLAT_BITS  # the shift, from a product of two such numbers
_LOW = 2**32 - 1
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
    columns = canvas.columns
    for i in range(canvas.width):
        same = i > 0 and columns.cell[i] == columns.cell[i - 1]
        columns.texture[i] = (
            columns.texture[i - 1] if same else _texture(game, world, wide(columns.cell[i]))
        )
    _measure_walls(canvas)
    for row in range(canvas.height // 2):
        _find_texels(canvas, row)
        _draw_rows(canvas, row)


@inlined
def _cast_rays(game: Game, canvas: Canvas) -> None:
    """Rays between two that meet one face of a cell meet it too, which saves most tracing."""
    columns, last, ahead_x, ahead_y = (
        canvas.columns,
        canvas.width - 1,
        canvas.ahead_x,
        canvas.ahead_y,
    )
    for i in range(last + 1):
        slope = (2 * i - last) * (SIDE_SLOPE / (last + 1))
        columns.ray_x[i], columns.ray_y[i] = ahead_x - ahead_y * slope, ahead_y + ahead_x * slope
    for i in range(0, last + _RAY_GAP, _RAY_GAP):
        _trace(game, canvas, min(i, last))
    for first in range(0, last, _RAY_GAP):
        end, cell, sideways = (
            min(first + _RAY_GAP, last),
            columns.cell[first],
            columns.sideways[first],
        )
        one_face = cell == columns.cell[end] and sideways == columns.sideways[end]
        closing = columns.ray_x if sideways else columns.ray_y  # how fast a ray nears that face
        for i in range(first + 1, end):
            if one_face:
                columns.cell[i], columns.sideways[i] = cell, sideways
                columns.depth[i] = columns.depth[first] * closing[first] / closing[i]
            else:
                _trace(game, canvas, i)


@inlined
def _trace(game: Game, canvas: Canvas, i: int) -> None:
    columns, eye = canvas.columns, canvas.eye
    hit = trace(game.arena, eye.x, eye.y, columns.ray_x[i], columns.ray_y[i], math.inf)
    columns.depth[i], columns.cell[i], columns.sideways[i] = hit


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
def _padded(width: int) -> int:
    """Loops over so many columns need no scalar tail."""
    return (width + 15) // 16 * 16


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
        strip = (dark * side + (int(along * side) & side - 1)) * (side >> 1)
        columns.middle[i] = WALL_STARTS[columns.texture[i], blur] + strip
        columns.rows[i] = min(int(rise / depth + 0.5), horizon)
        columns.step[i] = max(int(texels_a_row * _ONE) >> blur, 1) - 1  # short, to stay inside
        columns.fixed_x[i], columns.fixed_y[i] = int(ray_x * _ONE), int(ray_y * _ONE)


@compiled
def _find_texels(canvas: Canvas, row: int) -> None:
    """For a row below the horizon. All that counts is in the low 32 bits, so lanes are narrow."""
    columns, depth, floor = canvas.columns, canvas.floor_depths[row], canvas.floor_starts[row]
    eye_x, eye_y = int(canvas.eye.x * _ONE * _ONE), int(canvas.eye.y * _ONE * _ONE)
    for i in range(_padded(canvas.width)):
        across = multiply_add32(eye_x, columns.fixed_x[i], depth) >> _TO_TEXELS
        down = multiply_add32(eye_y, columns.fixed_y[i], depth) >> _TO_TEXELS
        risen = multiply_add32(wide(columns.step[i]) >> 1, columns.step[i], row) >> _POINT
        wall, flat = wide(columns.middle[i]) + risen, floor + down * FLAT_SIDE + across
        columns.texel[i] = (wall if np.int32(row) < columns.rows[i] else flat) & _LOW


@inlined
def _draw_rows(canvas: Canvas, row: int) -> None:
    """That row and its mirror above, two columns at a time: vector gathers would be slower."""
    pixels, width, horizon = canvas.pixels, canvas.width, canvas.height // 2
    lower, upper = (horizon + row) * width, (horizon - 1 - row) * width
    for i in range(0, width - 1, 2):
        texels = read_word(canvas.columns.texel, i)
        _put(pixels, lower + i, upper + i, texels & _LOW)
        _put(pixels, lower + i + 1, upper + i + 1, texels >> 32)
    if width % 2:
        _put(pixels, lower + width - 1, upper + width - 1, wide(canvas.columns.texel[width - 1]))


@inlined
def _put(pixels: Pixels, lower: int, upper: int, texel: int) -> None:
    both = wide(SURFACES[texel])
    pixels[lower], pixels[upper] = both & 0xFF, both >> 8
