"""A chart of the land, pieced together from an episode's `vector` observations and nothing else.

It is an agent's memory, and no part of the game. The `planner` network finds its routes on it.
"""

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.compiling import cached_njit
from igroteka.kit import Observation, compiled
from igroteka.monster_land import observe
from igroteka.monster_land.bearings import BEARING, THINGS
from igroteka.monster_land.names import MIDSTREAM, SIDE, Cell, Mark, Phase, any_of
from igroteka.monster_land.observe import CHANNELS, REACH, WINDOW
from igroteka.monster_land.rules.patrol import LAP, later, places_within

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]

CELLS = SIDE * SIDE
CHART_SIZE = CELLS + 2
# A memory has a look for each cell, and then these. A float holds only half a lap's bits.
_LAP_LOW, _LAP_HIGH, _WAS_WALKING, MEMORY_SIZE = range(CELLS, CELLS + 4)
_HALF_LAP = LAP // 2
# What a cell is remembered as. An `item` is one whose name no bearing has told.
LOOKS = ("uncharted", "land", "trodden", "rock", "water", "unseen_water", "trap", "item", *THINGS)
_LAND, _TRODDEN, _ROCK, _WATER, _ITEM = map(
    LOOKS.index, ("land", "trodden", "rock", "water", "item")
)
_BASE, _FIRST_ITEM, _FIRST_THING = LOOKS.index("base"), LOOKS.index("axe"), LOOKS.index("gold")

# A kind is a look, but some count apart by where they are, and water does near the serpent.
_ZONES = "home", "river", "far"  # home is the land gate's bank
_ZONED = "uncharted", "unseen_water", "gold", "sunken_gold", "unseen_land", "anchar"
_NAMES = [[f"{zone}_{look}" if look in _ZONED else look for zone in _ZONES] for look in LOOKS]
KINDS = (*dict.fromkeys(name for row in _NAMES for name in row), "by_serpent", "near_serpent")
_KIND_OF = np.array([[KINDS.index(name) for name in row] for row in _NAMES], np.uint8)
_BY_SERPENT, _NEAR_SERPENT = len(KINDS) - 2, len(KINDS) - 1
_IS_WET = np.isin(LOOKS, ("water", "unseen_water", "sunken_gold"))

_DEPTH = len(CHANNELS)
_SHOWN = THINGS | {  # the numbers of each look, or some of them
    "land": any_of(Cell.LAND),
    "rock": any_of(Cell.ROCK),
    "water": any_of(Cell.WATER),
    "unseen_water": any_of(Mark.UNSEEN_WATER),
    "trap": any_of(Cell.TRAP),
    "item": any_of(Cell.BASE),
}
_HARM = list(CHANNELS).index("harm")


def _looks_by_channels() -> Bytes:
    """By a bit for each channel that is set, and one for full harm. Of two, the general look."""
    channels = np.stack([*CHANNELS.values(), CHANNELS["harm"] == 1], axis=1) > 0
    codes, looks = channels @ (1 << np.arange(_DEPTH + 1)), np.zeros(2 << _DEPTH, np.uint8)
    for look, numbers in _SHOWN.items():
        looks[codes[numbers]] = LOOKS.index(look)
    return looks


_LOOK_OF = _looks_by_channels()
LAYOUT = Observation.of_record(observe.write_vector, observe.Vector).layout
_POSITION, _SERPENT, _WINDOW, _NEAREST = (
    LAYOUT[part].start for part in ("position", "serpent", "window", "nearest")
)
_WALKING = LAYOUT["phase"].start + int(Phase.WALKING)
_THINGS, _LAND_GATE = len(THINGS), _NEAREST + BEARING * list(THINGS).index("land_gate")


def draw(observations: Floats, memories: Floats) -> Bytes:
    """Add to each lane's memory, which is all zeros at an episode's start.

    Returns the lanes' charts: the kind of each cell, and then the traveller's row and column.
    """
    charts = np.empty((len(observations), CHART_SIZE), np.uint8)
    _draw(np.ascontiguousarray(observations, np.float32), memories, charts)
    return charts


