"""Sprites are photographs of small models, so one model serves from every side.

A model's x is to its right, y up and z ahead, in cells. Only sums, products and square roots are
taken, element by element, which every CPU rounds alike.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from igroteka.engine.angles import direction
from igroteka.kombat.pixels.art.palette import CLEAR, Field, Pixels, Ramp, colour

Point = tuple[float, float, float]
Hits = tuple[Field, Field]  # along each ray: the distance, infinite for a miss, and the normal

_CREASE = 0.06  # a step in depth that gets a dark line
_HAND_FOCUS = 0.72  # a wider lens than the view's, which shows more of a weapon's top and side


class Frame(NamedTuple):
    """The rectangle that a sprite covers around its anchor, y up, and its texels to a unit."""

    left: float
    right: float
    bottom: float
    top: float
    detail: int

    def grid(self) -> tuple[Field, Field]:
        """The x and the y of each texel's middle."""
        columns = np.arange(round((self.right - self.left) * self.detail)) + 0.5
        rows = np.arange(round((self.top - self.bottom) * self.detail)) + 0.5
        x, y = np.meshgrid(self.left + columns / self.detail, self.top - rows / self.detail)
        return x, y


class Sprite(NamedTuple):
    pixels: Pixels
    frame: Frame


def _dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _vector(point: Point) -> Field:
    return np.array(point, np.float64).reshape(3, 1)


def _entry(start: Field, rays: Field, radius: float) -> tuple[Field, Field]:
    """Where rays come within `radius` of the origin and where they leave; NaN if never."""
    square, along = _dot(rays, rays), _dot(start, rays)
    half = np.sqrt(along * along - square * (_dot(start, start) - radius * radius))
    return (-along - half) / square, (-along + half) / square


class Ball(NamedTuple):
    middle: Point
    radii: Point
    ramp: Ramp
    tone: float = 1.0

    def hits(self, eye: Field, rays: Field) -> Hits:
        radii = _vector(self.radii)
        start, rays = (eye - _vector(self.middle)) / radii, rays / radii
        depth, _ = _entry(start, rays, 1.0)
        return np.where(depth > 0, depth, np.inf), start + rays * depth


class Box(NamedTuple):
    middle: Point
    halves: Point
    ramp: Ramp
    tone: float = 1.0

    def hits(self, eye: Field, rays: Field) -> Hits:
        centre, slack = (_vector(self.middle) - eye) / rays, _vector(self.halves) / np.abs(rays)
        enter, leave = (centre - slack).max(axis=0), (centre + slack).min(axis=0)
        normal = -np.sign(rays) * (centre - slack == enter)
        return np.where((enter > 0) & (enter < leave), enter, np.inf), normal


class Rod(NamedTuple):
    start: Point
    end: Point
    radius: float
    ramp: Ramp
    tone: float = 1.0

    def hits(self, eye: Field, rays: Field) -> Hits:
        axis, eye = _vector(self.end) - _vector(self.start), eye - _vector(self.start)
        length = np.sqrt(_dot(axis, axis))
        axis = axis / length
        height, climb = _dot(eye, axis), _dot(rays, axis)
        offset, drift = eye - axis * height, rays - axis * climb
        side_in, side_out = _entry(offset, drift, self.radius)
        first, second = -height / climb, (length - height) / climb
        enter = np.maximum(side_in, np.minimum(first, second))
        leave = np.minimum(side_out, np.maximum(first, second))
        round_side = (offset + drift * enter) / self.radius
        normal = np.where(enter == side_in, round_side, -axis * np.sign(climb))
        return np.where((enter > 0) & (enter < leave), enter, np.inf), normal


Model = Sequence[Ball | Box | Rod]


def ball(middle: Point, radius: float, ramp: Ramp, tone: float = 1.0) -> Ball:
    return Ball(middle, (radius, radius, radius), ramp, tone)


def portrait(model: Model, frame: Frame, turn: int = 0, above: float = 0.8) -> Sprite:
    """A model that stands on the floor, from behind; `turn` turns it to the right."""
    distance = 4.0
    x, y = frame.grid()
    rays = np.array([x, y - above, np.full_like(x, distance)])
    return Sprite(_photograph(model, _vector((0, above, -distance)), rays, turn), frame)


def close_up(model: Model, frame: Frame, eye: Point) -> Sprite:
    """A model in the hand. The frame's unit is half of the view's width."""
    x, y = frame.grid()
    rays = np.array([x, y, np.full_like(x, _HAND_FOCUS)])
    return Sprite(_photograph(model, _vector(eye), rays, 0), frame)


def _turned(vectors: Field, turn: int) -> Field:
    (cosine, sine), (x, y, z) = direction(turn), vectors
    return np.array([x * cosine - z * sine, y, x * sine + z * cosine])


def _photograph(model: Model, eye: Field, rays: Field, turn: int) -> Pixels:
    shape = rays.shape[1:]
    eye, rays = _turned(eye, turn), _turned(rays.reshape(3, -1), turn)
    rays = rays / np.sqrt(_dot(rays, rays))
    lamp = _turned(_vector((-0.45, 0.75, -0.48)), turn)
    depths, ramps, tones = np.full(rays.shape[1], np.inf), *np.zeros((2, rays.shape[1]))
    with np.errstate(invalid="ignore", divide="ignore"):  # a miss is a NaN
        for solid in model:
            depth, normal = solid.hits(eye, rays)
            nearer = np.flatnonzero(depth < depths)
            normal = normal[:, nearer]
            light = 0.62 + 0.42 * _dot(normal, lamp) - 0.2 * _dot(normal, rays[:, nearer])
            depths[nearer], ramps[nearer], tones[nearer] = (
                depth[nearer],
                solid.ramp,
                light * solid.tone,
            )
    depths = depths.reshape(shape)
    tones = tones.reshape(shape) * np.where(_creases(depths), 0.6, 1.0)
    return np.where(np.isfinite(depths), colour(ramps.reshape(shape), tones), np.uint8(CLEAR))


def _creases(depths: Field) -> Field:
    """The texels just behind the edge of a nearer part."""
    around = np.pad(depths, 1, mode="edge")
    beside = [around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]]
    return np.asarray(np.minimum.reduce(beside) + _CREASE < depths)
