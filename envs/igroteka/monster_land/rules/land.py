"""The map: its generator, and changing a cell."""

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.chance import level_generator
from igroteka.kit import clear, compiled, inlined, random_below, wide
from igroteka.monster_land.names import (
    GOLD_IN,
    IS_ROCK,
    IS_WATER,
    MIDSTREAM,
    SIDE,
    Cell,
    Item,
)
from igroteka.monster_land.rules.sight import NEAR_LOOK, notice_change
from igroteka.monster_land.state import Game, Place

LAST_DRY = Cell.SHALLOWS - 1
LAST_NUMBER, BORDER = int(Cell.LAST_ROCK), int(Cell.BORDER)
MONSTER_KINDS = 10

# What a drawn number becomes: no boat or base lies about.
SUBSTITUTE = np.arange(256)
SUBSTITUTE[Cell.BASE : Cell.GOLD] = Cell.GOLD
SUBSTITUTE[Cell.ITEM + Item.BOAT] = Cell.ANCHAR


@compiled
def generate(game: Game, number: int) -> None:
    """Build the land with this number, leaving the game's own chance as it was."""
    own_rng, game.rng = game.rng, level_generator(number)
    for row in range(SIDE):
        for column in range(SIDE):
            inner = is_inner(row, column)
            game.cells[row, column] = _draw(game, row, LAST_NUMBER) if inner else BORDER
    gate = game.land_gate
    _draw_gate(game)
    if not is_dry(game.cells[inside(gate), gate.column]):
        game.cells[inside(gate), gate.column] = _draw(game, inside(gate), LAST_DRY)
    _place_roamers(game)
    if not _leads_to(game, MIDSTREAM, wide(Cell.ROCK)):
        _open_way(game)
    count_gold(game)
    game.rng = own_rng


@compiled
def _leads_to(game: Game, goal: int, barrier: int) -> bool:
    """Whether numbers below `barrier` lead from inside the land gate to the row `goal`."""
    first = inside(game.land_gate)
    way = 1 if first < goal else -1
    reached, grows = game.trodden, True  # which is free until the traveller enters
    reached[first] = 1 << game.land_gate.column
    while grows and not reached[goal]:
        grows = False
        for row in range(first, goal + way, way):
            near, passable = wide(reached[row - 1] | reached[row] | reached[row + 1]), 0
            for column in range(SIDE):
                passable |= wide(game.cells[row, column] < barrier) << column
            near = (near | (near << 1) | (near >> 1)) & passable
            grows, reached[row] = grows or near != reached[row], near
    leads = reached[goal] != 0
    clear(reached)
    return bool(leads)


@compiled
def _open_way(game: Game) -> None:
    """Make dry land straight ahead of a gate that rock walls in, until the shore is in reach."""
    row, column = inside(game.land_gate), game.land_gate.column
    way = 1 if row < MIDSTREAM else -1
    while not _leads_to(game, MIDSTREAM - way, wide(Cell.SHALLOWS)):
        row += way
        if not is_dry(game.cells[row, column]):
            game.cells[row, column] = _draw(game, row, LAST_DRY)


@compiled
def adopt(game: Game, number: int, cells: NDArray[np.uint8]) -> None:
    """Take a user's map, which has dry land inside some gate. The rest follows from its number."""
    own_rng, game.rng = game.rng, level_generator(number)
    lay_out(game, cells)
    gate = game.land_gate
    _draw_gate(game)
    while not is_dry(game.cells[inside(gate), gate.column]):
        _draw_gate(game)
    _place_roamers(game)
    for column in range(1, SIDE - 1):  # the serpent swims the whole river, if there is one
        game.serpent.place.exists &= IS_WATER[cells[MIDSTREAM, column]]
    game.rng = own_rng


