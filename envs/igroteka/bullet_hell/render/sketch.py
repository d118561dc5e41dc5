"""Vector drawing. A shape is each pixel's distance from its edge, negative inside."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.render.canvas import DETAIL, Picture, packed
from igroteka.bullet_hell.render.palette import INK, mix
from igroteka.viewer.text import Colour

Plane = NDArray[Any]
Point = tuple[float, float]


def union(*shapes: Plane) -> Plane:
    return np.asarray(np.minimum.reduce(np.broadcast_arrays(*shapes)))


def edge(shape: Plane, width: float) -> Plane:
    return np.asarray(np.abs(shape) - width / 2)


def polar(radius: float, turns: float) -> Point:
    return radius * math.cos(math.tau * turns), radius * math.sin(math.tau * turns)


class Sketch:
    """A sheet with (0, 0) at its centre and y growing downwards, `reach` units each way."""

    def __init__(
        self, reach: float, reach_y: float | None = None, zoom: float = 1, mirrored: bool = False
    ) -> None:
        """`zoom` is screen pixels to a unit. A mirrored sheet repeats its right half."""
        self._density = DETAIL * zoom
        x, y = (
            (np.arange(-count, count, dtype=np.float32) + 0.5) / self._density
            for count in (math.ceil(side * self._density) for side in (reach, reach_y or reach))
        )
        self.x: Plane = np.abs(x[None]) if mirrored else x[None]
        self.y: Plane = y[:, None]
        self._channels = np.zeros((4, len(y), len(x)), np.float32)

    def disc(self, radius: float, x: float = 0, y: float = 0) -> Plane:
        return np.asarray(np.sqrt((self.x - x) ** 2 + (self.y - y) ** 2) - radius)

    def oval(self, wide: float, tall: float, x: float = 0, y: float = 0, tilt: float = 0) -> Plane:
        """By its two radii; `tilt` is in degrees, clockwise."""
        cos, sin = polar(1, tilt / 360)
        dx, dy = self.x - x, self.y - y
        u, v = ((dx * cos + dy * sin) / wide) ** 2, ((dy * cos - dx * sin) / tall) ** 2
        level = np.sqrt(u + v) + 1e-6
        return np.asarray(level * (level - 1) / (np.sqrt(u / wide**2 + v / tall**2) + 1e-7))

    def box(self, wide: float, tall: float, x: float = 0, y: float = 0) -> Plane:
        """By its half sides."""
        u, v = np.abs(self.x - x) - wide, np.abs(self.y - y) - tall
        outside = np.sqrt(np.maximum(u, 0) ** 2 + np.maximum(v, 0) ** 2)
        return np.asarray(outside + np.minimum(np.maximum(u, v), 0))

    def line(self, width: float, *points: Point) -> Plane:
        squares = []
        for (x0, y0), (x1, y1) in pairwise(points):
            dx, dy, x, y = x1 - x0, y1 - y0, self.x - x0, self.y - y0
            along = np.clip((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1)
            squares.append((x - along * dx) ** 2 + (y - along * dy) ** 2)
        return np.asarray(np.sqrt(union(*squares)) - width / 2)

    def polygon(self, *points: Point) -> Plane:
        closed = (*points, points[0])
        inside = np.zeros(self._channels.shape[1:], np.bool_)
        for (x0, y0), (x1, y1) in pairwise(closed):
            if y0 != y1:
                crossing = x0 + (self.y - y0) * (x1 - x0) / (y1 - y0)
                inside ^= ((self.y < y0) != (self.y < y1)) & (self.x < crossing)
        distance = self.line(0, *closed)
        return np.where(inside, -distance, distance)

    def star(self, outer: float, inner: float, rays: int = 5, x: float = 0, y: float = 0) -> Plane:
        """One ray points up."""
        sector = math.pi / rays
        angle = np.abs((np.arctan2(self.x - x, y - self.y) + sector) % (2 * sector) - sector)
        radius = self.disc(0, x, y)
        u, v = radius * np.cos(angle) - outer, radius * np.sin(angle)
        du, dv = inner * math.cos(sector) - outer, inner * math.sin(sector)
        along = np.clip((u * du + v * dv) / (du * du + dv * dv), 0, 1)
        return np.asarray(np.hypot(u - along * du, v - along * dv) * np.sign(u * dv - v * du))

    def cover(self, shape: Plane, soft: float = 0) -> Plane:
        """How much of each pixel a shape covers; `soft` blurs its edge over so many units."""
        return np.asarray(np.clip(0.5 - shape / (soft + 1 / self._density), 0, 1))

    def wash(self, amount: Plane, colour: Colour, solid: float = 1) -> None:
        """Lay a colour by each pixel's amount. With `solid` 0 it is light, and hides nothing."""
        self._channels *= 1 - amount * solid
        self._channels += np.array([*colour, 255 * solid], np.float32)[:, None, None] * amount

    def fill(self, shape: Plane, colour: Colour, alpha: float = 1, soft: float = 0) -> None:
        self.wash(self.cover(shape, soft) * alpha, colour)

    def part(self, shape: Plane, colour: Colour, alpha: float = 1) -> None:
        """A piece of a figure: outlined, and darker towards its edge."""
        self.fill(shape - 0.6, mix(colour, INK, 0.75), alpha)
        self.fill(shape, mix(colour, INK, 0.2), alpha)
        self.fill(shape + 0.9, colour, alpha, soft=1.2)

    def glow(self, shape: Plane, colour: Colour, reach: float, strength: float = 0.6) -> None:
        self.wash(np.clip(1 - shape / reach, 0, 1) ** 2 * strength, colour, solid=0.35)

    def done(self) -> Picture:
        return packed(self._channels)
