"""The night behind the field: a still sky, and a layer that drifts down over it."""

import math
import random
from collections.abc import Callable
from functools import cache

import numpy as np

from igroteka.bullet_hell.render.bosses import AURAS
from igroteka.bullet_hell.render.canvas import DETAIL, Picture, paste, stamp
from igroteka.bullet_hell.render.palette import INK, WHITE, mix
from igroteka.bullet_hell.render.sketch import Sketch, edge, union
from igroteka.bullet_hell.tables import HEIGHT, WIDTH
from igroteka.viewer.text import Colour

FRAMES_PER_PIXEL = 2
_STITCH = 64  # the side of the embroidery's tile

Motif = Callable[[Sketch, Colour], None]


def _fir(s: Sketch, light: Colour) -> None:
    for y, half in ((38, 26), (22, 21), (6, 16), (-10, 11)):
        tier = s.polygon((0, y - 30), (half, y), (0, y - 4), (-half, y))
        s.fill(tier - 0.8, light, 0.6)
        s.fill(tier, mix(light, INK, 0.72))


def _cloud(s: Sketch, light: Colour) -> None:
    puffs = union(s.oval(38, 7, 0, 6), s.disc(12, -10, -2), s.disc(9, 9, 0), s.disc(6, 22, 3))
    s.fill(puffs, light, 0.35, soft=7)


def _hut(s: Sketch, light: Colour) -> None:
    walls = union(
        s.box(16, 11, 0, 14), s.polygon((0, -18), (23, 4), (-23, 4)), s.box(2, 7, 11, -10)
    )
    s.fill(walls - 0.8, light, 0.6)
    s.fill(walls, mix(light, INK, 0.72))
    s.fill(union(s.box(3, 4, -7, 13), s.box(3, 4, 7, 13)), (120, 84, 44), 0.7)


def _birch(s: Sketch, light: Colour) -> None:
    s.fill(union(s.oval(17, 23, 0, -16), s.oval(23, 15, 0, -4)), light, 0.3, soft=5)
    s.fill(s.line(2.6, (0, 42), (1, 0), (-1, -24)), light, 0.9)
    s.fill(union(s.line(1, (1, 8), (12, -10)), s.line(1, (0, 0), (-11, -16))), light, 0.7)
    s.fill(union(*(s.box(1.2, 0.6, y % 2 - 0.3, y) for y in range(7, 40, 7))), INK, 0.7)


def _ripples(s: Sketch, light: Colour) -> None:
    for radius in (16, 28, 42):
        s.fill(edge(s.oval(radius, radius * 0.42), 0.9), light, 0.8 - radius / 70, soft=1)
    s.fill(np.maximum(s.oval(10, 4.6), -s.polygon((0, 0), (12, 1), (8, 6))), light, 0.6)


def _tower(s: Sketch, light: Colour) -> None:
    dome = union(s.oval(12, 10, 0, -12), s.polygon((0, -36), (7, -19), (-7, -19)))
    shape = union(dome, s.box(7.5, 22, 0, 18), s.box(11, 1.5, 0, 4))
    s.fill(shape - 0.8, light, 0.6)
    s.fill(shape, mix(light, INK, 0.7))
    s.fill(s.line(4, (0, 14), (0, 21)), light, 0.8)


def _constellation(s: Sketch, light: Colour) -> None:
    stars = (-36, 14), (-18, -2), (2, 4), (14, -22), (36, -12), (28, 16)
    s.fill(s.line(0.6, *stars, stars[2]), light, 0.55)
    s.fill(union(*(s.star(3, 1, 4, x, y) for x, y in stars)), mix(light, WHITE, 0.15))


def _snowflake(s: Sketch, light: Colour) -> None:
    s.fill(union(s.star(30, 2.5, 6), edge(s.star(20, 11, 6), 1)), light, 0.45)


_SCENES: tuple[tuple[Colour, Colour, Motif, int], ...] = (  # by `Stage`: sky, light, motif, count
    ((8, 26, 34), (30, 72, 68), _fir, 26),
    ((20, 16, 46), (64, 56, 112), _cloud, 14),
    ((30, 18, 34), (80, 54, 68), _hut, 12),
    ((38, 14, 38), (104, 52, 78), _cloud, 16),
    ((14, 26, 22), (58, 80, 58), _birch, 20),
    ((6, 24, 44), (36, 86, 116), _ripples, 12),
    ((10, 12, 42), (54, 64, 122), _constellation, 8),
    ((24, 16, 48), (72, 60, 120), _tower, 12),
    ((30, 12, 24), (96, 54, 66), _snowflake, 12),
)


