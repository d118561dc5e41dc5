"""When to stop an earthquake: a shift may bury the traveller, and it moves the sunken gold."""

from igroteka.kit import compiled, inlined, wide
from igroteka.monster_land.names import IS_ROCK, IS_WATER, MIDSTREAM, POINT, SIDE, Cell, Item, Mark
from igroteka.monster_land.rules.events import LARGEST_SHIFT, SLIP_ODDS, shifted
from igroteka.monster_land.rules.traveller import has
from igroteka.monster_land.state import Game

DEATH_COST = 60 * POINT
RAISING_COST, ROW_OF_DRAGGING = 80, 80  # of each sunken ingot
ROCK_BY_RIVER = 30  # it narrows the way past the serpent


@compiled
def should_stop(game: Game) -> bool:
    """Whether stopping now is better than the best that waiting can be expected to bring."""
    costs = _cost(game, -2), _cost(game, -1), _cost(game, 0), _cost(game, 1), _cost(game, 2)
    by_chance = waiting = sum(costs) / len(costs)
    for _ in range(game.countdown - 1):
        total = 0.0
        for cost in costs:
            total += min(_with_slips(cost, by_chance), waiting)
        waiting = total / len(costs)
    return _with_slips(costs[game.shift + LARGEST_SHIFT], by_chance) <= waiting


@inlined
def _with_slips(cost: int, by_chance: float) -> float:
    return cost + (by_chance - cost) / SLIP_ODDS


@compiled
def _cost(game: Game, shift: int) -> int:
    cost = 0
    for row in range(1, SIDE - 1):
        work = RAISING_COST + ROW_OF_DRAGGING * (abs(row - MIDSTREAM) - 1)
        for column in range(1, SIDE - 1):
            number = wide(game.known[row, column])
            if number == Mark.UNSEEN_WATER:  # either of two numbers
                cost += work // 2 * (row != MIDSTREAM and 0 <= shift <= 1)
            elif row != MIDSTREAM and shifted(row, number, shift) == Cell.SUNKEN_GOLD:
                cost += work
            elif abs(row - MIDSTREAM) == 1 and IS_ROCK[shifted(row, number, shift)]:
                cost += ROCK_BY_RIVER
    underfoot = shifted(game.row, wide(game.known[game.row, game.column]), shift)
    fatal = IS_ROCK[underfoot] or (IS_WATER[underfoot] and not has(game, Item.BOAT))
    return cost + DEATH_COST * fatal
