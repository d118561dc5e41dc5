"""The eight walls, the floor and the ceiling, each also blurred for the distance."""

import numpy as np

from igroteka.kombat.pixels.art.palette import (
    DARKNESSES,
    LEVELS,
    SHADES,
    Field,
    Pixels,
    Ramp,
    colour,
    grain,
)

WALL_BITS, FLAT_BITS = 6, 5
WALL_SIDE, FLAT_SIDE = 1 << WALL_BITS, 1 << FLAT_BITS  # texels
BLURS = 4  # each has half the detail of the one before

_Y, _X = np.mgrid[:WALL_SIDE, :WALL_SIDE]


def _rough(key: int, x: Field = _X, y: Field = _Y) -> Field:
    return 0.05 * grain(key, x, y) + 0.04 * grain(key + 1, x // 3, y // 2)


def _bevel(x: Field, y: Field, width: int, height: int) -> Field:
    """Slabs that are lit from the top left, with dark joints."""
    x, y = x % width, y % height
    joint = (x == width - 1) | (y == height - 1)
    lit, shadowed = (x == 0) | (y == 0), (x == width - 2) | (y == height - 2)
    return np.select([joint, lit, shadowed], [-0.42, 0.18, -0.17], 0.0)


def _masonry(key: int, width: int, height: int) -> Field:
    x = (_X + _Y // height % 2 * (width // 2)) % WALL_SIDE
    tone = 0.1 * grain(key, x // width, _Y // height)
    return 0.85 + tone + _bevel(x, _Y, width, height) + _rough(key)


def _within(left: int, top: int, right: int, bottom: int) -> Field:
    return np.asarray((left <= _X) & (right > _X) & (top <= _Y) & (bottom > _Y))


def _rivets(across: int, down: int) -> Field:
    x, y = np.abs(_X % across - (across - 2) / 2), np.abs(_Y % down - (down - 2) / 2)
    return np.asarray(0.45 * ((x == across // 2 - 4) & (y == down // 2 - 4)))


def _computer() -> Pixels:
    wall = colour(Ramp.STEEL, 0.6 + _bevel(_X, _Y, 64, 32) + _rough(0) / 2)
    wall[_within(6, 5, 57, 27) | _within(6, 36, 57, 46)] = colour(Ramp.GREY, 0.15)
    writing = (_Y % 3 == 0) & (grain(1, _X // 3, _Y) > -0.3)
    screen = colour(np.where(writing, Ramp.CYAN, Ramp.BLUE), np.where(writing, 0.8, 0.35))
    lamps = colour(np.where(grain(2, _X // 6, _Y // 5) > 0, Ramp.RED, Ramp.ORANGE), 0.9)
    wall = np.where(_within(8, 7, 55, 25), screen, wall)
    wall = np.where(_within(8, 37, 55, 45) & (_X % 6 > 2) & (_Y % 5 > 2), lamps, wall)
    wall[_within(6, 50, 57, 60) & (_Y % 3 == 0)] = colour(Ramp.GREY, 0.15)
    return wall


def _hazard() -> Pixels:
    plates = colour(Ramp.STEEL, 0.8 + _bevel(_X, _Y, 32, 24) + _rivets(32, 24) + _rough(3))
    stripes = colour(Ramp.ORANGE, np.where((_X + _Y) // 8 % 2, 0.8, 0.12) + _rough(4))
    return np.where(_within(0, 48, 64, 60), stripes, plates)


def _planks() -> Pixels:
    wood = 0.85 + 0.1 * grain(5, _X, (_Y + 5 * _X) // 14) + _bevel(_X, _Y, 16, 64)
    bands = colour(
        Ramp.GREY, 0.5 + _bevel(_X, _Y - 8, 64, 8) + 0.5 * (_X % 16 == 7) * (_Y % 8 == 3)
    )
    return np.where(np.isin(_Y // 8, (1, 6)), bands, colour(Ramp.BROWN, wood))


def _stone() -> Pixels:
    return colour(Ramp.GREY, _masonry(6, 32, 16))


def _panels() -> Pixels:
    ribs = np.where(_within(0, 12, 64, 52), 0.1 * (_X % 8 < 2) - 0.14 * (_X % 8 > 5), 0.0)
    wall = colour(Ramp.TAN, 0.8 + _bevel(_X, _Y, 32, 64) + ribs + _rough(8))
    wall[_within(0, 10, 64, 12) | _within(0, 52, 64, 54)] = colour(Ramp.BROWN, 0.4)
    wall[_within(7, 3, 24, 8) | _within(39, 3, 56, 8)] = colour(Ramp.TAN, 1.35)
    return wall


def _brick() -> Pixels:
    return colour(Ramp.BRICK, _masonry(10, 16, 8))


def _mossy() -> Pixels:
    damp = _Y + 14 * grain(12, _X // 2, 0) + 6 * grain(13, _X // 8, 0) > 40
    return colour(np.where(damp, Ramp.MOSS, Ramp.TAN), _masonry(14, 16, 16) * 0.85)


def _lava() -> Pixels:
    """Rocks around scattered points, with fire in the cracks between them."""
    down, across = (part.reshape(-1, 1, 1) for part in np.mgrid[-1:5, -1:5])
    x = 16 * across + 8 + 6 * grain(16, across % 4, down % 4)
    y = 16 * down + 8 + 6 * grain(17, across % 4, down % 4)
    nearest = np.sort(np.sqrt((_X - x) * (_X - x) + (_Y - y) * (_Y - y)), axis=0)
    gap = nearest[1] - nearest[0]
    rock = colour(Ramp.BRICK, 0.25 + gap / 30 + _rough(18))
    return np.where(gap < 1.5, colour(Ramp.FIRE, 0.8 - gap / 4), rock)


def _flats() -> tuple[Pixels, Pixels]:
    y, x = np.mgrid[:FLAT_SIDE, :FLAT_SIDE]
    tiles = 0.56 + 0.09 * ((x // 16 + y // 16) % 2) + _bevel(x, y, 16, 16) / 2 + _rough(20, x, y)
    ceiling = colour(Ramp.STEEL, 0.42 + _bevel(x, y, 32, 32) / 2 + _rough(22, x, y) / 2)
    from_middle = np.maximum(np.abs(x - 15.5), np.abs(y - 15.5))
    ceiling[from_middle < 5] = colour(Ramp.STEEL, 0.2)
    ceiling[from_middle < 4] = colour(Ramp.STEEL, 0.95)
    return colour(Ramp.BROWN, tiles), ceiling


def _shrunk(texture: Pixels, blur: int) -> Pixels:
    """Blocks at their mean brightness. Without this, distant surfaces flicker as one walks."""
    block = 1 << blur
    side = len(texture) // block
    ramps, levels = np.divmod(texture.reshape(side, block, side, block), LEVELS)
    mean = (levels.sum(axis=(1, 3), dtype=np.int64) + block * block // 2) // (block * block)
    return np.asarray(ramps[:, block // 2, :, block // 2] * LEVELS + mean, np.uint8)


def _blurred(texture: Pixels, blur: int) -> Pixels:
    return _shrunk(texture, blur).repeat(1 << blur, 0).repeat(1 << blur, 1)


# In this order the symbols @ ! * # $ % & ' choose them.
_WALLS = [draw() for draw in (_computer, _hazard, _planks, _stone, _panels, _brick, _mossy, _lava)]


def _paired(lower: Pixels, upper: Pixels) -> Field:
    """In every darkness."""
    low, high = (SHADES[:DARKNESSES, half].astype(np.uint16) for half in (lower, upper))
    return np.asarray(low | (high << 8)).ravel()


def _folded(wall: Pixels) -> Field:
    """A column after a column, each outwards from its middle."""
    upper, lower = np.split(wall.T, 2, axis=1)
    return _paired(lower, upper[:, ::-1])


# A pixel below the horizon in the low byte, and the one that mirrors it above in the high one, so
# that both cost a single look-up. First floor and ceiling by [blur, darkness, y, x]; then each wall
# and blur by [darkness, x, distance from the middle].
_FLATS = [_paired(*(_blurred(flat, blur) for flat in _flats())) for blur in range(BLURS)]
_FOLDED = [_folded(_shrunk(wall, blur)) for wall in _WALLS for blur in range(BLURS)]
SURFACES = np.concatenate(_FLATS + _FOLDED)
WALL_STARTS = np.cumsum(list(map(len, _FLATS + _FOLDED)))[BLURS - 1 : -1].reshape(-1, BLURS)
