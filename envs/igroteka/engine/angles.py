"""Angles in whole tenths of a degree, from +x towards +y, with the same results on every CPU."""

import numpy as np

from igroteka.engine.jit import inlined
from igroteka.engine.primitives import wide

DEGREE = 10
TURN = 360 * DEGREE
HALF_TURN = TURN // 2
QUARTER_TURN = TURN // 4

# Rounded well above the last digits, in which maths libraries differ.
_SINES = np.round(np.sin(np.arange(TURN + QUARTER_TURN) * (2 * np.pi / TURN)) * 2**24) / 2**24
_RATIOS = 4096
_ARCTANGENTS = np.round(np.arctan(np.arange(_RATIOS + 1) / _RATIOS) * (HALF_TURN / np.pi))
_ARCTANGENTS = _ARCTANGENTS.astype(np.int16)


@inlined
def direction(angle: int) -> tuple[float, float]:
    """The unit vector (cosine, sine) of any angle."""
    angle %= TURN
    return _SINES[angle + QUARTER_TURN], _SINES[angle]


@inlined
def angle_of(x: float, y: float) -> int:
    """The angle of a vector, within half a turn of 0; 0 for no vector."""
    across, along = min(abs(x), abs(y)), max(abs(x), abs(y))
    angle = wide(_ARCTANGENTS[int(across / along * _RATIOS + 0.5)]) if along > 0 else 0
    angle = QUARTER_TURN - angle if abs(y) > abs(x) else angle
    angle = HALF_TURN - angle if x < 0 else angle
    return -angle if y < 0 else angle


@inlined
def signed(angle: int) -> int:
    """The same direction, within half a turn of 0."""
    return (angle + HALF_TURN) % TURN - HALF_TURN
