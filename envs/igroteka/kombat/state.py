"""The record of a match."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.records import Early, Lined, Live
from igroteka.engine.simd import REGISTER_WIDTH
from igroteka.engine.state import DuelSettings
from igroteka.kit import DuelState, Record, Records, Shape
from igroteka.kombat.tables import WEAPONS, Control

MAX_SIDE = 128
MAX_ITEMS = 256
AT_ONCE = REGISTER_WIDTH  # items or rays that are taken at once
STARTS = 4
MAX_CELLS = (MAX_SIDE + 2) ** 2  # with a ring of wall around the grid
MAX_MISSILES = 48  # a player: Quad plasma, the busiest weapon, keeps 45 in the air
MEMORY = 16  # ticks for which a glimpse is kept


class Start(Record):
    x: float
    y: float
    heading: int


class Items(Record):
    """An array for each property, so that one instruction tests many items."""

    x: Annotated[NDArray[np.float64], Lined(MAX_ITEMS), Early()]
    y: Annotated[NDArray[np.float64], Lined(MAX_ITEMS), Early()]
    kind: Annotated[NDArray[np.int32], Lined(MAX_ITEMS), Early()]
    # The tick from which it lies there; and the same as far as each player knows.
    back_at: Annotated[NDArray[np.int32], Lined(MAX_ITEMS), Early()]
    expected_at: Annotated[NDArray[np.int32], Lined(2, MAX_ITEMS), Early()]


class Arena(Record):
    width: int
    height: int
    item_count: int
    # A bit for each cell, set for a wall, by `cell_index`. A small arena fits one cache line.
    walls: Annotated[NDArray[np.uint32], Shape((MAX_CELLS + 63) // 64 * 2), Early()]
    starts: Annotated[Records[Start], Shape(STARTS)]
    items: Annotated[Items, Live("item_count")]


class Level(Record):
    arena: Arena
    textures: Annotated[NDArray[np.uint8], Shape(MAX_CELLS)]  # by `cell_index`


class Missile(Record):
    x: float
    y: float
    heading: int
    weapon: int
    age: int


class Blast(Record):
    """A player's latest rocket explosion, for pictures."""

    x: float
    y: float
    until: int


class Glimpse(Record):
    """The other player as one sees them on one tick, the errors of a stun included."""

    seen: bool  # in one's own view
    known: bool  # seen, or peeked at; if not, the rest is as it was when last known
    heading: int
    x: float
    y: float
    vx: float
    vy: float
    tick: int  # when last known


class Tally(Record):
    frags: int
    deaths: int
    damage_dealt: float
    damage_taken: float
    shots: int
    hits: int
    pickups: int
    spells: int
    frags_by_weapon: Annotated[NDArray[np.int64], Shape(WEAPONS)]


class Player(Record):
    """All of it starts anew with each life."""

    x: float
    y: float
    vx: float
    vy: float
    heading: int
    turn_rate: float  # a tick; positive is to the right
    turn_held: int  # ticks; negative for the left key
    health: float
    armour: float
    dead_for: int  # ticks until the next life; 0 while alive
    weapon: int
    cooldown: int
    closing: int  # the tongs' phase: they bite when it comes round past 0
    quad: int  # this and the next three count down in ticks
    pain: int
    flash: int
    stunned_for: int
    stun: int
    stun_key: np.uint64  # decides the tears and the phantoms
    magic: bool
    casting: bool
    owned: Annotated[NDArray[np.uint8], Shape(WEAPONS)]
    rounds: Annotated[NDArray[np.int64], Shape(WEAPONS)]


class Settings(DuelSettings):
    level: int
    num_levels: int
    start_level: int
    frag_limit: int
    match_seconds: int
    pistol_rounds: int
    repeat_action_probability: float
    run_speed: float
    damage: Annotated[NDArray[np.float64], Shape(WEAPONS)]


class Game(DuelState):
    tick: int
    level: int  # a position in the world's `levels`
    level_index: int
    actions: Annotated[NDArray[np.int64], Shape(2, len(Control))]
    settings: Settings
    players: Annotated[Records[Player], Shape(2)]
    tallies: Annotated[Records[Tally], Shape(2)]
    blasts: Annotated[Records[Blast], Shape(2)]
    missile_count: Annotated[NDArray[np.int64], Shape(2)]
    glimpses: Annotated[Records[Glimpse], Shape(MEMORY, 2)]  # [tick % MEMORY, seat]
    missiles: Annotated[Records[Missile], Shape(2, MAX_MISSILES), Live("missile_count")]
    arena: Arena


class World(NamedTuple):
    shaped: bool
    peek: bool
    frame_skip: int
    levels: Records[Level]  # the first stands for a generated arena
    menu: NDArray[np.int64]
    scratch: NDArray[Any]
