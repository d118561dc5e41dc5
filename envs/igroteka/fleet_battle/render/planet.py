"""The planet of a raid."""

import colorsys
import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.fleet_battle.render.layout import PANEL_TOP, SKY_TOP, WIDTH
from igroteka.fleet_battle.state import Mission
from igroteka.kit import Frame

RADIUS, _AIR = 106, 8
CENTRE = WIDTH - RADIUS - 24, (SKY_TOP + PANEL_TOP) // 2

_BLIGHT, _LAVA, _ASH = (150, 215, 60), (255, 140, 40), (52, 40, 44)


class Globe(NamedTuple):
    number: int  # its looks follow from this alone, so they tell nothing
    fate: int = Mission.ATTACK  # the mission that was carried out on it


def _terrain(random: np.random.Generator, points: NDArray[np.float64]) -> NDArray[np.float32]:
    """Heights of about -1 to 1, as a sum of waves of which the shorter are the lower.

    In single precision, as NumPy's sine is then several times faster.
    """
    pitches = np.geomspace(2, 22, 24, dtype=np.float32)
    waves = random.normal(size=(3, len(pitches))) * pitches / 1.5
    phases = np.matmul(points, waves, dtype=np.float32)
    phases += random.uniform(0, 7, len(pitches)).astype(np.float32)
    heights = np.sin(phases, out=phases) @ (1 / pitches)
    return np.asarray((heights - heights.mean()) / (2 * heights.std()))


@functools.lru_cache(maxsize=4)
def _picture(globe: Globe) -> tuple[NDArray[np.bool_], NDArray[np.uint8]]:
    """Where it is solid, and the colours there. They are few and flat, which keeps a GIF small."""
    y, x = np.mgrid[-RADIUS - _AIR : RADIUS + _AIR, -RADIUS - _AIR : RADIUS + _AIR] / RADIUS
    solid = np.hypot(x, y) < 1 + _AIR / RADIUS
    x, y = x[solid], y[solid]
    out, random = np.hypot(x, y), np.random.default_rng(globe.number)
    points = np.stack([x, y, np.sqrt(np.maximum(1 - out**2, 0))], axis=1)
    sea = 0.58 + 0.382 * globe.number
    tones = (sea, 0.65, 0.42), (sea, 0.55, 0.55), (sea - 0.22, 0.45, 0.52), (sea - 0.3, 0.3, 0.66)
    palette = 255 * np.array([colorsys.hsv_to_rgb(hue % 1, *rest) for hue, *rest in tones])
    colours = palette[np.digitize(_terrain(random, points), (-0.2, 0.1, 0.6))]
    air = palette[1]
    if globe.fate == Mission.INFECT:
        colours[_terrain(random, points) > 0.1], air = _BLIGHT, np.array(_BLIGHT)
    elif globe.fate == Mission.DESTROY_PLANET:
        cracks = abs(_terrain(random, points)) < 0.12
        colours, air = np.where(cracks[:, None], _LAVA, _ASH) * 1.0, np.array(_LAVA)
    light = np.digitize(points @ (-0.6, -0.4, 0.7), (0.05, 0.4))
    colours *= np.array([0.45, 0.72, 1.0])[light, None]
    colours[out >= 1] = air
    colours[out >= 1 + _AIR / RADIUS / 3] = 0.45 * air
    # A mask with all three channels is drawn several times faster than one of whole pixels.
    return solid[..., None].repeat(3, axis=2), colours.astype(np.uint8).ravel()


def draw_planet(frame: Frame, globe: Globe) -> None:
    solid, colours = _picture(globe)
    left, top = (middle - len(solid) // 2 for middle in CENTRE)
    frame[top : top + len(solid), left : left + len(solid)][solid] = colours
