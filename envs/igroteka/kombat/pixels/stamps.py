"""Queueing sprites, and drawing them from the farthest to the nearest."""

import math

from igroteka.kit import compiled, copy_record, inlined
from igroteka.kombat.pixels.art.atlas import PICTURES, TEXELS
from igroteka.kombat.pixels.art.palette import CLEAR, SHADES
from igroteka.kombat.pixels.canvas import MAX_THINGS, PLANE, RISE_SLOPE, SIDE_SLOPE, Canvas, Stamp

IN_FRONT = -1.0  # the depth of what no wall hides

_UNSEEN = PLANE - 1
_POINT = 16  # bits after the point, in the inner loop


@compiled
def queue(
    canvas: Canvas, picture: int, shade: int, depth: float, x: float, y: float, scale: float
) -> None:
    """Of two at one depth, the later is drawn on top."""
    place = canvas.stamp_count
    if place == MAX_THINGS:
        return
    canvas.stamp_count += 1
    while place > 0 and canvas.stamps[place - 1].depth < depth:
        copy_record(canvas.stamps[place], canvas.stamps[place - 1])
        place -= 1
    stamp = canvas.stamps[place]
    stamp.picture, stamp.shade, stamp.depth = picture, shade, depth
    stamp.x, stamp.y, stamp.scale = x, y, scale


@compiled
def draw_queued(canvas: Canvas) -> None:
    for i in range(canvas.stamp_count):
        _draw(canvas, canvas.stamps[i])
    canvas.stamp_count = 0


@inlined
def _span(edge: float, texels: int, pixels_a_texel: float, limit: int) -> tuple[int, int, int, int]:
    """Along one axis: the first pixel and the end, the first one's texel and the step to the next.

    A sprite that is smaller than a pixel still gets one.
    """
    size = max(texels * pixels_a_texel, 1.0)
    edge -= (size - texels * pixels_a_texel) / 2
    first, end = max(math.ceil(edge - 0.5), 0), min(math.ceil(edge + size - 0.5), limit)
    step = ((texels << _POINT) - 1) / size  # a little short, to stay inside the sprite
    return first, end, int((first + 0.5 - edge) * step), int(step)


@inlined
def _draw(canvas: Canvas, stamp: Stamp) -> None:
    picture, shade, pixels = PICTURES[stamp.picture], SHADES[stamp.shade], canvas.pixels
    width, depth, texel = canvas.width, stamp.depth, stamp.scale / picture["detail"]
    across, down = width / (2 * SIDE_SLOPE), canvas.height / (2 * RISE_SLOPE)  # pixels to a slope
    left = (SIDE_SLOPE + stamp.x + picture["left"] * stamp.scale) * across
    top = (RISE_SLOPE - stamp.y - picture["top"] * stamp.scale) * down
    first, end, x, step_x = _span(left, picture["width"], texel * across, width)
    first_row, end_row, top_y, step_y = _span(top, picture["height"], texel * down, canvas.height)
    for column in range(first, end):
        if depth < canvas.columns.depth[column]:
            y = ((picture["start"] + (x >> _POINT) * picture["height"]) << _POINT) + top_y
            at = first_row * width + column
            while at < end_row * width:
                colour = TEXELS[y >> _POINT]
                pixels[at if colour != CLEAR else _UNSEEN] = shade[colour]  # with no branch to miss
                y, at = y + step_y, at + width
        x += step_x
