"""256 colours in 16 ramps. A pixel is one byte, so shading and tinting are table look-ups."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.chance import mix
from igroteka.kit import fraction

Pixels = NDArray[np.uint8]
Field = NDArray[Any]  # a number for each pixel

LEVELS = 16  # of brightness, in a ramp
FULL = 11  # the level of a ramp's own colour; those above are highlights
CLEAR = 0  # in a sprite, the pixel that is not drawn


class Ramp(IntEnum):
    GREY = 0
    STEEL = 1
    BROWN = 2
    TAN = 3
    BRICK = 4
    MOSS = 5
    SKIN = 6
    RED = 7
    ORANGE = 8
    YELLOW = 9
    GREEN = 10
    CYAN = 11
    BLUE = 12
    VIOLET = 13
    WHITE = 14
    FIRE = 15


_OWN_COLOURS = (
    *((140, 136, 130), (118, 132, 152), (134, 92, 52), (176, 150, 108), (160, 72, 50)),
    *((112, 118, 84), (226, 160, 118), (225, 28, 24), (240, 130, 24), (250, 220, 40)),
    *((52, 205, 56), (70, 215, 240), (56, 96, 245), (190, 66, 235), (240, 240, 246)),
)
_BLOOD = np.array((230, 0, 0))
_FIRE = ((40, 0, 0), (190, 24, 0), (255, 130, 10), (255, 226, 70), (255, 255, 235))


def _gradient(levels: tuple[int, ...], colours: Any) -> Field:
    """Whole numbers throughout, so that no CPU rounds differently."""
    steps = [np.array(colours[0])]
    for i in range(1, len(levels)):
        span, low, high = levels[i] - levels[i - 1], np.array(colours[i - 1]), np.array(colours[i])
        steps += [low + (high - low) * step // span for step in range(1, span + 1)]
    return np.array(steps)


def _ramp(own: tuple[int, int, int]) -> Field:
    return _gradient((0, FULL, LEVELS - 1), ((0, 0, 0), own, [(part + 255) // 2 for part in own]))


RGB = np.vstack([*map(_ramp, _OWN_COLOURS), _gradient((0, 4, 8, 12, 15), _FIRE)]).astype(np.uint8)


def colour(ramp: Any, brightness: Any = 1.0) -> Pixels:
    """The pixels of a ramp, or of several; a brightness of 1 is the ramp's own colour."""
    level = np.clip(np.floor(np.multiply(brightness, FULL) + 0.5), 1, LEVELS - 1)
    return np.asarray(np.multiply(ramp, LEVELS) + level, np.uint8)


def grain(key: int, x: Any, y: Any) -> Field:
    """Noise from -1 to 1 for each pair of whole numbers."""
    column, row = (np.asarray(part).astype(np.int64).astype(np.uint64) for part in (x, y))
    return np.asarray(2 * fraction(mix(mix(np.uint64(key), column), row)) - 1)


_RAMP, _LEVEL = np.divmod(np.arange(len(RGB)), LEVELS)
_BRIGHTNESS = _LEVEL / FULL
_VIVID = np.array([Ramp.VIOLET, Ramp.BLUE, Ramp.CYAN, Ramp.GREEN, Ramp.YELLOW, Ramp.RED])
HUES = len(_VIVID)

# A shade turns each colour into another: the darknesses, a wound, and Quad Damage's shimmers.
DARKNESSES = 12
LIT, WOUNDED, SHIMMER = 0, DARKNESSES, DARKNESSES + 1
SHADES: Pixels = np.array(
    [
        *(colour(_RAMP, _BRIGHTNESS * (1 - dark / 19)) for dark in range(DARKNESSES)),
        colour(Ramp.RED, _BRIGHTNESS + 0.1),
        *(
            colour(np.where(_RAMP == Ramp.SKIN, _RAMP, _VIVID[(hue + _LEVEL // 4) % HUES]), lit)
            for hue in range(HUES)
            for lit in [_BRIGHTNESS + 0.25 * (_RAMP != Ramp.SKIN)]
        ),
    ]
)


def _bloodied(percent: int) -> Field:
    return np.asarray((RGB.astype(np.int64) * (100 - percent) + _BLOOD * percent) // 100)


# A palette turns a whole view into RGB: as it is, in pain, in death, and in false colours.
PAINS = 3
PLAIN, PAIN, DEATH, DELIRIUM = 0, 1, 1 + PAINS, 2 + PAINS
_PALETTES = [
    RGB,
    *(_bloodied(10 * pain) for pain in range(1, PAINS + 1)),
    _bloodied(55) * 3 // 4,
    *(RGB[colour(_VIVID[(hue + _RAMP + _LEVEL // 6) % HUES], _BRIGHTNESS)] for hue in range(HUES)),
]
PALETTES: Pixels = (
    np.array(_PALETTES, np.uint8).transpose(0, 2, 1).ravel()
)  # [palette, channel, colour]
