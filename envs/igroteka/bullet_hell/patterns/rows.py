"""The rows that patterns are packed into, at one difficulty. They refer to each other by number.

Angles are in degrees: 0 is down, 90 is right.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.names import DIFFICULTIES, Colour, Item
from igroteka.engine.records import Early
from igroteka.kit import Record, Records, Shape

NONE = 0  # as a row's number
OWN_ROWS = 8  # rows below this number are a game's own: its generated pattern
PROD = OWN_ROWS  # the emitter of the laser that a boss aims at a player who stays in one place
MAX_POINTS = 12
TITLE_BYTES = 48
KEEP = -1  # as a leg's speed, bullet or colour


class Origin(IntEnum):
    SHOOTER = 0
    FIELD = 1
    PLAYER = 2


class Aim(IntEnum):
    DOWN = 0
    PLAYER = 1
    OUTWARD = 2  # from a familiar's master, or along a bullet that splits


class Dye(IntEnum):
    """What takes the next of an emitter's colours."""

    VOLLEY = 0
    BULLET = 1
    LAYER = 2


class Leg(Record):
    """A stretch of a bullet's flight."""

    after: int  # frames since the last leg began
    bounce: bool  # it begins at a wall instead
    following: int
    aim: bool
    turn: float
    speed: float
    end_speed: float
    acceleration: float
    curve: float
    fall: float
    bullet: int
    colour: int
    split: int  # an emitter
    vanish: bool


class Emitter(Record):
    following: Annotated[int, Early()]  # the shooter's next emitter
    dice: int  # tells its random draws from those of the others
    form: int
    start: int
    stop: int
    every: int
    burst: int
    rest: Annotated[int, Early()]

    origin: int
    x: float
    y: float
    area_x: float
    area_y: float
    orbit: float
    orbit_spin: float
    radius: float
    radius_step: float
    mirror: bool

    aim: int
    angle: float
    angle_step: float
    spin: float
    swing: float
    swing_frames: int
    jitter: float

    count: int
    spread: float  # 360 is a ring
    scattered: bool  # each bullet draws its own place and angle
    wall: float
    gap: float
    layers: int
    layer_speed: float
    layer_angle: float
    sides: int
    petals: int
    petal_depth: float

    speed: float
    speed_step: float
    speed_jitter: float
    leg: int
    bullet: int
    colours: Annotated[NDArray[np.uint8], Shape(len(Colour))]
    colour_count: int
    dye: int

    laser: bool
    length: float
    width: float
    warning: int
    duration: int
    sweep: float


class Troop(Record):
    """A kind of enemy: a fairy of one wave, a boss during one attack, or a group of familiars."""

    role: int
    look: int  # a `Fairy` or a `Boss`
    colour: int
    health: float
    emitter: Annotated[int, Early()]
    escort: int  # its first group of familiars
    drops: Annotated[NDArray[np.int64], Shape(len(Item))]
    cancels: bool  # its death turns all bullets into stars

    path: Annotated[NDArray[np.float64], Shape(MAX_POINTS, 3)]  # x, y, frames to get there
    points: int
    wander_x: float
    wander_y: float
    chase: float
    # Frames for which a boss lets the player stay in one place; 0 is for ever.
    patience: Annotated[int, Early()]

    following: int  # from here on, for familiars: the master's next group
    count: int
    start: int
    every: int
    life: int
    radius: float
    drift: float
    squash: float
    angle: float
    spin: float


class Attack(Record):
    title: Annotated[NDArray[np.uint8], Shape(TITLE_BYTES)]  # UTF-8, padded with zeros
    kind: int
    survival: bool
    frames: int
    bonus: int
    stage: int  # where it belongs
    troops: Annotated[NDArray[np.int64], Shape(DIFFICULTIES)]  # the boss


class CueKind(IntEnum):
    ENEMY = 0
    ATTACK = 1
    END = 2


class Cue(Record):
    """An event of a stage. The stage's time stands still while a boss is there."""

    at: int
    kind: int
    row: int  # a troop or an attack
    shift_x: float
    shift_y: float
    mirrored: bool
    goes_on: bool  # the same boss has another attack
    bars_left: int  # after this one
    bar_before: float  # health in this bar's earlier sections
    bar_after: float  # and in its later ones
    gift: int  # an `Item` that the boss leaves when beaten, or -1


class Script(Record):
    title: Annotated[NDArray[np.uint8], Shape(TITLE_BYTES)]
    stage: int  # whose quota and bonus apply
    cues: Annotated[NDArray[np.int64], Shape(DIFFICULTIES)]  # the first


class OwnRows(Record):
    troops: Annotated[Records[Troop], Shape(3)]
    emitters: Annotated[Records[Emitter], Shape(OWN_ROWS)]
    legs: Annotated[Records[Leg], Shape(OWN_ROWS)]


def title_of(row: Attack | Script) -> str:
    return row.title.tobytes().rstrip(b"\0").decode()
