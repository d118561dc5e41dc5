"""The record of an expedition."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.records import Lined
from igroteka.kit import GameState, Record, Shape
from igroteka.monster_land.names import ITEMS, SIDE

Map = Annotated[NDArray[np.uint8], Shape(SIDE, SIDE)]
Rows = Annotated[NDArray[np.int32], Shape(SIDE)]  # a bit for each column
Counts = Annotated[NDArray[np.int8], Shape(ITEMS)]


class Place(Record):
    exists: bool
    row: int
    column: int


class Roamer(Record):
    place: Place
    last_seen: Place
    in_sight: bool


class Settings(Record):
    entry: int
    event_rate: float
    sight: int
    num_levels: int
    start_level: int
    strength: float
    monster_strength: float
    maps: Annotated[NDArray[np.int64], Shape(2)]  # the first of the world's, and how many


class Outlook(Record):
    """What follows from the rest of the game, and is costly to find. `take_stock` keeps it."""

    actions: Annotated[NDArray[np.int64], Shape(1)]  # a bit for each that is open
    ranks: Annotated[NDArray[np.uint16], Shape(24)]  # of the way to the nearest of each thing


class Game(GameState):
    phase: int
    row: int
    column: int
    strength: int
    gold: int
    pack: Counts
    stock: Counts  # the base's
    fresh: bool  # the cell underfoot was drawn again, and acts only when next entered
    world_due: bool  # these three wait for an encounter's end
    earthquake_due: bool
    serpent_due: bool
    moves: int
    gold_left: int  # on the map or with monsters
    stream_hits: int  # in a row
    banks: int  # a bit for each that the traveller has walked
    achievements: int  # a bit for each
    deeds: int  # the same for the last step, repeats included
    news: int
    ending: int

    countdown: int  # steps until the serpent arrives, or the earthquake stops
    duel: int
    surfaced: bool
    shift: int

    base_place: Place
    land_gate: Place
    wanderer: Roamer
    serpent: Roamer
    serpent_heading: int  # along the row, 1 or -1
    serpent_away: int  # moves until it attacks again
    serpent_is_not: int  # the places of its lap that what was seen rules out; see `patrol`
    day_length: int  # in moves; 0 is a day without end
    settings: Settings
    level_index: int

    outlook: Outlook
    known: Annotated[NDArray[np.uint8], Lined(SIDE, SIDE)]  # what the traveller sees or remembers
    trodden: Rows  # cells that were entered since they were drawn, and so hide no trap
    cells: Map
    beneath: Map  # the earlier number under the base or an item that was put down; else 0


class World(NamedTuple):
    pays_achievements: bool
    day_length: int
    maps: NDArray[np.uint8]  # the user's
    scratch: NDArray[Any]
