"""Sprites of things that have no solid shape: flames, flashes, explosions and tears."""

import numpy as np

from igroteka.kombat.pixels.art.palette import CLEAR, Field, Ramp, colour, grain
from igroteka.kombat.pixels.art.solids import Frame, Sprite

_TEXELS = 32  # across
_SQUARE = Frame(-1, 1, -1, 1, _TEXELS // 2)
_X, _Y = _SQUARE.grid()
_RADIUS = np.sqrt(_X * _X + _Y * _Y)
_ROW, _COLUMN = np.mgrid[:_TEXELS, :_TEXELS]


def _sprite(ramp: Ramp, brightness: Field, inside: Field) -> Sprite:
    """Every glow reaches one unit from its middle, and is scaled where it is drawn."""
    return Sprite(np.where(inside, colour(ramp, brightness), np.uint8(CLEAR)), _SQUARE)


def orb(ramp: Ramp) -> Sprite:
    return _sprite(ramp, 1.5 - 0.7 * _RADIUS, _RADIUS < 1)


def flash(ramp: Ramp, key: int) -> Sprite:
    spikes = grain(key, np.floor(4 * _X / _RADIUS), np.floor(4 * _Y / _RADIUS))
    heat = 1 - _RADIUS / (0.75 + 0.25 * spikes)
    return _sprite(ramp, 0.7 + heat, heat > 0)


def explosion(age: float) -> Sprite:
    """A fireball, which cools and burns through as its age goes from 0 to 1."""
    clouds = 0.13 * grain(30, _COLUMN // 3, _ROW // 3) + 0.08 * grain(31, _COLUMN, _ROW)
    heat = 0.85 - _RADIUS + clouds
    burnt = grain(32, _COLUMN // 2, _ROW // 2) < 1.8 * age - 1.6
    return _sprite(Ramp.FIRE, 0.65 + 1.3 * heat - 0.5 * age, (heat > 0) & ~burnt)


def _depth_in_drop(x: Field) -> Field:
    """How far inside a shape that is round below and pointed above, from 0 to 1."""
    low = _Y + 0.4
    pointed = np.abs(x) / 0.58 + low * low / 1.96 * (2.2 - 0.86 * low)
    return np.asarray(1 - np.where(low < 0, np.sqrt(x * x + low * low) / 0.58, pointed))


def flame(phase: int) -> Sprite:
    lean = (0.22 if phase else -0.22) * np.maximum(_Y + 0.2, 0) * _Y
    depth = _depth_in_drop(_X - lean) + 0.1 * grain(40 + phase, _COLUMN, _ROW // 4)
    fringe, core = _sprite(Ramp.CYAN, 1.2 + depth, depth > 0), colour(Ramp.WHITE, 0.9 + depth)
    return Sprite(np.where(depth > 0.14, core, fringe.pixels), _SQUARE)


def teardrop() -> Sprite:
    depth = _depth_in_drop(_X)
    glint = (np.abs(_X + 0.22) < 0.09) & (np.abs(_Y + 0.3) < 0.2)
    drop = _sprite(Ramp.CYAN, np.where(depth < 0.14, 1.35, 1.05 + 0.3 * _Y), depth > 0)
    return Sprite(np.where(glint, colour(Ramp.WHITE, 1.3), drop.pixels), _SQUARE)
