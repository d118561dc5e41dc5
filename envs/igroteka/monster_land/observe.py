"""What an agent observes: only what the traveller sees or remembers."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.primitives import copy_items
from igroteka.engine.vectors import RUN, bit_spreader, look_up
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
from igroteka.monster_land.names import (
    ACTIONS,
    CARRIED,
    GOLD_IN,
    IS_ITEM,
    IS_MONSTER,
    IS_ROCK,
    IS_SPRING,
    IS_WATER,
    ITEM_NAMES,
    ITEMS,
    MIDSTREAM,
    POINT,
    SIDE,
    STORED,
    Cell,
    Duel,
    Mark,
    Phase,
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

NUMBERS = np.arange(256)


def any_of(*numbers: int) -> NDArray[np.bool_]:
    return np.isin(NUMBERS, numbers)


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

# The things to whose nearest there is a bearing.
THINGS = {
    "gold": any_of(Cell.GOLD),
    "sunken_gold": any_of(Cell.SUNKEN_GOLD),
    "unseen_land": any_of(Mark.UNSEEN_LAND),
    "spring": IS_SPRING,
    "anchar": any_of(Cell.ANCHAR),
    "monster": IS_MONSTER,
    "base": any_of(Cell.BASE),
    "land_gate": any_of(Mark.LAND_GATE),
    "river_gate": any_of(Mark.RIVER_GATE),
    **{name: any_of(Cell.ITEM + item) for item, name in enumerate(ITEM_NAMES)},
}
_THINGS = len(THINGS)
_THING_OF = np.stack([*THINGS.values(), NUMBERS >= 0]).argmax(axis=0).astype(np.uint8)


def _farthest_first() -> NDArray[np.uint16]:
    """For each cell, the inner cells by falling distance: the last of a kind is the nearest."""
    down, across = (abs(axis[:, None] - axis) for axis in np.divmod(np.arange(SIDE * SIDE), SIDE))
    distance = np.maximum(down, across) * 2 * SIDE + down + across
    inner = np.arange(SIDE * SIDE, dtype=np.uint16).reshape(SIDE, SIDE)[1:-1, 1:-1].ravel()
    return np.ascontiguousarray(inner[np.argsort(-distance[:, inner], axis=1, kind="stable")])


_FARTHEST_FIRST = _farthest_first()
_CARRIED_SHARES, _STORED_SHARES = (
    (np.arange(most + 1) * (1 / most)).astype(np.float32) for most in (CARRIED, STORED)
)
_GOLD_SHARES, _PLACES = (
    (np.arange(most + 1) / most).astype(np.float32) for most in (MOST_GOLD, SIDE - 1)
)
_NOWHERE = SIDE * SIDE
_INVERSES = 1 / np.maximum(np.arange(SIDE + 1), 1)


def _bearings() -> NDArray[np.float32]:
    """For each way from one cell to another: its nearness, 1 / (1 + steps), and how far south and
    east it goes, the longer part being 1 or -1. Zeros follow, for nothing known."""
    down, across = np.mgrid[1 - SIDE : SIDE, 1 - SIDE : SIDE].reshape(2, -1)
    steps = np.maximum(abs(down), abs(across))
    parts = _INVERSES[steps + 1], down * _INVERSES[steps], across * _INVERSES[steps]
    return np.append(np.stack(parts, axis=1), [0, 0, 0]).astype(np.float32)


_BEARING, _BEARINGS = 3, _bearings()
_SPAN = 2 * SIDE - 1
_NO_STEP, _NO_WAY = _SPAN * _SPAN // 2, _SPAN * _SPAN
# Cells numbered so that a difference tells the way; the last is `_NOWHERE`.
_SPREAD = np.append(np.add.outer(np.arange(SIDE) * _SPAN, np.arange(SIDE)), 2 * _NO_WAY)

Floats = NDArray[np.float32]


class Nearest(Record):
    cells: Annotated[NDArray[np.uint16], Shape(_THINGS + 1)]  # the last collects all else
    things: Annotated[NDArray[np.uint8], Shape(SIDE * SIDE)]  # by cell


class Sighting(Record):
    bearing: Annotated[Floats, Shape(_BEARING), Bounds([0, -1, -1], 1)]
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
    nearest: Annotated[Floats, Shape(_THINGS * _BEARING), Bounds([0, -1, -1] * _THINGS, 1)]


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
    nearest, things = world.scratch[0].nearest.cells, world.scratch[0].nearest.things
    known, here = game.known.reshape(SIDE * SIDE), game.row * SIDE + game.column
    for start in range(0, SIDE * SIDE - SIDE, RUN):  # the last row is border
        look_up(things, start, known, start, _THING_OF, 0)
    for thing in range(_THINGS):
        nearest[thing] = _NOWHERE
    order = _FARTHEST_FIRST[here]
    for first in range(0, len(order), SIDE - 2):
        for i in range(SIDE - 2):  # a short loop is unrolled
            cell = order[first + i]
            nearest[things[cell]] = cell
    nearest[_THING_OF[Mark.LAND_GATE]] = game.land_gate.row * SIDE + game.land_gate.column
    nearest[_THING_OF[Mark.RIVER_GATE]] = MIDSTREAM * SIDE
    for thing in range(_THINGS):
        way = wide(_SPREAD[nearest[thing]]) - wide(_SPREAD[here]) + _NO_STEP
        game.outlook.ways[thing] = min(way, _NO_WAY) * _BEARING
    game.outlook.actions[0] = open_actions(game)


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
    for thing in range(_THINGS):
        way = wide(game.outlook.ways[thing])
        copy_items(out.nearest, thing * _BEARING, _BEARINGS, way, _BEARING)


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
    seen = roamer.last_seen
    way = (seen.row - game.row) * _SPAN + seen.column - game.column + _NO_STEP
    copy_items(out.bearing, 0, _BEARINGS, (way if seen.exists else _NO_WAY) * _BEARING, _BEARING)
    out.in_sight = seen.exists & roamer.in_sight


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
