"""The soldier, the weapons and the items, as solids. A weapon's barrel lies along z."""

from igroteka.engine.angles import TURN, direction
from igroteka.kombat.pixels.art.palette import Ramp
from igroteka.kombat.pixels.art.solids import Ball, Box, Model, Rod, ball
from igroteka.kombat.tables import Weapon

BOTH = (-1, 1)


def soldier(stride: int = 0, aiming: bool = False) -> Model:
    """`stride` is the side whose foot is ahead, or 0."""
    gun = 0.72 if aiming else 0.6
    parts: list[Ball | Box | Rod] = [
        Ball((0, 0.71, 0), (0.19, 0.19, 0.14), Ramp.GREEN),
        Box((0, 0.72, -0.15), (0.11, 0.12, 0.05), Ramp.MOSS),
        Rod((0, 0.48, 0), (0, 0.56, 0), 0.145, Ramp.BROWN, 0.8),
        ball((0, 0.96, 0), 0.115, Ramp.GREEN, 1.1),
        Ball((0, 0.965, 0.06), (0.088, 0.045, 0.075), Ramp.YELLOW, 1.3),
        Box((0, 0.89, 0.08), (0.04, 0.025, 0.03), Ramp.GREY, 0.6),
        Box((0.03, gun, 0.22), (0.04, 0.05, 0.11), Ramp.STEEL, 0.6),
        Rod((0.03, gun + 0.01, 0.3), (0.03, gun + 0.01, 0.46), 0.03, Ramp.GREY, 0.4),
    ]
    for side in BOTH:
        step = side * stride
        lift = 0.1 if step < 0 else 0.0
        knee, foot = (0.11 * side, 0.28 + lift / 2, 0.09 * step + 0.02), (0.12 * side, 0.19 * step)
        shoulder, elbow = (0.21 * side, 0.79, 0), (0.24 * side, gun - 0.01, 0.08)
        parts += [
            Rod((0.08 * side, 0.5, 0), knee, 0.08, Ramp.GREEN, 0.85),
            ball(knee, 0.08, Ramp.GREEN),
            Rod(knee, (foot[0], 0.06 + lift, foot[1]), 0.065, Ramp.GREEN, 0.75),
            Ball((foot[0], 0.05 + lift, foot[1] + 0.03), (0.075, 0.065, 0.12), Ramp.GREY, 0.6),
            ball(shoulder, 0.09, Ramp.GREEN, 1.15),
            Rod(shoulder, elbow, 0.058, Ramp.SKIN),
            Rod(elbow, (0.03 + 0.03 * side, gun - 0.04, 0.24 - 0.04 * side), 0.05, Ramp.SKIN),
        ]
    return parts


def fallen(height: float) -> Model:
    """A soldier on the way to the floor, with the head at this height."""
    head, hips = (height / 2 - 0.36, height, 0), (0.04, 0.09, 0)
    chest = (0.55 * head[0], 0.6 * height + 0.05, 0)
    return [
        Ball((0, 0, 0), (0.48 - height / 3, 0.02, 0.36), Ramp.RED, 0.7),
        ball(head, 0.11, Ramp.GREEN),
        ball((head[0] + 0.02, height + 0.03, -0.05), 0.07, Ramp.YELLOW),
        ball(chest, 0.15, Ramp.GREEN, 0.9),
        ball((chest[0], chest[1] + 0.03, -0.08), 0.09, Ramp.RED),
        Rod(chest, hips, 0.11, Ramp.GREEN, 0.8),
        Rod((chest[0], chest[1], -0.15), (-0.25, 0.04, -0.3), 0.05, Ramp.SKIN),
        Rod(hips, (0.22, 0.2, 0), 0.07, Ramp.GREEN, 0.8),
        Rod((0.22, 0.2, 0), (0.36, 0.06, 0), 0.06, Ramp.GREEN, 0.7),
        ball((0.4, 0.07, 0), 0.07, Ramp.GREY, 0.6),
    ]


def _barrel(
    back: float, front: float, radius: float, ramp: Ramp, tone: float = 1.0, x: float = 0.0
) -> Rod:
    return Rod((x, 0, back), (x, 0, front), radius, ramp, tone)


def _grip(z: float, ramp: Ramp = Ramp.BROWN) -> Rod:
    return Rod((0, -0.02, z), (0, -0.19, z - 0.05), 0.036, ramp, 0.8)


def hand(x: float, y: float, z: float) -> Model:
    """A fist around this point, and the arm that leads to it."""
    wrist = (x + 0.04, y - 0.05, z - 0.09)
    return [
        Ball((x + 0.01, y, z - 0.01), (0.062, 0.058, 0.07), Ramp.SKIN),
        *(ball((x - 0.04, y + 0.03 - 0.028 * i, z + 0.02), 0.024, Ramp.SKIN) for i in range(3)),
        Rod((x + 0.01, y, z - 0.01), wrist, 0.046, Ramp.SKIN),
        Rod(wrist, (x + 0.12, y - 0.16, z - 0.3), 0.06, Ramp.GREEN, 0.7),
    ]


