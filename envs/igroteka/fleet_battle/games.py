"""The records of the raid and the duel, whose battles have at most 200 units a side."""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.state import DuelSettings
from igroteka.fleet_battle.catalogue import KINDS, SHIPS
from igroteka.fleet_battle.state import Hull, Kind, Log, Roster, Traits
from igroteka.kit import DuelState, GameState, Record, Records, Shape, blank_array

MOST_UNITS = 200
MOST_CHANGES = 128
MOST_GUESSES = 4  # of a bot, at the other's next fleet
_WORDS = KINDS * blank_array(Kind, 0).itemsize // 8
SHARES = 5  # the levels of a share, from 0
MAIN, ALLY = 0, 1  # a side's fleets

SAVING, ORDER = SHIPS, SHIPS + 1  # the parts of a raid's action that follow the ships' shares


class Order(IntEnum):
    PASS = 0
    ATTACK = 1
    INFECT = 2
    DESTROY = 3


Fleet = Annotated[NDArray[np.int64], Shape(KINDS)]
Forces = Annotated[NDArray[np.int16], Shape(2, 2, KINDS)]  # by side, fleet and kind


class Battle(Record):
    """All that it takes to fight a battle again, and how it went."""

    forces: Forces
    key: np.uint64
    resources: int
    mission: int
    survivors: Forces
    result: int
    plunder: int
    mission_done: bool


class Planet(Record):
    forces: Forces  # the attacker's main fleet is left empty
    resources: int


class Purse(Record):
    """What a raider owns."""

    treasury: int
    tribute: int  # a turn, from infected planets
    ships: Fleet


class Changes(Record):
    """Where an episode's units differ from the catalogue's, by the 64-bit words of their kinds."""

    count: int
    places: Annotated[NDArray[np.uint16], Shape(MOST_CHANGES)]
    words: Annotated[NDArray[np.uint64], Shape(MOST_CHANGES)]


class Market(Record):
    """What the option of that name has drawn."""

    prices: Annotated[NDArray[np.uint8], Shape(KINDS)]  # as places in `market.PERCENTS`
    rapid_fire: Annotated[NDArray[np.uint8], Shape(KINDS, KINDS)]  # by target; 0 for none


class RaidSettings(Record):
    units: Changes


class Settings(DuelSettings):
    units: Changes


class Raid(GameState):
    turn: int
    purse: Purse
    planet: Planet
    report: Planet  # what the scouts make of it
    fought: bool  # in the last turn
    battle: Battle
    starting_worth: int
    wins: int
    draws: int
    losses: int
    plunder: int
    settings: RaidSettings
    market: Market


class Admiral(Record):
    credit: int  # change left over from purchases
    ships: Fleet
    bought: Fleet  # before the last battle
    destroyed: int  # the other's ships, at cost


class Duel(DuelState):
    actions: Annotated[NDArray[np.int64], Shape(2, SHIPS)]
    turn: int
    admirals: Annotated[Records[Admiral], Shape(2)]
    battle: Battle
    settings: Settings


class SmallArmy(Record):
    roster: Annotated[Records[Roster], Shape(1)]
    hulls: Annotated[Records[Hull], Shape(MOST_UNITS)]
    kinds: Annotated[NDArray[np.uint8], Shape(MOST_UNITS)]
    traits: Annotated[Records[Traits], Shape(MOST_UNITS)]
    marked: Annotated[NDArray[np.int32], Shape(MOST_UNITS)]


class Scratch(Record):
    armies: Annotated[Records[SmallArmy], Shape(2)]
    bought: Fleet
    trial: Battle  # from here on, the experts'
    purse: Purse
    plan: Annotated[NDArray[np.int64], Shape(ORDER + 1)]
    shares: Annotated[NDArray[np.int64], Shape(ORDER + 1)]
    guesses: Annotated[Records[Battle], Shape(MOST_GUESSES)]
    kinds: Annotated[NDArray[np.uint64], Shape(_WORDS)]  # as an episode amends them


class World(NamedTuple):
    kinds: Records[Kind]
    no_logs: Records[Log]
    scratch: Any
    has_market: bool
