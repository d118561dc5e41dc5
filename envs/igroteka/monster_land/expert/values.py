"""What the expert thinks things are worth, in hundredths of Strength."""

from igroteka.kit import compiled, inlined, wide
from igroteka.monster_land.names import (
    CARRIED,
    GOLD_IN,
    IS_BARE,
    ITEMS,
    POINT,
    SIDE,
    Cell,
    Item,
    Mark,
)
from igroteka.monster_land.rules.encounters import DIE, advantage, best_weapon
from igroteka.monster_land.rules.traveller import has, total
from igroteka.monster_land.state import Game

NO_ITEM = -1
NEEDED = 20 * POINT  # the worth of what there is no winning without
FIRST_KEY, SECOND_KEY = 8 * POINT, 60
SPARE_AXE = 150  # a boat beside a lake, or a point of Strength
SPEAR_WORTH, JACKET_WORTH, MAP_WORTH = 20, 90, 60
HELD_BOMB = 4 * POINT  # it is taken up only to open a way, and then kept


@compiled
def owns_boat(game: Game) -> bool:
    return has(game, Item.BOAT) or _is_on_map(game, Cell.ITEM + Item.BOAT)


@inlined
def _is_on_map(game: Game, number: int) -> bool:
    found = False
    for row in range(SIDE):
        for column in range(SIDE):
            found |= game.known[row, column] == number
    return found


@compiled
def worth(game: Game, item: int, held: int, has_boat: bool) -> int:
    """Of one more such item to a traveller who holds this many, and has a boat somewhere or not."""
    if item == Item.AXE:
        return SPARE_AXE if held or has_boat else NEEDED
    if item == Item.KEY:
        return FIRST_KEY if held == 0 else SECOND_KEY // held
    if held:
        return 0
    if item == Item.OAR:
        return NEEDED
    if item == Item.SPEAR:
        return SPEAR_WORTH
    if item == Item.JACKET:
        return JACKET_WORTH
    if item == Item.MAP:
        return MAP_WORTH * _is_on_map(game, wide(Mark.UNSEEN_WATER))
    return 0


@inlined
def room(game: Game, has_boat: bool) -> int:
    """Free places in the pack. One is kept for the boat, or for the axe that is to build it."""
    holds_it = has(game, Item.BOAT) or (has(game, Item.AXE) and not has_boat)
    return CARRIED - total(game.pack) - (not holds_it)


@compiled
def least_useful(game: Game, has_boat: bool) -> tuple[int, int]:
    """The item that would be given up for room, and its worth."""
    least, lowest = NO_ITEM, 2 * NEEDED
    for item in range(ITEMS):
        if has(game, item) and item != Item.BOAT:
            value = worth(game, item, wide(game.pack[item]) - 1, has_boat)
            value += HELD_BOMB * (item == Item.BOMB)
            if value < lowest:
                least, lowest = item, value
    return least, lowest


@inlined
def can_make_room(game: Game) -> bool:
    return total(game.pack) < CARRIED or bool(IS_BARE[game.known[game.row, game.column]])


@inlined
def price_of_room(game: Game, has_boat: bool) -> int:
    return 0 if room(game, has_boat) > 0 else least_useful(game, has_boat)[1]


@compiled
def fight_odds(game: Game, number: int) -> float:
    lead, wins, losses = advantage(game, number), 0, 0
    for difference in range(1 - DIE, DIE):
        wins += (DIE - abs(difference)) * (lead + difference * POINT > 0)
        losses += (DIE - abs(difference)) * (lead + difference * POINT < 0)
    return wins / (wins + losses)


@compiled
def fight_worth(game: Game, number: int, has_boat: bool) -> int:
    """A win may bring the monster's gold; any fight uses up the best weapon."""
    odds, weapon = fight_odds(game, number), best_weapon(game)
    prize = NEEDED if GOLD_IN[number] else 0
    price = worth(game, weapon, wide(game.pack[weapon]) - 1, has_boat) if weapon >= 0 else 0
    return int(odds * prize - (1 - odds) * POINT) - price