@compiled
def lay_out(game: Game, cells: NDArray[np.uint8]) -> None:
    clear(game.base_place)
    clear(game.beneath)
    for row in range(SIDE):
        for column in range(SIDE):
            game.cells[row, column] = cells[row, column]
            if cells[row, column] == Cell.BASE:
                put(game.base_place, row, column)
                game.beneath[row, column] = wide(Cell.LAND)
    count_gold(game)


@inlined
def _draw_gate(game: Game) -> None:
    put(game.land_gate, (SIDE - 1) * random_below(game, 2), 1 + random_below(game, SIDE - 2))


@inlined
def _draw(game: Game, row: int, last: int) -> int:
    """A number for a cell of this row, at most `last`."""
    first = wide(Cell.TRAP)
    if row == MIDSTREAM and last >= Cell.SUNKEN_GOLD:
        first, last = wide(Cell.WATER), wide(Cell.SUNKEN_GOLD)
    elif abs(row - MIDSTREAM) == 1:
        first, last = LAST_DRY, min(last, wide(Cell.ROCK))
    number = first + random_below(game, last - first + 1)
    return draw_monster(game) if number == Cell.LAND else wide(SUBSTITUTE[number])


@inlined
def draw_monster(game: Game) -> int:
    return Cell.MONSTER * (1 + random_below(game, MONSTER_KINDS))


@inlined
def _place_roamers(game: Game) -> None:
    put(game.serpent.place, MIDSTREAM, 1 + random_below(game, SIDE - 2))
    game.serpent_heading = 2 * random_below(game, 2) - 1
    while not game.wanderer.place.exists:
        row, column = 1 + random_below(game, SIDE - 2), 1 + random_below(game, SIDE - 2)
        if is_dry(game.cells[row, column]):
            put(game.wanderer.place, row, column)


@inlined
def count_gold(game: Game) -> None:
    game.gold_left = 0
    for row in range(SIDE):
        for column in range(SIDE):
            game.gold_left += wide(GOLD_IN[game.cells[row, column]])


@compiled
def set_cell(game: Game, row: int, column: int, number: int) -> None:
    game.gold_left += wide(GOLD_IN[number]) - wide(GOLD_IN[game.cells[row, column]])
    game.cells[row, column] = number
    notice_change(game, row, column)


@compiled
def redraw(game: Game, row: int, column: int) -> None:
    """An emptied cell gets a new number, which is never water or rock."""
    renew(game, row, column, _draw(game, row, LAST_DRY))
    game.trodden[row] &= ~(1 << column)


@inlined
def renew(game: Game, row: int, column: int, number: int) -> None:
    set_cell(game, row, column, number)
    game.fresh |= row == game.row and column == game.column


@compiled
def cover(game: Game, number: int) -> None:
    """Put an item or the base on the cell underfoot."""
    earlier = wide(game.cells[game.row, game.column])
    game.beneath[game.row, game.column] = earlier if earlier else wide(Cell.LAND)
    set_cell(game, game.row, game.column, number)
    game.fresh = False


@compiled
def uncover(game: Game, row: int, column: int) -> None:
    """What was covered comes back, for a redraw would let gold be farmed; else, a redraw."""
    earlier = wide(game.beneath[row, column])
    game.beneath[row, column] = 0
    if earlier:
        renew(game, row, column, earlier)
        game.known[row, column] = NEAR_LOOK[earlier]  # as it was seen when it was covered
    else:
        redraw(game, row, column)


@inlined
def is_inner(row: int, column: int) -> bool:
    return 0 < row < SIDE - 1 and 0 < column < SIDE - 1


@inlined
def is_dry(number: int) -> bool:
    return not (IS_WATER[number] or IS_ROCK[number])


@inlined
def inside(gate: Place) -> int:
    """The row just inside the land gate."""
    return 1 if gate.row == 0 else SIDE - 2


@inlined
def is_gate_open(game: Game) -> bool:
    return game.gold_left == 0


@inlined
def put(place: Place, row: int, column: int) -> None:
    place.exists, place.row, place.column = True, row, column
