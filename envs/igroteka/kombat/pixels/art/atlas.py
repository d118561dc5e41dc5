"""Every sprite in one flat table, and the numbers by which the renderer finds them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.angles import DEGREE, QUARTER_TURN, TURN
from igroteka.engine.records import dtype_of
from igroteka.kit import Record
from igroteka.kombat.pixels.art import glows, models
from igroteka.kombat.pixels.art.emblems import emblems
from igroteka.kombat.pixels.art.palette import CLEAR, Pixels, Ramp
from igroteka.kombat.pixels.art.solids import Frame, Model, Sprite, close_up, portrait
from igroteka.kombat.tables import Weapon

SIDES = 8  # the first is from behind, the next turned to the right
BLAST_AGES = 3
_HAND_EYE = (-0.19, 0.3, -0.42)  # from the middle of the weapon

_BODY = Frame(-0.5, 0.5, -0.1, 1.1, 50)
_ITEM = Frame(-0.4, 0.4, -0.05, 0.75, 60)
_LYING_GUN = Frame(-0.5, 0.5, -0.3, 0.2, 60)
_MISSILE = Frame(-0.35, 0.35, -0.2, 0.2, 50)
_HAND = Frame(-0.35, 0.75, -0.8, 0.0, 130)
_GUN_HOVER = 0.3  # of a weapon that waits to be picked up


class Picture(Record):
    start: int  # in `TEXELS`, a column after a column
    width: int
    height: int
    left: float  # its edges from its anchor, y up
    top: float
    detail: float  # texels to a unit


_sprites: list[Sprite] = []


def _add(sprites: Iterable[Sprite]) -> int:
    """Returns the number of the first."""
    first = len(_sprites)
    _sprites.extend(sprites)
    return first


def _all_sides(model: Model, frame: Frame, above: float = 0.8) -> list[Sprite]:
    return [portrait(model, frame, side * TURN // SIDES, above) for side in range(SIDES)]


def _placed(sprite: Sprite, scale: float, lift: float) -> Sprite:
    left, right, bottom, top = (edge * scale for edge in sprite.frame[:4])
    detail = round(sprite.frame.detail / scale)
    return Sprite(sprite.pixels, Frame(left, right, bottom + lift, top + lift, detail))


def _lying(gun: Model) -> Sprite:
    return _placed(portrait(gun, _LYING_GUN, QUARTER_TURN), 1.0, _GUN_HOVER)


def _held(weapon: Weapon) -> Model:
    fist = (0.0, -0.1, 0.02) if weapon == Weapon.PISTOL else (-0.03, -0.1, 0.14)
    return [*models.GUNS[weapon], *models.hand(*fist)]


STANDING = _add(_all_sides(models.soldier(), _BODY))
WALKING = _add(view for foot in models.BOTH for view in _all_sides(models.soldier(foot), _BODY))
AIMING = _add(_all_sides(models.soldier(aiming=True), _BODY))
FALLING = _add(portrait(models.fallen(height), _BODY) for height in (0.55, 0.12))
ROCKET = _add(_all_sides(models.ROCKET, _MISSILE, above=0.3))

ITEMS = _add(  # from the medkit on, in the order of `Item`
    [
        portrait(models.MEDKIT, _ITEM, 15 * DEGREE),
        portrait(models.VEST, _ITEM),
        portrait(models.QUAD, _ITEM),
        _placed(glows.flame(0), 0.3, 0.4),
        *map(_lying, models.GUNS.values()),
        portrait(models.AMMUNITION, _ITEM, 15 * DEGREE),
    ]
)
FLICKERING_MAGIC = _add([_placed(glows.flame(1), 0.3, 0.4)])

DRILL = _add(close_up(models.drill(phase), _HAND, _HAND_EYE) for phase in range(2))
TONGS = _add(close_up(models.tongs(closed), _HAND, _HAND_EYE) for closed in range(2))
GUNS = _add(close_up(_held(weapon), _HAND, _HAND_EYE) for weapon in models.GUNS)  # from the pistol
OPEN_HAND = _add([close_up(models.OPEN_HAND, _HAND, _HAND_EYE)])

FLAME = _add(glows.flame(phase) for phase in range(2))
FLASH = _add(glows.flash(Ramp.FIRE, phase) for phase in range(2))
PLASMA = _add([glows.flash(Ramp.YELLOW, 2)])
SPARK = _add([glows.orb(Ramp.CYAN)])
BLAST = _add(glows.explosion(age / (BLAST_AGES - 1)) for age in range(BLAST_AGES))
TEARDROP = _add([glows.teardrop()])
EMBLEMS = _add(emblems())  # from the first stun


def _pack(sprites: list[Sprite]) -> tuple[Pixels, NDArray[Any]]:
    """Clear margins are cut off, so that drawing does not visit them."""
    texels, pictures, start = [], [], 0
    for pixels, frame in sprites:
        rows, columns = np.nonzero(pixels != CLEAR)
        kept = pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1].T
        left, top = frame.left + columns.min() / frame.detail, frame.top - rows.min() / frame.detail
        pictures.append((start, *kept.shape, left, top, frame.detail))
        texels.append(kept.ravel())
        start += kept.size
    return np.concatenate(texels), np.array(pictures, dtype_of(Picture))


TEXELS, PICTURES = _pack(_sprites)


def pixels_of(number: int) -> Pixels:
    """One sprite, a row after a row, for drawing with NumPy."""
    start, width, height = (int(PICTURES[number][name]) for name in ("start", "width", "height"))
    return TEXELS[start : start + width * height].reshape(width, height).T