def drill(phase: int) -> Model:
    """A hand drill: its crank and the twist of its bit go round with `phase`."""
    crank = (-0.1, 0.09 if phase else -0.03, 0.02 if phase else 0.14)
    twist = [direction((2 * i + phase) * TURN // 4) for i in range(8)]
    return [
        _barrel(-0.14, -0.02, 0.045, Ramp.BROWN),
        _barrel(-0.02, 0.2, 0.026, Ramp.STEEL),
        _barrel(0.18, 0.28, 0.042, Ramp.STEEL, 1.2),
        _barrel(0.28, 0.75, 0.016, Ramp.WHITE),
        *(
            ball((0.012 * x, 0.012 * y, 0.33 + 0.05 * i), 0.018, Ramp.WHITE, 0.7)
            for i, (x, y) in enumerate(twist)
        ),
        Rod((-0.055, 0, 0.07), (-0.035, 0, 0.07), 0.09, Ramp.RED),
        Rod((-0.07, 0, 0.07), crank, 0.012, Ramp.WHITE, 0.8),
        Rod(crank, (-0.18, crank[1], crank[2]), 0.022, Ramp.BROWN, 1.2),
        *hand(0.01, -0.04, -0.08),
    ]


def tongs(closed: int) -> Model:
    """A smith's tongs, with jaws that glow from the forge."""
    pivot, gape = (-0.05, 0.02, 0.22), 0.0 if closed else 0.07
    parts: list[Ball | Box | Rod] = [ball(pivot, 0.036, Ramp.STEEL, 1.3)]
    for side in BOTH:
        handle = (-0.07 + side * (0.09 + gape), -0.04, -0.08)
        cheek = (-0.06 + side * (0.07 + gape), 0.06, 0.38)
        tip = (-0.07 + side * (0.012 + 1.3 * gape), 0.11, 0.52)
        parts += [
            Rod(handle, pivot, 0.018, Ramp.STEEL, 0.9),
            Rod(pivot, cheek, 0.024, Ramp.STEEL),
            ball(cheek, 0.028, Ramp.RED),
            Rod(cheek, tip, 0.026, Ramp.ORANGE, 1.2),
            *hand(*handle),
        ]
    return parts


GUNS: dict[Weapon, Model] = {
    Weapon.PISTOL: [
        Box((0, 0, 0.14), (0.03, 0.035, 0.15), Ramp.STEEL, 1.1),
        Box((0, 0.042, 0.27), (0.006, 0.012, 0.012), Ramp.WHITE),
        *(Box((0.018 * side, 0.04, 0), (0.008, 0.01, 0.008), Ramp.GREY, 0.4) for side in BOTH),
        Box((0, -0.045, 0.11), (0.024, 0.015, 0.12), Ramp.GREY, 0.5),
        _barrel(0.29, 0.33, 0.018, Ramp.GREY, 0.5),
        _grip(0.04),
    ],
    Weapon.SHOTGUN: [
        *(_barrel(-0.06, 0.46, 0.031, Ramp.STEEL, 1.1, 0.031 * side) for side in BOTH),
        Box((0, -0.042, 0.14), (0.058, 0.026, 0.14), Ramp.BROWN, 1.05),
        Box((0, -0.01, -0.1), (0.06, 0.04, 0.05), Ramp.GREY, 0.8),
        Rod((0, -0.02, -0.14), (0, -0.09, -0.42), 0.052, Ramp.BROWN, 1.05),
        ball((0, 0.035, 0.44), 0.011, Ramp.YELLOW),
    ],
    Weapon.MACHINE_GUN: [
        *(
            Rod((0.045 * x, 0.045 * y, 0), (0.045 * x, 0.045 * y, 0.46), 0.018, Ramp.WHITE, 0.8)
            for x, y in (direction(i * TURN // 6) for i in range(6))
        ),
        *(_barrel(z, z + 0.03, 0.07, Ramp.GREY, 0.5) for z in (0.16, 0.37)),
        _barrel(-0.28, 0.02, 0.075, Ramp.STEEL, 0.8),
        *(_barrel(z, z + 0.015, 0.082, Ramp.GREY, 0.4) for z in (-0.1, -0.05, 0)),
        *(
            Rod((x, y, -0.1), (x, y, 0), 0.015, Ramp.YELLOW)
            for x, y in ((-0.09 - 0.02 * i, 0.02 - 0.026 * i) for i in range(6))
        ),
        _grip(-0.2),
    ],
    Weapon.PLASMA: [
        Box((0, -0.02, -0.14), (0.07, 0.06, 0.14), Ramp.STEEL, 0.8),
        Box((0, 0.04, -0.08), (0.03, 0.008, 0.05), Ramp.YELLOW, 1.2),
        _barrel(0, 0.44, 0.04, Ramp.GREY, 0.4),
        *(_barrel(0.04 + 0.085 * i, 0.07 + 0.085 * i, 0.078, Ramp.YELLOW, 1.15) for i in range(4)),
        _grip(-0.16),
    ],
    Weapon.ROCKET_LAUNCHER: [
        _barrel(-0.4, 0.36, 0.08, Ramp.MOSS),
        *(_barrel(z, z + 0.06, 0.094, Ramp.RED) for z in (-0.1, 0.3)),
        Ball((0, 0, 0.38), (0.06, 0.06, 0.1), Ramp.WHITE),
        Box((-0.04, 0.1, 0.12), (0.014, 0.03, 0.03), Ramp.GREY, 0.6),
        _grip(0.05),
    ],
    Weapon.ELECTRON_GUN: [
        Ball((0, -0.01, -0.12), (0.08, 0.075, 0.22), Ramp.BLUE),
        *(_barrel(z, z + 0.015, 0.082, Ramp.WHITE, 0.9) for z in (-0.1, -0.05)),
        _barrel(0, 0.4, 0.022, Ramp.WHITE),
        *(_barrel(0.1 + 0.08 * i, 0.11 + 0.08 * i, 0.08 - 0.012 * i, Ramp.CYAN) for i in range(3)),
        *(Rod((0.07 * i, 0, -0.05), (0.11 * i, 0.02, 0.42), 0.013, Ramp.WHITE) for i in BOTH),
        ball((0, 0, 0.42), 0.042, Ramp.CYAN, 1.4),
        _grip(-0.14, Ramp.STEEL),
    ],
}

OPEN_HAND: Model = [
    Ball((0, -0.07, 0.12), (0.085, 0.03, 0.09), Ramp.SKIN),
    *(
        Rod((0.04 * i, -0.07, 0.18), (0.058 * i, -0.01, 0.29), 0.019, Ramp.SKIN)
        for i in (-1.5, -0.5, 0.5, 1.5)
    ),
    Rod((0.06, -0.07, 0.09), (0.14, -0.02, 0.13), 0.022, Ramp.SKIN),
    Rod((0, -0.08, 0.08), (0.02, -0.12, -0.04), 0.048, Ramp.SKIN),
    Rod((0.02, -0.12, -0.04), (0.08, -0.2, -0.3), 0.06, Ramp.GREEN, 0.7),
]

MEDKIT: Model = [
    Box((0, 0.17, 0), (0.24, 0.17, 0.08), Ramp.WHITE, 1.1),
    Box((0, 0.17, -0.08), (0.13, 0.042, 0.006), Ramp.RED, 1.1),
    Box((0, 0.17, -0.08), (0.042, 0.13, 0.006), Ramp.RED, 1.1),
    Box((0, 0.36, 0), (0.08, 0.018, 0.02), Ramp.GREY, 0.7),
]

# The tailor was drunk: one side is longer, one strap slips, and no two buttons line up.
VEST: Model = [
    Box((0, 0.34, 0.06), (0.14, 0.2, 0.01), Ramp.BLUE, 0.45),
    Box((-0.12, 0.2, 0), (0.115, 0.17, 0.06), Ramp.BLUE, 1.1),
    Box((0.12, 0.26, 0), (0.105, 0.12, 0.06), Ramp.BLUE, 0.95),
    Rod((-0.08, 0.33, 0), (-0.15, 0.62, 0), 0.06, Ramp.BLUE, 1.1),
    Rod((0.08, 0.35, 0), (0.2, 0.55, 0), 0.05, Ramp.BLUE),
    Box((-0.13, 0.19, -0.08), (0.05, 0.04, 0.01), Ramp.ORANGE),
    *(
        ball((x, y, -0.09), 0.024, Ramp.YELLOW)
        for x, y in ((-0.01, 0.33), (0.05, 0.24), (-0.02, 0.12))
    ),
]

_RING = [
    (0.21 * x, 0.45 + 0.21 * y, 0.0) for x, y in (direction(i * TURN // 12) for i in range(13))
]
QUAD: Model = [  # a ring, open at the top, with a nail through it
    *(Rod(_RING[i], _RING[i + 1], 0.048, Ramp.VIOLET, 1.3) for i in range(12) if i not in (2, 3)),
    Ball((0, 0.26, -0.03), (0.052, 0.25, 0.05), Ramp.VIOLET, 1.4),
    Box((0, 0.45, -0.03), (0.08, 0.024, 0.03), Ramp.VIOLET, 1.4),
]

AMMUNITION: Model = [
    Box((0, 0.1, 0), (0.21, 0.1, 0.09), Ramp.ORANGE, 0.95),
    Box((0, 0.1, -0.09), (0.13, 0.035, 0.005), Ramp.GREY, 0.25),
    *(Ball((0.08 * i, 0.22, 0), (0.03, 0.13, 0.03), Ramp.YELLOW, 1.1) for i in range(-2, 3)),
]

ROCKET: Model = [
    Ball((0, 0, 0.05), (0.07, 0.07, 0.2), Ramp.WHITE, 0.8),
    ball((0, 0, 0.19), 0.052, Ramp.RED),
    Box((0, 0, -0.1), (0.13, 0.012, 0.05), Ramp.RED),
    Box((0, 0, -0.1), (0.012, 0.13, 0.05), Ramp.RED),
    Ball((0, 0, -0.2), (0.07, 0.07, 0.12), Ramp.FIRE, 1.3),
]
