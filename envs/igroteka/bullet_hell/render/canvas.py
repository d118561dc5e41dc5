"""Pictures of packed pixels, and the compiled loops that lay one on another.

A pixel is 0xAABBGGRR with its colour premultiplied, so light with no alpha adds to what is below.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.compiling import cached_njit
from igroteka.kit import Frame, inlined
from igroteka.viewer.text import Colour

Picture = NDArray[np.uint32]

DETAIL = 2  # a sketch's pixels to one of the screen's
_OPAQUE = 256
_PAIR = 0x00FF00FF  # two channels, with room to multiply both at once
_CARRIES = 0x01000100
_ONE = 1 << 24  # in fixed point
_NEXT = np.uint64(1)  # an unsigned index is not checked for counting from the end
_STRIDE = 8  # pixels that one instruction blends; the rest of a row go one by one


# numba widens every sum to 64 bits; narrowing them again doubles the pixels in an instruction.
_narrow: Any = np.uint32


@inlined
def _faded(pixel: Any, opacity: Any) -> Any:
    even = (_narrow((pixel & _PAIR) * opacity) >> 8) & _PAIR
    odd = _narrow(((pixel >> 8) & _PAIR) * opacity) & (_PAIR << 8)
    return _narrow(even | odd)


@inlined
def _saturated(pair: Any) -> Any:
    carries = pair & _CARRIES
    return (pair | (carries - (carries >> 8))) & _PAIR


@inlined
def _over(pixel: Any, below: Any) -> Any:
    below = _faded(below, _OPAQUE - (pixel >> 24))
    even = _saturated((pixel & _PAIR) + (below & _PAIR))
    odd = _saturated(((pixel >> 8) & _PAIR) + ((below >> 8) & _PAIR))
    return _narrow(even | (odd << 8))


@inlined
def _mixed(first: Any, second: Any, share: Any) -> Any:
    return _narrow(_faded(first, _OPAQUE - share) + _faded(second, share))


@inlined
def _span(start: float, slope: float, limit: float) -> tuple[float, float]:
    """The values of t at which `start + slope * t` is between 0 and `limit`."""
    if abs(slope) < 1e-9:
        return (-1e9, 1e9) if 0 <= start <= limit else (1e9, -1e9)
    first, second = -start / slope, (limit - start) / slope
    return min(first, second), max(first, second)


@cached_njit
def _blit(canvas: Picture, sprite: Picture, left: int, top: int, opacity: int) -> None:
    first, last = max(0, -left), min(sprite.shape[1], canvas.shape[1] - left)
    if first >= last:
        return
    for row in range(max(0, -top), min(sprite.shape[0], canvas.shape[0] - top)):
        source, target = sprite[row, first:last], canvas[top + row, left + first : left + last]
        for i in range(last - first):
            target[i] = _over(_faded(source[i], opacity), target[i])


@cached_njit
def _warp(
    canvas: Picture,
    sprite: Picture,
    x: float,
    y: float,
    angle: float,
    wide: float,
    tall: float,
    opacity: int,
) -> None:
    height, width = sprite.shape
    cos, sin = math.cos(angle), math.sin(angle)
    reach = (abs(sin * wide) * width + abs(cos * tall) * height) / 2
    du, dv = cos / wide, -sin / tall
    flat, rows = sprite.ravel(), np.empty((6, canvas.shape[1]), np.uint32)
    a, b, c, d, across, down = rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]
    for row in range(max(0, int(y - reach)), min(canvas.shape[0], int(y + reach) + 1)):
        dx, dy = 0.5 - x, row + 0.5 - y
        u0 = (dx * cos + dy * sin) / wide + (width - 1) / 2
        v0 = (dy * cos - dx * sin) / tall + (height - 1) / 2
        u_first, u_last = _span(u0, du, width - 1.001)
        v_first, v_last = _span(v0, dv, height - 1.001)
        first = math.ceil(max(u_first, v_first, 0.0))
        last = math.floor(min(u_last, v_last, canvas.shape[1] - 1.0))
        if first > last:
            continue
        # Fetching first and blending afterwards lets the blending take many pixels at once.
        target = canvas[row, first : last + 1]
        u, v = int((u0 + du * first) * _ONE), int((v0 + dv * first) * _ONE)
        for i in range(len(target)):
            at = np.uint64(max(v, 0) // _ONE * width + max(u, 0) // _ONE)
            below = at + np.uint64(width)
            a[i], b[i], c[i], d[i] = flat[at], flat[at + _NEXT], flat[below], flat[below + _NEXT]
            across[i], down[i] = (max(u, 0) >> 16) & 255, (max(v, 0) >> 16) & 255
            u, v = u + int(du * _ONE), v + int(dv * _ONE)
        for i in range(len(target)):
            upper, lower = _mixed(a[i], b[i], across[i]), _mixed(c[i], d[i], across[i])
            target[i] = _over(_faded(_mixed(upper, lower, down[i]), opacity), target[i])


@cached_njit
def _unpack(canvas: Picture, frame: Frame) -> None:
    for row in range(canvas.shape[0]):
        for column in range(canvas.shape[1]):
            for channel in range(3):
                frame[row, column, channel] = (canvas[row, column] >> (8 * channel)) & 255


def _level(opacity: float) -> int:
    return int(_OPAQUE * min(max(opacity, 0), 1))


def paste(canvas: Picture, sprite: Picture, left: int, top: int, opacity: float = 1) -> None:
    """Lay a sprite pixel for pixel, which is faster than `stamp`."""
    _blit(canvas, sprite, left, top, _OPAQUE if opacity == 1 else _level(opacity))


def paste_centred(canvas: Picture, sprite: Picture, x: float, y: float, opacity: float = 1) -> None:
    height, width = sprite.shape
    paste(canvas, sprite, round(x - width / 2), round(y - height / 2), opacity)


def stamp(
    canvas: Picture,
    sketch: Picture,
    x: float,
    y: float,
    angle: float = 0,
    scale: float = 1,
    opacity: float = 1,
    tall: float | None = None,
) -> None:
    """Lay a sketch by its centre, turned clockwise in radians. `tall` scales its height apart."""
    wide, tall = scale / DETAIL, (scale if tall is None else tall) / DETAIL
    if min(abs(wide), abs(tall)) > 1e-3:
        place = float(x), float(y), float(angle), float(wide), float(tall)
        _warp(canvas, sketch, *place, _level(opacity))


def sprite_of(sketch: Picture, angle: float = 0, scale: float = 1) -> Picture:
    """A sketch at the screen's size, to `paste` many times."""
    height, width = (2 * math.ceil(side * scale / DETAIL / 2) for side in sketch.shape)
    sprite = np.zeros((height, width), np.uint32)
    stamp(sprite, sketch, width / 2, height / 2, angle, scale)
    return _trimmed(sprite)


