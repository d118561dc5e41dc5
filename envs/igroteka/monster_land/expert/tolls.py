"""What entering a cell costs, in hundredths of Strength: the sure loss, and the risks."""

from igroteka.kit import Record, compiled, inlined, wide
from igroteka.monster_land.expert.river import is_exposed, is_sighted, threatened
from igroteka.monster_land.names import (
    IS_MONSTER,
    IS_ROCK,
    IS_WATER,
    MIDSTREAM,
    POINT,
    Cell,
    Item,
    Mark,
)
from igroteka.monster_land.rules.daylight import is_night
from igroteka.monster_land.rules.encounters import EVASION_COST
from igroteka.monster_land.rules.land import is_gate_open, is_inner
from igroteka.monster_land.rules.travel import DRAGGING_COST
from igroteka.monster_land.rules.traveller import has
from igroteka.monster_land.state import Game

UNREACHABLE = 1_000_000
MOVE_COST = 2  # walking, and the weather that a move risks
TRAP_ODDS = 35  # of so many numbers that look like plain land, one is a trap
WORST_LOSS = 20 * POINT
KEY_LOSS, AXE_LOSS = 50, 5 * POINT  # of the last one
PASSING_COST = 25  # of water that the serpent is about to bar
FLOOD_RISK = 40  # of the swamp that one storm drowns
STREAM_RISK = 60  # of midstream without an oar


class Hazards(Record):
    trap: int  # the cost of springing one
    serpent: int  # the columns that it is about to bar


@compiled
def weigh_hazards(game: Game, has_boat: bool, out: Hazards) -> None:
    """Without a key a trap takes half the Strength, and the axe."""
    if has(game, Item.KEY):
        out.trap = KEY_LOSS * (game.pack[Item.KEY] == 1)
    else:
        last_axe = game.pack[Item.AXE] == 1 and not has_boat
        out.trap = min(game.strength // 2, WORST_LOSS) + POINT + AXE_LOSS * last_axe
    out.serpent = threatened(game, 2) if has(game, Item.BOAT) and is_sighted(game) else 0


@inlined
def toll(game: Game, hazards: Hazards, row: int, column: int, with_boat: bool) -> int:
    number = wide(game.known[row, column])
    if IS_WATER[number] or number == Mark.UNSEEN_WATER or number == Mark.RIVER_GATE:
        barred = is_exposed(row, number) & (hazards.serpent >> column)
        drifts = row == MIDSTREAM and not has(game, Item.OAR)
        sailing = MOVE_COST + PASSING_COST * barred + STREAM_RISK * drifts
        return sailing if with_boat else UNREACHABLE
    burden = DRAGGING_COST if with_boat else FLOOD_RISK * (number == Cell.SHALLOWS - 1)
    return MOVE_COST + burden + _harm(game, hazards, row, column)


@inlined
def _harm(game: Game, hazards: Hazards, row: int, column: int) -> int:
    number = wide(game.known[row, column])
    if number == Cell.LAND or number == Mark.UNSEEN_LAND:
        return 0 if (game.trodden[row] >> column) & 1 else hazards.trap // TRAP_ODDS
    if IS_ROCK[number]:
        return MOVE_COST if has(game, Item.BOMB) and is_inner(row, column) else UNREACHABLE
    if number == Mark.LAND_GATE:
        return 0 if is_gate_open(game) else UNREACHABLE
    if IS_MONSTER[number]:
        return 0 if has(game, Item.HELMET) else POINT if is_night(game) else EVASION_COST
    return hazards.trap if number == Cell.TRAP else POINT * (number == Cell.ANCHAR)
