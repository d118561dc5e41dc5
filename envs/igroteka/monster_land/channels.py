"""The `map` and `sight` observations: a byte for each thing that a cell may hold.

Floats would make the whole map four times as costly to write, and to learn from.
"""

import dataclasses
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.primitives import copy_items
from igroteka.engine.records import extended
from igroteka.kit import Bounds, Cells, Observation, Record, Shape, compiled, inlined, wide
from igroteka.monster_land import observe
from igroteka.monster_land.names import (
    GOLD_IN,
    IS_MONSTER,
    IS_ROCK,
    IS_SPRING,
    IS_SWAMP,
    IS_WATER,
    ITEM_NAMES,
    NUMBERS,
    SIDE,
    Cell,
    Mark,
    any_of,
)
from igroteka.monster_land.rules.daylight import is_night
from igroteka.monster_land.rules.serpents import RETREAT
from igroteka.monster_land.state import Game, Place, World

FULL = 255
MIDDLE = SIDE // 2  # the traveller's row and column in `map`
REACH = 2  # of `sight`, to each side
WINDOW = 2 * REACH + 1

# Each by remembered number, as a share of a full byte. No two numbers look alike.
CHANNELS = {
    "rock": IS_ROCK * (1 - (Cell.LAST_ROCK - NUMBERS) / 64) + any_of(Mark.LAND_GATE),
    "water": (IS_WATER | any_of(Mark.UNSEEN_WATER, Mark.RIVER_GATE)) - any_of(Cell.SHALLOWS) / 4,
    "swamp": IS_SWAMP * (NUMBERS - Cell.LAND) / (Cell.SHALLOWS - Cell.SWAMP),
    "unseen": any_of(Mark.UNSEEN_LAND, Mark.UNSEEN_WATER),
    "gold": any_of(Cell.GOLD, Cell.SUNKEN_GOLD),
    "trap": any_of(Cell.TRAP),
    "anchar": any_of(Cell.ANCHAR),
    "spring": IS_SPRING * (NUMBERS - Cell.ANCHAR) / 2,
    "monster": IS_MONSTER * (NUMBERS // 10) / 10,
    "purse": IS_MONSTER * GOLD_IN / 9,
    "built": any_of(Cell.BASE, Mark.LAND_GATE, Mark.RIVER_GATE),
    **{name: any_of(Cell.ITEM + item) for item, name in enumerate(ITEM_NAMES)},
    "wanderer": any_of(),
    "serpent": any_of(),
}
DEPTH = len(CHANNELS)
_WANDERER, _SERPENT = DEPTH - 2, DEPTH - 1
LOOKS = np.rint(FULL * np.stack(list(CHANNELS.values()), axis=1)).astype(np.uint8)
_LOOKS = LOOKS.ravel()

Bytes = NDArray[np.uint8]
Byte = Annotated[int, Bounds(0, FULL)]

_SITUATION = Observation.of_record(observe.write_situation, observe.Situation)
_LOWS = _SITUATION.space.low
_FACTORS = FULL / (_SITUATION.space.high - _LOWS)
SITUATION_SIZE, _AS_RECORD = len(_LOWS), _SITUATION.record
_REMEMBERED = ("position", "base_stock", "wanderer", "serpent")


def _bytes(*shape: int) -> Any:
    marks = [Cells(centred=True)] if len(shape) > 1 else []
    return Annotated[Bytes, Shape(*shape), Bounds(0, FULL), *marks]


def _view(left_out: tuple[str, ...], **fields: Any) -> tuple[Any, NDArray[np.intp]]:
    """A record that begins with parts of the situation; and where those lie in the situation."""
    parts = {name: np.r_[part] for name, part in _SITUATION.layout.items() if name not in left_out}
    sizes = {name: _bytes(len(places)) for name, places in parts.items()}
    return extended(Record, sizes | fields), np.concatenate(list(parts.values()))


_Map, _MAP_PLACES = _view(
    (), night=Byte, serpent_heading=_bytes(2), truce=Byte, map=_bytes(SIDE, SIDE, DEPTH)
)
_Sight, _SIGHT_PLACES = _view(
    _REMEMBERED, night=Byte, serpent_heading=_bytes(2), sight=_bytes(WINDOW, WINDOW, DEPTH)
)
# After the situation's parts come these, in a row.
_NIGHT, _WESTWARD, _EASTWARD, _TRUCE = range(4)


@inlined
def _write_common(game: Game, world: World, places: NDArray[np.intp], out: Bytes) -> None:
    numbers, after = world.scratch[0].situation, len(places)
    observe.write_situation(game, numbers.view(_AS_RECORD)[0])
    for i in range(after):
        out[i] = int((numbers[places[i]] - _LOWS[places[i]]) * _FACTORS[places[i]] + 0.5)
    out[after + _NIGHT] = FULL * is_night(game)
    out[after + _WESTWARD] = FULL * (game.serpent.in_sight and game.serpent_heading < 0)
    out[after + _EASTWARD] = FULL * (game.serpent.in_sight and game.serpent_heading > 0)


@compiled
def write_map(game: Game, world: World, seat: int, out: Bytes) -> None:
    """The land is rolled round, so all of it stays in view with the traveller in the middle."""
    _write_common(game, world, _MAP_PLACES, out)
    out[len(_MAP_PLACES) + _TRUCE] = FULL * game.serpent_away // (RETREAT + 1)
    first = len(out) - SIDE * SIDE * DEPTH
    for row in range(SIDE):
        for column in range(SIDE):
            place = first + _rolled(game, row, column)
            copy_items(out, place, _LOOKS, wide(game.known[row, column]) * DEPTH, DEPTH)
    _mark_on_map(game, game.wanderer.last_seen, out, first + _WANDERER)
    _mark_on_map(game, game.serpent.last_seen, out, first + _SERPENT)


_ROLLED = (np.arange(2 * SIDE) + MIDDLE) % SIDE  # by SIDE + the way from the traveller


@inlined
def _rolled(game: Game, row: int, column: int) -> int:
    down, across = _ROLLED[SIDE + row - game.row], _ROLLED[SIDE + column - game.column]
    return wide(down * SIDE + across) * DEPTH


@inlined
def _mark_on_map(game: Game, seen: Place, out: Bytes, channel: int) -> None:
    if seen.exists:
        out[channel + _rolled(game, seen.row, seen.column)] = FULL


@compiled
def write_sight(game: Game, world: World, seat: int, out: Bytes) -> None:
    _write_common(game, world, _SIGHT_PLACES, out)
    first = len(out) - WINDOW * WINDOW * DEPTH
    for down in range(-REACH, REACH + 1):
        for across in range(-REACH, REACH + 1):
            number = _in_sight(game, down, across)
            copy_items(out, first + _in_window(down, across), _LOOKS, number * DEPTH, DEPTH)
    if game.wanderer.in_sight:
        _mark_in_window(game, game.wanderer.place, out, first + _WANDERER)
    if game.serpent.in_sight:
        _mark_in_window(game, game.serpent.place, out, first + _SERPENT)


@inlined
def _in_sight(game: Game, down: int, across: int) -> int:
    """Within sight, what is remembered is what is seen now, but for a trap that was sprung."""
    row, column = game.row + down, game.column + across
    if max(abs(down), abs(across)) > game.settings.sight:
        return wide(Mark.UNSEEN_LAND)
    if not (0 <= row < SIDE and 0 <= column < SIDE):
        return wide(Cell.BORDER)
    number = wide(game.known[row, column])
    return wide(Cell.LAND) if number == Cell.TRAP else number


@inlined
def _in_window(down: int, across: int) -> int:
    return ((down + REACH) * WINDOW + across + REACH) * DEPTH


@inlined
def _mark_in_window(game: Game, place: Place, out: Bytes, channel: int) -> None:
    down, across = place.row - game.row, place.column - game.column
    if max(abs(down), abs(across)) <= REACH:
        out[channel + _in_window(down, across)] = FULL


def _flat(write: Any, view: Any) -> Observation:
    """The record gives the layout, and `out` is its bytes."""
    return dataclasses.replace(Observation.of_record(write, view, np.uint8), record=None)


MAP = _flat(write_map, _Map)
SIGHT = _flat(write_sight, _Sight)