def _trimmed(sprite: Picture) -> Picture:
    """About the same centre, with no empty margins but those that fill its rows' last stride."""
    height, width = sprite.shape
    rows, columns = (lit | np.flip(lit) for lit in (sprite.any(1), sprite.any(0)))
    top, left = int(rows.argmax()), int(columns.argmax())
    margin = (2 * left - width) % _STRIDE // 2
    trimmed = np.zeros((height - 2 * top, width - 2 * left + 2 * margin), np.uint32)
    trimmed[:, margin : margin + width - 2 * left] = sprite[top : height - top, left : width - left]
    return trimmed


def box(
    canvas: Picture, left: int, top: int, width: int, height: int, colour: Colour, alpha: float = 1
) -> None:
    if width > 0 and height > 0:
        red, green, blue = colour
        pixel = (255 << 24) | (blue << 16) | (green << 8) | red
        paste(canvas, np.full((height, width), pixel, np.uint32), left, top, alpha)


def packed(channels: NDArray[np.floating]) -> Picture:
    """A picture of premultiplied red, green, blue and alpha planes, each from 0 to 255."""
    red, green, blue, alpha = (np.clip(channels, 0, 255) + 0.5).astype(np.uint32)
    return np.asarray(red | (green << 8) | (blue << 16) | (alpha << 24), np.uint32)


def frame_of(canvas: Picture) -> Frame:
    frame = np.empty((*canvas.shape, 3), np.uint8)
    _unpack(canvas, frame)
    return frame


def picture_of(frame: Frame) -> Picture:
    red, green, blue = np.moveaxis(frame, 2, 0).astype(np.uint32, order="C")
    return np.asarray(red | (green << 8) | (blue << 16) | np.uint32(255 << 24), np.uint32)