def _sheet() -> Sketch:
    return Sketch(WIDTH / 2, HEIGHT / 2, zoom=1 / DETAIL)


@cache
def _sky(stage: int) -> Picture:
    sky, light, *_ = _SCENES[stage]
    s = _sheet()
    s.fill(s.disc(WIDTH + HEIGHT), mix(sky, INK, 0.55))
    s.wash(np.clip(0.6 - s.y / HEIGHT, 0, 1), sky)
    x, y, radius = 120 - 30 * stage, -150, 28 + 2 * stage  # the moon crosses the sky in a night
    s.glow(s.disc(radius, x, y), light, 120, 0.3)
    s.fill(s.disc(radius, x, y), mix(light, (150, 150, 160), 0.25), soft=1.5)
    for size, dx, dy in ((0.3, -0.3, -0.3), (0.2, 0.4, 0.1), (0.14, -0.1, 0.5)):
        s.fill(s.disc(size * radius, x + dx * radius, y + dy * radius), sky, 0.2, soft=4)
    return s.done()


@cache
def _scenery(stage: int) -> Picture:
    """Its top joins its bottom. It keeps to the sides, and leaves the middle to the bullets."""
    _, light, paint, count = _SCENES[stage]
    s, layer, rng = Sketch(48), np.zeros((HEIGHT, WIDTH), np.uint32), random.Random(stage)
    paint(s, light)
    motif, wide = s.done(), paint in (_cloud, _ripples, _constellation)
    for _ in range(50):
        mote = np.full((1, 1), 0x00706058, np.uint32)
        paste(layer, mote, int(rng.random() * WIDTH), int(rng.random() * HEIGHT), rng.random())
    places = [(i, rng.random() ** 1.5, rng.random(), rng.random()) for i in range(count)]
    for lap in (-1, 0, 1):
        for i, inward, shift, size in places:
            x = abs(i % 2 * WIDTH - inward * (170 if wide else 84))
            y = ((i + shift) / count + lap) * HEIGHT
            scale = (0.7 + 0.6 * size) * (1.7 if paint is _cloud else 1)
            stamp(layer, motif, x, y, 0, scale if shift < 0.5 else -scale, 0.8, tall=scale)
    return layer


@cache
def _spell_sky(look: int) -> Picture:
    s = _sheet()
    s.fill(s.disc(WIDTH + HEIGHT), (6, 4, 14))
    s.wash(np.clip(1 - s.disc(0, 0, -110) / 420, 0, 1) ** 2 * 0.17, AURAS[look])
    return s.done()


@cache
def embroidery(colour: Colour, rays: int, alpha: float) -> Picture:
    """A tile of a folk ornament."""
    s = Sketch(_STITCH / 2, zoom=1 / DETAIL)
    diamond = (np.abs(s.x) + np.abs(s.y) - _STITCH / 2) / math.sqrt(2)
    flower = np.maximum(s.star(13, 6.5, rays), -s.disc(3))
    s.fill(union(edge(diamond + 2, 1), edge(diamond - 2, 1), flower), colour, alpha)
    s.fill(edge(diamond - 16, 2), colour, alpha)
    return s.done()


@cache
def _spell_cloth(look: int) -> Picture:
    tile = embroidery(AURAS[look], (8, 6, 4)[look % 3], 0.065)
    return np.tile(tile, (HEIGHT // _STITCH, WIDTH // _STITCH))


def _scrolled(sky: Picture, layer: Picture, frame: int) -> Picture:
    canvas, shift = sky.copy(), frame // FRAMES_PER_PIXEL % HEIGHT
    paste(canvas, layer, 0, shift)
    paste(canvas, layer, 0, shift - HEIGHT)
    return canvas


def stage_backdrop(stage: int, frame: int) -> Picture:
    return _scrolled(_sky(stage), _scenery(stage), frame)


def spell_backdrop(look: int, frame: int) -> Picture:
    return _scrolled(_spell_sky(look), _spell_cloth(look), -frame // 2)
