"""Angles in whole tenths of a degree, from +x towards +y, with the same results on every CPU."""

import numpy as np

from igroteka.engine.compiler import inlined
from igroteka.engine.primitives import double, either, wide

DEGREE = 10
TURN = 360 * DEGREE
HALF_TURN = TURN // 2
QUARTER_TURN = TURN // 4

_MANY_TURNS = 2**18 * TURN
_PER_TURN = 2**43 // TURN + 1  # as a factor, it divides every number of 31 bits exactly

# Rounded well above the last digits, in which maths libraries differ.
_SINES = np.round(np.sin(np.arange(TURN + QUARTER_TURN) * (2 * np.pi / TURN)) * 2**24) / 2**24
_DIRECTIONS = np.stack([_SINES[QUARTER_TURN:], _SINES[:TURN]], axis=1).astype(np.float32)  # exact
_RATIOS = 4096
_ARCTANGENTS = np.round(np.arctan(np.arange(_RATIOS + 1) / _RATIOS) * (HALF_TURN / np.pi))
_ARCTANGENTS = _ARCTANGENTS.astype(np.int16)


@inlined
def wrapped(angle: int) -> int:
    """`angle % TURN`, which takes half as long for a number of 31 bits."""
    ahead = angle + _MANY_TURNS
    if ahead >> 31:
        return angle % TURN
    return ahead - ((ahead * _PER_TURN) >> 43) * TURN


@inlined
def direction(angle: int) -> tuple[float, float]:
    """The unit vector (cosine, sine) of any angle."""
    angle = wrapped(angle)
    return double(_DIRECTIONS[angle, 0]), double(_DIRECTIONS[angle, 1])


@inlined
def angle_of(x: float, y: float) -> int:
    """The angle of a vector, within half a turn of 0; 0 for no vector."""
    across, along = min(abs(x), abs(y)), max(abs(x), abs(y))
    angle = wide(_ARCTANGENTS[int(across / along * _RATIOS + 0.5)]) if along > 0 else 0
    angle = either(abs(y) > abs(x), QUARTER_TURN - angle, angle)
    angle = either(x < 0, HALF_TURN - angle, angle)
    return either(y < 0, -angle, angle)


@inlined
def signed(angle: int) -> int:
    """The same direction, within half a turn of 0."""
    return wrapped(angle + HALF_TURN) - HALF_TURN