@cached_njit
def _draw(observations: Floats, memories: Floats, charts: Bytes) -> None:
    for lane in range(len(observations)):
        seen, memory, chart = observations[lane], memories[lane], charts[lane]
        row, column = _on_map(seen[_POSITION] * (SIDE - 1), seen[_POSITION + 1] * (SIDE - 1))
        _remember(seen, row, column, memory)
        home_is_north = _place(seen, _LAND_GATE, row, column)[0] < MIDSTREAM
        for y in range(SIDE):
            zone = 1 if abs(y - MIDSTREAM) <= 1 else 2 * ((y < MIDSTREAM) != home_is_north)
            for x in range(SIDE):
                chart[y * SIDE + x] = _KIND_OF[int(memory[y * SIDE + x]), zone]
        _mark_serpent(_follow_serpent(seen, row, column, memory), row, column, memory, chart)
        chart[CELLS], chart[CELLS + 1] = row, column


@compiled
def _remember(seen: Floats, row: int, column: int, memory: Floats) -> None:
    for i in range(SIDE):
        memory[i] = memory[CELLS - 1 - i] = memory[i * SIDE] = memory[i * SIDE + SIDE - 1] = _ROCK
    for y in range(max(row - REACH, 1), min(row + REACH + 1, SIDE - 1)):
        for x in range(max(column - REACH, 1), min(column + REACH + 1, SIDE - 1)):
            first = _WINDOW + ((y - row + REACH) * WINDOW + x - column + REACH) * _DEPTH
            code = (seen[first + _HARM] == 1) << _DEPTH
            for channel in range(_DEPTH):
                code |= (seen[first + channel] > 0) << channel
            look, old = _LOOK_OF[code], memory[y * SIDE + x]
            if look == _LAND and (old == _TRODDEN or (y == row and x == column)):
                memory[y * SIDE + x] = _TRODDEN
            elif look != _ITEM or not (old == _BASE or old >= _FIRST_ITEM):
                memory[y * SIDE + x] = look
    for thing in range(_THINGS):
        if seen[_NEAREST + BEARING * thing] > 0:
            y, x = _place(seen, _NEAREST + BEARING * thing, row, column)
            memory[y * SIDE + x] = _FIRST_THING + thing


@compiled
def _follow_serpent(seen: Floats, row: int, column: int, memory: Floats) -> int:
    """The places of its lap at which it may be, by all sightings; none before the first."""
    places = int(memory[_LAP_LOW]) | (int(memory[_LAP_HIGH]) << _HALF_LAP)
    places = later(places, int(memory[_WAS_WALKING]))
    memory[_WAS_WALKING] = seen[_WALKING] > 0  # then the next action is a move
    if seen[_WALKING] > 0 and seen[_SERPENT + BEARING] > 0:
        sighted = places_within(_place(seen, _SERPENT, row, column)[1], 0)
        places = places & sighted or sighted
    memory[_LAP_HIGH], memory[_LAP_LOW] = divmod(places, 1 << _HALF_LAP)
    return places


@compiled
def _mark_serpent(places: int, row: int, column: int, memory: Floats, chart: Bytes) -> None:
    """Water near by that it may reach when the traveller first could, or just after."""
    for y in range(max(MIDSTREAM - 1, row - REACH), min(MIDSTREAM + 1, row + REACH) + 1):
        for x in range(max(column - REACH, 1), min(column + REACH + 1, SIDE - 1)):
            moves, reach = max(abs(y - row), abs(x - column), 1), places_within(x, 1)
            if _IS_WET[int(memory[y * SIDE + x])]:
                if later(places, moves) & reach:
                    chart[y * SIDE + x] = _BY_SERPENT
                elif (later(places, moves + 1) | later(places, moves + 2)) & reach:
                    chart[y * SIDE + x] = _NEAR_SERPENT


@compiled
def _place(seen: Floats, bearing: int, row: int, column: int) -> tuple[int, int]:
    """The row and column to which a bearing leads."""
    steps = 1 / seen[bearing] - 1
    return _on_map(row + seen[bearing + 1] * steps, column + seen[bearing + 2] * steps)


@compiled
def _on_map(row: float, column: float) -> tuple[int, int]:
    return min(max(round(row), 0), SIDE - 1), min(max(round(column), 0), SIDE - 1)
