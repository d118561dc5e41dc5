"""Bullets and lasers. Sketches point to the right."""

import math
from functools import cache

import numpy as np

from igroteka.bullet_hell.names import Bullet
from igroteka.bullet_hell.render.canvas import Picture, paste, sprite_of, stamp
from igroteka.bullet_hell.render.palette import HUES, INK, WHITE, mix
from igroteka.bullet_hell.render.sketch import Plane, Sketch, edge, union
from igroteka.bullet_hell.state import Field
from igroteka.bullet_hell.tables import BULLET_SIDES, HATCHING
from igroteka.viewer.text import Colour

TURNS = 64  # sprites in a full turn
_ROUND = np.isin(range(len(Bullet)), [Bullet.PELLET, Bullet.BALL, Bullet.HOOP, Bullet.ORB])
_ROUND[Bullet.BUBBLE] = True
_SPINS = np.isin(range(len(Bullet)), [Bullet.STAR, Bullet.BIG_STAR])
_SPIN = 0.07  # radians a frame
_REACHES = (8, 11, 14, 11, 12, 11, 12, 13, 13, 15, 17, 15, 19, 18, 22, 34)  # with the glow

BEAM_LENGTH, BEAM_WIDTH = 128, 12  # of the sketch's solid part
_SWELL = 6  # frames in which a laser widens or dies down


def _shapes(s: Sketch, kind: Bullet) -> tuple[Plane, Plane]:
    """A bullet's body and its white core."""
    match kind:
        case Bullet.PELLET:
            return s.disc(4.2), s.disc(2.4)
        case Bullet.RICE:
            return s.oval(7, 3.7), s.oval(4.6, 1.9)
        case Bullet.NEEDLE:
            return s.polygon((10, 0), (-2, 2.4), (-9, 0), (-2, -2.4)) - 0.5, s.oval(6.5, 1.2)
        case Bullet.SHARD:
            body = s.polygon((7.5, 0), (1, 4.2), (-7.5, 0), (1, -4.2))
            return body, body + 1.9
        case Bullet.DART:
            body = s.polygon((7, 0), (-5.5, 5.2), (-3, 0), (-5.5, -5.2)) - 0.8
            return body, body + 2.0
        case Bullet.BALL:
            return s.disc(7), s.disc(4.4)
        case Bullet.HOOP:
            return edge(s.disc(5.4), 4.4), edge(s.disc(5.4), 1.6)
        case Bullet.STAR:
            return s.star(7.8, 3.9) - 0.8, s.star(5.2, 2.5)
        case Bullet.TALISMAN:
            mark = edge(s.polygon((3.4, 0), (0, 2.2), (-3.4, 0), (0, -2.2)), 1.1)
            return s.box(7, 4.6) - 0.4, np.maximum(s.box(5.4, 3.1), -mark)
        case Bullet.FEATHER:
            notches = union(*(s.line(0.7, (x, 2.2), (x - 3, 5)) for x in (-2, 2)))
            vane = np.maximum(s.oval(9, 4.3, 1.5), -notches)
            return union(vane, s.line(1.4, (-11, 0), (0, 0))), s.oval(7, 1.7, 1)
        case Bullet.KNIFE:
            blade = s.polygon((12, 0), (5, 2.7), (-4, 2.3), (-4, -2.3), (5, -2.7)) - 0.6
            return union(blade, s.box(1.1, 4.8, -4.5), s.line(3, (-11, 0), (-5, 0))), blade + 1.5
        case Bullet.BUTTERFLY:
            wings = union(
                *(s.oval(6, 3.7, 3, 5 * side, 52 * side) for side in (-1, 1)),
                *(s.oval(4.4, 2.9, -3.6, 3.8 * side, -48 * side) for side in (-1, 1)),
            )
            return union(wings, s.oval(5, 1.6)), union(wings + 2.1, s.oval(4.4, 1.3))
        case Bullet.FLAME:
            tongues = s.polygon(
                (0, 7), (-11, 5), (-8, 2.4), (-15, 0), (-8, -2.4), (-11, -5), (0, -7)
            )
            return union(s.disc(7.6, 0.5), tongues), union(s.disc(4.8, 1), s.oval(7, 2.4, -2))
        case Bullet.ORB:
            return s.disc(11.5), s.disc(7.4)
        case Bullet.BIG_STAR:
            return s.star(14.5, 7.2) - 1.2, s.star(10.4, 5)
        case Bullet.BUBBLE:
            return s.disc(26), edge(s.disc(22), 3)


@cache
def bullet_sketch(kind: int, colour: int) -> Picture:
    s, hue = Sketch(_REACHES[kind]), HUES[colour]
    body, core = _shapes(s, Bullet(kind))
    large = BULLET_SIDES[kind] >= 10
    s.glow(body, hue, 6.5 if large else 4, 0.7)
    if kind == Bullet.BUBBLE:
        s.wash(s.cover(body, 2) * np.clip(0.4 + (s.disc(0) / 23) ** 3 * 0.6, 0, 1), hue)
        s.fill(s.disc(9), mix(hue, WHITE, 0.6), 0.5, soft=14)
        s.fill(s.oval(6, 2.6, -10, -12, -40), WHITE, 0.7, soft=2)
    else:
        s.fill(body - 0.6, mix(hue, INK, 0.65), 0.75)  # keeps bullets in a crowd apart
        s.fill(body, hue)
    s.fill(core - 0.6, mix(hue, WHITE, 0.55), soft=3.5 if large else 1.2)
    s.fill(core, WHITE, soft=2 if large else 0.5)
    return s.done()


