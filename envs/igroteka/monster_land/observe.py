"""What an agent observes: only what the traveller sees or remembers."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.primitives import copy_items
from igroteka.engine.shuffles import bit_spreader
from igroteka.kit import (
    Bounds,
    Cells,
    Observation,
    Options,
    Record,
    Shape,
    clear,
    compiled,
    inlined,
    wide,
)
from igroteka.monster_land.bearings import (
    BEARING,
    THINGS,
    find_nearest,
    write_bearing,
    write_nearest,
)
from igroteka.monster_land.names import (
    ACTIONS,
    CARRIED,
    GOLD_IN,
    IS_ITEM,
    IS_MONSTER,
    IS_ROCK,
    IS_SPRING,
    IS_WATER,
    ITEMS,
    NUMBERS,
    POINT,
    SIDE,
    STORED,
    Cell,
    Duel,
    Mark,
    Phase,
    any_of,
)
from igroteka.monster_land.rules.choices import open_actions
from igroteka.monster_land.rules.daylight import is_night, moves_until_change
from igroteka.monster_land.rules.encounters import DIE, MONSTERS_PURSE, advantage, monster_strength
from igroteka.monster_land.rules.events import LARGEST_SHIFT, QUAKE_STEPS
from igroteka.monster_land.rules.land import is_gate_open
from igroteka.monster_land.rules.travel import FATAL_HITS, is_adrift
from igroteka.monster_land.state import Game, Roamer, World

REACH = 3  # of the window, to each side
WINDOW = 2 * REACH + 1
MOST_STRENGTH, MOST_GOLD = 30 * POINT, 100  # more than this looks alike

# The window's channels, each by remembered number.
CHANNELS = {
    "rock": IS_ROCK | any_of(Mark.LAND_GATE),
    "water": IS_WATER | any_of(Mark.UNSEEN_WATER, Mark.RIVER_GATE),
    "gold": any_of(Cell.GOLD, Cell.SUNKEN_GOLD),
    "item": IS_ITEM | any_of(Cell.BASE),
    "spring": IS_SPRING * (NUMBERS - Cell.ANCHAR) / 2,
    "harm": any_of(Cell.TRAP) + any_of(Cell.ANCHAR) / 2,
    "monster": IS_MONSTER * (NUMBERS // 10) / 10,
    "unseen": any_of(Mark.UNSEEN_LAND, Mark.UNSEEN_WATER),
}
_DEPTH = len(CHANNELS)
_CELL_CHANNELS = np.stack(list(CHANNELS.values()), axis=1).astype(np.float32).ravel()

_CARRIED_SHARES, _STORED_SHARES = (
    (np.arange(most + 1) * (1 / most)).astype(np.float32) for most in (CARRIED, STORED)
)
_GOLD_SHARES, _PLACES = (
    (np.arange(most + 1) / most).astype(np.float32) for most in (MOST_GOLD, SIDE - 1)
)
Floats = NDArray[np.float32]


class Sighting(Record):
    bearing: Annotated[Floats, Shape(BEARING), Bounds([0, -1, -1], 1)]
    in_sight: float


class Situation(Record):
    strength: float
    gold: float
    position: Annotated[Floats, Shape(2)]
    inventory: Annotated[Floats, Shape(ITEMS)]
    base_stock: Annotated[Floats, Shape(ITEMS)]
    phase: Annotated[Floats, Shape(len(Phase))]
    gate_open: float
    fresh_cell: float
    stream: Annotated[Floats, Shape(2)]  # adrift; hits in a row
    monster: Annotated[Floats, Shape(3), Bounds([0, 0, -1], 1)]  # Strength, gold, one's advantage
    duel: Annotated[Floats, Shape(1 + len(Duel))]  # surfaced; which duel
    shift: Annotated[Floats, Shape(2 * LARGEST_SHIFT + 1)]
    countdown: float
    wanderer: Sighting
    serpent: Sighting


class Vector(Situation):
    window: Annotated[Floats, Shape(WINDOW * WINDOW * _DEPTH)]
    nearest: Annotated[Floats, Shape(len(THINGS) * BEARING), Bounds([0, -1, -1] * len(THINGS), 1)]


class Grid(Situation):
    map: Annotated[Floats, Shape(SIDE, SIDE), Bounds(0, Cell.LAST_ROCK), Cells()]


class Clock(Record):
    night: float
    left: float  # the share of a day until dusk or dawn


class VectorWithClock(Vector):
    time_of_day: Clock


class GridWithClock(Grid):
    time_of_day: Clock


@compiled
def take_stock(game: Game, world: World) -> None:
    """Bring the outlook up to date. It is due after every change, and an action that is not open
    makes none."""
    game.outlook.actions[0] = open_actions(game)
    find_nearest(game, world.scratch[0].things)


@inlined
def write_vector(game: Game, world: World, seat: int, out: Vector) -> None:
    write_situation(game, out)
    top, left = game.row - REACH, game.column - REACH  # as locals they are not read again
    for down in range(WINDOW):
        row = game.known[min(max(top + down, 0), SIDE - 1)]
        for across in range(WINDOW):
            number = wide(row[min(max(left + across, 0), SIDE - 1)])
            place = (down * WINDOW + across) * _DEPTH
            copy_items(out.window, place, _CELL_CHANNELS, number * _DEPTH, _DEPTH)
    write_nearest(game, out.nearest)


@compiled
def write_grid(game: Game, world: World, seat: int, out: Grid) -> None:
    write_situation(game, out)
    for row in range(SIDE):
        for column in range(SIDE):
            out.map[row, column] = game.known[row, column]


_spread_actions = bit_spreader(range(ACTIONS))


@inlined
def write_mask(game: Game, world: World, seat: int, out: Any) -> None:
    _spread_actions(out, 0, game.outlook.actions, 0)


@inlined
def _write_sighting(game: Game, roamer: Roamer, out: Sighting) -> None:
    write_bearing(game, roamer.last_seen, out.bearing)
    out.in_sight = roamer.last_seen.exists & roamer.in_sight


@inlined
def write_situation(game: Game, out: Situation) -> None:
    clear(out.phase)
    clear(out.monster)
    clear(out.duel)
    clear(out.shift)
    out.strength = min(game.strength, MOST_STRENGTH) / MOST_STRENGTH
    out.gold = _GOLD_SHARES[min(game.gold, MOST_GOLD)]
    out.position[0], out.position[1] = _PLACES[game.row], _PLACES[game.column]
    for item in range(ITEMS):
        out.inventory[item] = _CARRIED_SHARES[game.pack[item]]
        out.base_stock[item] = _STORED_SHARES[game.stock[item]]
    out.phase[game.phase] = 1
    out.gate_open, out.fresh_cell = is_gate_open(game), game.fresh
    out.stream[0], out.stream[1] = is_adrift(game), game.stream_hits * (1 / FATAL_HITS)
    here = wide(game.known[game.row, game.column])
    if IS_MONSTER[here]:
        out.monster[0] = min(monster_strength(game, here), MOST_STRENGTH) / MOST_STRENGTH
        out.monster[1] = GOLD_IN[here] / MONSTERS_PURSE
        out.monster[2] = min(max(advantage(game, here) / (DIE * POINT), -1), 1)
    if game.phase == Phase.DUEL:
        out.duel[0], out.duel[1 + game.duel] = game.surfaced, 1
    elif game.phase == Phase.EARTHQUAKE:
        out.shift[game.shift + LARGEST_SHIFT] = 1
    counts = game.phase == Phase.DUEL or game.phase == Phase.EARTHQUAKE
    out.countdown = game.countdown / QUAKE_STEPS if counts else 0.0
    _write_sighting(game, game.wanderer, out.wanderer)
    _write_sighting(game, game.serpent, out.serpent)


@inlined
def _write_clock(game: Game, out: Clock) -> None:
    out.night, out.left = is_night(game), moves_until_change(game) / game.day_length


@compiled
def write_vector_with_clock(game: Game, world: World, seat: int, out: VectorWithClock) -> None:
    write_vector(game, world, seat, out)
    _write_clock(game, out.time_of_day)


@compiled
def write_grid_with_clock(game: Game, world: World, seat: int, out: GridWithClock) -> None:
    write_grid(game, world, seat, out)
    _write_clock(game, out.time_of_day)


def vector(options: Options) -> Observation:
    if options["day_length"]:
        return Observation.of_record(write_vector_with_clock, VectorWithClock)
    return Observation.of_record(write_vector, Vector)


def grid(options: Options) -> Observation:
    if options["day_length"]:
        return Observation.of_record(write_grid_with_clock, GridWithClock)
    return Observation.of_record(write_grid, Grid)
