"""The game's names and numbers. Lengths are in cells, times in ticks, harm in health points."""

from enum import IntEnum

import numpy as np

from igroteka.engine.angles import DEGREE

SECOND = 30  # ticks


class Control(IntEnum):
    """The parts of an action."""

    MOVE = 0
    TURN = 1
    STRAFE = 2
    FIRE = 3
    WEAPON = 4  # 0 keeps it; otherwise its key, which is its number + 1


FORWARD, BACK = 1, 2
TO_LEFT, TO_RIGHT = 1, 2


class Weapon(IntEnum):
    MELEE = 0
    PISTOL = 1
    SHOTGUN = 2
    MACHINE_GUN = 3
    PLASMA = 4
    ROCKET_LAUNCHER = 5
    ELECTRON_GUN = 6


class Item(IntEnum):
    """By their numbers in `level.dat`."""

    MEDKIT = 1
    ARMOUR = 2
    QUAD_DAMAGE = 3
    MAGIC = 4
    PISTOL = 5
    SHOTGUN = 6
    MACHINE_GUN = 7
    PLASMA = 8
    ROCKET_LAUNCHER = 9
    ELECTRON_GUN = 10
    AMMUNITION = 11


class Stun(IntEnum):
    """From the strongest to the weakest."""

    NONE = 0
    PARALYSIS = 1
    SPIN = 2
    STRANGE = 3
    SLOWNESS = 4
    INERTIA = 5
    INVERSION = 6
    NOSTALGIA = 7
    DIZZINESS = 8
    HALLUCINATION = 9


WEAPONS, ITEM_KINDS, STUNS = len(Weapon), len(Item), len(Stun) - 1
WEAPON_ITEM = Item.PISTOL - Weapon.PISTOL  # an item's number, less its weapon's

# Bodies
RADIUS = 0.3
FULL_HEALTH = 100.0
RUN_SPEED = 0.12  # a tick; also sideways
BACK_SPEED = 0.09
FASTEST = 4.0  # times those: a tick must stay under two of `LONGEST_STRIDE`
LONGEST_STRIDE = 0.25  # under `RADIUS`, so that it cannot end inside a wall
TURN_GAIN = 1 * DEGREE  # a held key turns this much more on each tick,
TURN_TICKS = 7  # for this many ticks
HALF_VIEW = 45 * DEGREE
DEAD_TIME = SECOND
PAIN_TIME = 8  # how long a hit is felt, and a shot is seen
FLASH_TIME = 3

# Weapons. An array of two is without Quad Damage, then with it.
_WEAPON = np.dtype(
    [
        ("damage", np.float64, 2),  # a bullet's; a rocket's at its centre; melee's a tick
        ("period", np.int64, 2),  # from one shot to the next
        ("bullets", np.int64, 2),  # a shot
        ("spread", np.int64, 2),  # to each side: random, but fixed for plasma
        ("reach", np.float64),
        ("speed", np.float64),  # a tick; 0 hits at once
        ("rounds", np.int64),  # that come with the weapon
        ("refill", np.int64),  # from a box of ammunition
        ("capacity", np.int64),
    ],
    align=True,
)
ARSENAL = np.array(
    [
        ((2, 6), (1, 1), (1, 1), (0, 0), 1.0, 0, 0, 0, 0),  # melee
        ((12, 12), (12, 4), (1, 1), (1 * DEGREE, 1 * DEGREE), 200, 0, 20, 20, 60),  # pistol
        ((8, 8), (27, 27), (8, 20), (8 * DEGREE, 16 * DEGREE), 200, 0, 8, 8, 24),  # shotgun
        ((7, 7), (3, 3), (1, 3), (3 * DEGREE, 3 * DEGREE), 200, 0, 60, 50, 180),  # machine gun
        ((14, 14), (4, 4), (1, 3), (0, 25 * DEGREE), 27, 0.45, 40, 30, 120),  # plasma
        ((75, 75), (24, 3), (1, 1), (0, 0), 21, 0.35, 6, 5, 20),  # rocket launcher
        ((3, 9), (1, 1), (1, 1), (0, 0), 8, 0, 90, 60, 240),  # electron gun
    ],
    _WEAPON,
)
MELEE_ARC = 30 * DEGREE  # to each side
# The tongs bite BITES times in BITE_CYCLE ticks, each time with the drill's damage since the last.
# A duel turns on how whole bites round against a full health bar: this rhythm makes it even.
BITES, BITE_CYCLE = 8, 71
MISSILE_RADIUS = 0.1
SPLASH_RADIUS = 1.6  # from the blast to the edge of a body

# Items
PICKUP_REACH = 0.55
MEDKIT_HEALTH = 0.3 * FULL_HEALTH
FULL_ARMOUR = 100.0  # damage that it can absorb
ARMOUR_SHARE = 0.5
QUAD_TIME = 12 * SECOND
RETURN_TIME = SECOND * np.array([0, 15, 25, 45, 40, 12, 12, 12, 15, 20, 20, 10])  # by item

# Stuns
STUN_TIME = SECOND * np.array([0, 3, 4, 5, 6, 7, 8, 9, 10, 11])
SPIN_RATE = 17 * DEGREE  # a tick
SLOWNESS = 3  # times slower
SKID = 0.04  # the share of the wanted change of velocity that a tick brings under inertia
SKID_TURN = 0.15  # the same for the rate of turning
SWAY = 25 * DEGREE  # of a dizzy view, to each side
SWAY_PERIOD = 45
VIEW_STRIPS = 16  # tears cover whole strips of the view, about half of them
VISION_TIME = 20  # until tears or phantoms change
