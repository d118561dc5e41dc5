"""The records of a battle. Attack, shield and armour are whole thousandths, so sums are exact."""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.kit import Record, Records, Shape

POINT = 1000.0
ROUNDS = 8
MAX_FLEETS = 16  # a side
MAX_KINDS = 64  # in one battle
MAX_ABILITIES = 4
MAX_COMMENTS = 500  # a fleet
DRAWS = 512
ROLL_BITS = 28  # of a shot's random word, for rapid fire; the others pick its target

ATTACKER, DEFENDER = 0, 1
SIDES = ("attacker", "defender")


class Result(IntEnum):
    ATTACKER_WINS = 0
    DEFENDER_WINS = 1
    DRAW = 2


class Mission(IntEnum):
    ATTACK = 0
    INFECT = 1
    DESTROY_PLANET = 2
    DESTROY_MOON = 3


class Ability(Record):
    damage: float
    pierces: bool
    attack: float  # the changes that it makes
    shield: float


class Kind(Record):
    attack: float
    shield: float
    armour: float
    healing: float  # armour regained in a round
    priority: bool
    pierces: bool
    alters: bool  # an ability changes its target
    cargo: int
    cost: int
    missions: int  # a bit for each that it can carry out
    ability_count: int
    abilities: Annotated[Records[Ability], Shape(MAX_ABILITIES)]
    again: Annotated[NDArray[np.uint32], Shape(MAX_KINDS)]  # a roll below this fires again


class Hull(Record):
    shield: float
    armour: float  # at or below 0 the unit is lost, once the round is over


class Traits(Record):
    """A unit's own numbers, which are kept only while the enemy can change them."""

    attack: float
    next_attack: float
    next_shield: float


class Group(Record):
    """The units of one kind in one fleet. They lie together, in the order of the groups."""

    fleet: int
    kind: int
    count: int


class Dice(Record):
    """A run of a round's random draws, made ahead. A bot's trial battles all meet the same ones."""

    key: np.uint64
    first: int
    count: int
    draws: Annotated[NDArray[np.uint64], Shape(DRAWS)]


class Roster(Record):
    units: int
    marked: int  # priority targets that are still listed
    alters: bool  # some unit has an ability that changes its target
    altered: bool
    group_count: int
    dice: Annotated[Records[Dice], Shape(ROUNDS)]  # for the shots at this side
    groups: Annotated[Records[Group], Shape(MAX_FLEETS * MAX_KINDS)]


class Army(NamedTuple):
    """A side. The tasks keep one of a fixed size, as a record with the same fields."""

    roster: Records[Roster]  # of one
    hulls: Records[Hull]
    kinds: NDArray[np.uint8]
    traits: Records[Traits]
    marked: NDArray[np.int32]


class Deed(IntEnum):
    SHOT = 0
    STRIKE = 1  # an ability's damage
    ATTACK_CHANGE = 2
    SHIELD_CHANGE = 3


class Comment(Record):
    number: int  # of the round, from 0
    deed: int
    kind: int
    target: int  # its kind
    absorbed: float
    amount: float  # armour taken, or the change made
    fatal: bool


class Totals(Record):
    """Of one side in one round."""

    shots: int
    abilities: int
    absorbed: float  # by the enemy's shields
    damage: float  # to the enemy's armour
    left: Annotated[NDArray[np.int64], Shape(MAX_FLEETS, MAX_KINDS)]


class Log(Record):
    number: int  # of the round that is being fought
    totals: Annotated[Records[Totals], Shape(ROUNDS, 2)]
    deeds: Annotated[NDArray[np.int64], Shape(2, MAX_FLEETS)]  # with those that were not kept
    comments: Annotated[Records[Comment], Shape(2, MAX_FLEETS, MAX_COMMENTS)]


Counts = NDArray[Any]  # by fleet and kind
