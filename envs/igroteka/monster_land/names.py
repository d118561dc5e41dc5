"""What the numbers on the map mean, and the game's other names."""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

SIDE = 20
MIDSTREAM = 10  # the river's middle row
POINT = 100  # Strength is kept in hundredths
CARRIED, STORED = 4, 9  # the most items in the pack, and in the base


class Cell(IntEnum):
    """A cell's number; of a range, the first. Any number without a meaning is land."""

    MONSTER = 10  # the tens are a third of its Strength, the units its gold
    TRAP = 110
    ANCHAR = 111
    LAST_SIP = 112
    SPRING = 113
    BASE = 120
    GOLD = 130
    ITEM = 131
    LAND = 170
    SWAMP = 171
    SHALLOWS = 179
    WATER = 180
    SUNKEN_GOLD = 181
    ROCK = 182
    BORDER = 190
    LAST_ROCK = 200


class Mark(IntEnum):
    """Numbers that stand only on the remembered map."""

    UNSEEN_LAND = 0  # seen from afar: anything may lie there
    UNSEEN_WATER = 1
    LAND_GATE = 2
    RIVER_GATE = 3


class Item(IntEnum):
    """An item's cell is `Cell.ITEM` plus this."""

    AXE = 0
    SWORD = 1
    SPEAR = 2
    HELMET = 3
    JACKET = 4
    BOOTS = 5
    KEY = 6
    MAP = 7
    BOMB = 8
    OAR = 9
    BOAT = 10


ITEMS = len(Item)
ITEM_NAMES = tuple(item.name.lower() for item in Item)


NUMBERS = np.arange(256)


def any_of(*numbers: int) -> NDArray[np.bool_]:
    return np.isin(NUMBERS, numbers)


def _between(first: int, last: int) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    return np.array([first <= number <= last for number in range(256)])


# By number.
IS_MONSTER = _between(Cell.MONSTER, Cell.TRAP - 1)
IS_SPRING = _between(Cell.LAST_SIP, Cell.SPRING)
IS_ITEM = _between(Cell.ITEM, Cell.ITEM + Item.BOAT)
IS_SWAMP = _between(Cell.SWAMP, Cell.SHALLOWS - 1)
IS_WATER = _between(Cell.SHALLOWS, Cell.SUNKEN_GOLD)
IS_ROCK = _between(Cell.ROCK, Cell.LAST_ROCK)
IS_BARE = ~(  # plain land or swamp, with nothing on it
    _between(Cell.MONSTER, Cell.SPRING)
    | _between(Cell.BASE, Cell.BASE)
    | _between(Cell.GOLD, Cell.ITEM + Item.BOAT)
    | IS_WATER
    | IS_ROCK
)
GOLD_IN = np.where(
    IS_MONSTER, np.arange(256) % 10, np.isin(range(256), (Cell.GOLD, Cell.SUNKEN_GOLD))
)

# Rows and columns of a step, in the order of the actions.
STEPS = np.array([(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)])


class Action(IntEnum):
    NORTH = 0
    NORTH_EAST = auto()
    EAST = auto()
    SOUTH_EAST = auto()
    SOUTH = auto()
    SOUTH_WEST = auto()
    WEST = auto()
    NORTH_WEST = auto()
    WAIT = auto()
    PICK_UP = auto()
    DRINK = auto()
    READ_MAP = auto()
    BUILD_BASE = auto()
    REMOVE_BASE = auto()
    FERRY = auto()
    FIGHT = auto()
    EVADE = auto()
    PAY = auto()
    REFUSE = auto()
    RANSOM = auto()
    KILL = auto()
    FELL_FOR_STRENGTH = auto()
    FELL_FOR_BOAT = auto()
    LEAVE = auto()
    THROW = auto()
    STOP = auto()
    ENTER_BY_LAND = auto()
    ENTER_BY_RIVER = auto()


# Two runs of actions follow, with one for each item.
PUT_DOWN = len(Action)  # on the ground, or into the base
TAKE = PUT_DOWN + ITEMS  # at the entry, or out of the base
ACTIONS = TAKE + ITEMS
ACTION_NAMES = (
    *(action.name.lower() for action in Action),
    *(f"{verb}_{item}" for verb in ("put_down", "take") for item in ITEM_NAMES),
)


class Phase(IntEnum):
    WALKING = 0
    CHOOSING_GATE = auto()
    PACKING = auto()
    MONSTER = auto()
    BEATEN = auto()
    VICTORIOUS = auto()
    ANCHAR = auto()
    DUEL = auto()
    EARTHQUAKE = auto()


class Duel(IntEnum):
    ENTERING = 0
    LEAVING = auto()
    ROAMING = auto()


class Ending(IntEnum):
    NONE = 0
    WON = auto()
    ESCAPED = auto()
    EXHAUSTION = auto()  # the deaths: by walking, or by dragging the boat
    ROCK = auto()
    MONSTER = auto()
    ANCHAR = auto()
    SERPENT = auto()
    STORM = auto()
    DROUGHT = auto()
    DROWNING = auto()
    SHIPWRECK = auto()
    BURIAL = auto()


class Achievement(IntEnum):
    FIND_GOLD = 0
    CARRY_10_GOLD = auto()
    CARRY_30_GOLD = auto()
    RAISE_SUNKEN_GOLD = auto()
    PICK_UP_ITEM = auto()
    READ_MAP = auto()
    DRINK = auto()
    DRAIN_SPRING = auto()
    DISARM_TRAP = auto()
    CUT_OUT_OF_TRAP = auto()
    SLIP_PAST_MONSTER = auto()
    BEAT_MONSTER = auto()
    BEAT_STRONGER_MONSTER = auto()
    PAY_MONSTER = auto()
    TAKE_RANSOM = auto()
    FELL_ANCHAR_FOR_STRENGTH = auto()
    BUILD_BOAT = auto()
    BLAST_ROCK = auto()
    BUILD_BASE = auto()
    STORE_ITEM = auto()
    FETCH_ITEM = auto()
    SPEAR_SERPENT = auto()
    RIDE_STREAM = auto()
    WALK_BOTH_BANKS = auto()
    RIDE_FERRY = auto()
    SHELTER_FROM_WEATHER = auto()
    CALM_EARTHQUAKE = auto()
    ESCAPE = auto()
    WIN = auto()


class News(IntEnum):
    """What befell the traveller in a step, besides deeds that are achievements."""

    HIT_ROCK = 0
    TRAPPED = auto()
    STUNG = auto()
    MAP_RUINED = auto()
    BOOTS_RUINED = auto()
    BOMB_WENT_OFF = auto()
    SPEAR_MISSED = auto()
    BOAT_SMASHED = auto()
    STORM = auto()
    DROUGHT = auto()
    LAND_SHIFTED = auto()
    BASE_DESTROYED = auto()