@cache
def _sprite(kind: int, colour: int, turn: int) -> Picture:
    return sprite_of(bullet_sketch(kind, colour), math.tau * turn / TURNS)


@cache
def flare(hue: Colour) -> Picture:
    """A ball of light, of radius 16."""
    s = Sketch(16)
    s.glow(s.disc(4), hue, 12, 0.9)
    s.glow(s.disc(1.5), WHITE, 7, 0.9)
    return s.done()


@cache
def _hatchling(kind: int, colour: int, age: int) -> Picture:
    grown = (age + 1) / (HATCHING + 1)
    size = (BULLET_SIDES[kind] + 6) / 14 * (1.7 - 0.8 * grown)
    light = sprite_of(flare(HUES[colour]), scale=size)
    sprite = np.zeros_like(light)
    paste(sprite, light, 0, 0, 0.25 + 0.6 * grown)
    return sprite


def draw_bullets(canvas: Picture, game: Field) -> None:
    pool = game.bullets
    x, y, vx, vy, heading, born, kinds, colours = (
        getattr(pool, name)[: pool.count]
        for name in ("x", "y", "vx", "vy", "heading", "born", "kind", "colour")
    )
    ages = np.maximum(game.frame - born, 0)
    angles = np.where(np.hypot(vx, vy) > 1e-3, np.arctan2(vy, vx), np.radians(90 - heading))
    angles = np.where(_SPINS[kinds], ages * _SPIN + np.radians(heading), angles)
    turns = np.rint(angles * TURNS / math.tau).astype(np.int64) % TURNS * ~_ROUND[kinds]
    order = np.lexsort((y, x, heading, colours, kinds, born, -BULLET_SIDES[kinds]))
    columns = np.array([np.rint(x), np.rint(y), kinds, colours, turns, ages], np.int64)
    for column, row, kind, colour, turn, age in columns.T[order].tolist():
        sprite = _hatchling(kind, colour, age) if age < HATCHING else _sprite(kind, colour, turn)
        height, width = sprite.shape
        paste(canvas, sprite, column - width // 2, row - height // 2)


@cache
def _beam(hue: Colour) -> Picture:
    s = Sketch(BEAM_LENGTH / 2 + 1, BEAM_WIDTH)
    ends = np.clip((BEAM_LENGTH / 2 + 0.5 - np.abs(s.x)) / 5, 1e-3, 1) ** 0.5
    across = np.abs(s.y) / ends
    s.glow(across - BEAM_WIDTH * 0.4, hue, BEAM_WIDTH * 0.58, 0.8)
    s.fill(across - BEAM_WIDTH * 0.5, hue, 0.9, soft=2)
    s.fill(across - BEAM_WIDTH * 0.27, WHITE, soft=3)
    return s.done()


def draw_beam(
    canvas: Picture,
    hue: Colour,
    start: tuple[float, float],
    angle: float,
    length: float,
    width: float,
    opacity: float = 1,
) -> None:
    x, y = start[0] + math.cos(angle) * length / 2, start[1] + math.sin(angle) * length / 2
    stamp(canvas, _beam(hue), x, y, angle, length / BEAM_LENGTH, opacity, width / BEAM_WIDTH)


@cache
def _warning(hue: Colour) -> Picture:
    s = Sketch(BEAM_LENGTH / 2, 2)
    s.fill(s.box(BEAM_LENGTH / 2 - 0.5, 0.8), mix(hue, WHITE, 0.35), soft=0.4)
    return s.done()


def draw_lasers(canvas: Picture, game: Field) -> None:
    pool, frame = game.lasers, int(game.frame)
    names = "lit", "colour", "due", "x", "y", "dx", "dy", "length", "half"
    lasers = zip(*(getattr(pool, name)[: pool.count].tolist() for name in names), strict=True)
    for lit, colour, due, x, y, dx, dy, length, half in sorted(lasers):
        hue, angle = HUES[colour], math.atan2(dy, dx)
        if frame < lit - _SWELL:
            middle = x + dx * length / 2, y + dy * length / 2
            stamp(canvas, _warning(hue), *middle, angle, length / BEAM_LENGTH, 0.75, tall=1)
            continue
        # It is at its full width in every frame in which it hurts.
        swell = min(1, (frame - lit + _SWELL + 1) / (_SWELL + 1))
        width = (2 * half + 2) * swell * (1 + 0.05 * math.sin(frame * 0.9))
        draw_beam(canvas, hue, (x, y), angle, length, width, min(1, 0.4 + (due - frame) / 10))
        stamp(canvas, flare(hue), x, y, scale=0.4 + width / 16, opacity=0.8)
