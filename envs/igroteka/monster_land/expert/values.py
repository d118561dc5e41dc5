"""What the expert thinks things are worth, in hundredths of Strength."""

import numpy as np

from igroteka.kit import compiled, inlined, wide
from igroteka.monster_land.names import CARRIED, GOLD_IN, ITEMS, POINT, Achievement, Item
from igroteka.monster_land.rules.encounters import DIE, advantage, best_weapon
from igroteka.monster_land.rules.traveller import has, total
from igroteka.monster_land.state import Game

GOLD_WORTH = 110
FIT = 4 * POINT  # with less than this it makes for the way out

# By item: the first of its kind, the second, and any more.
ITEM_WORTH = np.array(
    [
        (300, 20, 0),  # axe
        (8, 0, 0),  # sword
        (400, 150, 60),  # spear
        (6, 0, 0),  # helmet
        (40, 0, 0),  # jacket
        (30, 0, 0),  # boots
        (50, 0, 0),  # key
        (0, 0, 0),  # map
        (5, 0, 0),  # bomb
        (200, 0, 0),  # oar
        (0, 0, 0),  # boat: fetched only to sail
    ]
)
MAP_WORTH = 100


@inlined
def worth(game: Game, item: int, held: int, has_boat: bool) -> int:
    """Of one more such item to a traveller who holds this many, and has a boat somewhere or not."""
    if item == Item.AXE and has_boat:
        held += 1
    if item == Item.MAP:
        return 0 if game.achievements >> wide(Achievement.READ_MAP) & 1 else MAP_WORTH
    return wide(ITEM_WORTH[item, min(held, 2)])


@compiled
def least_useful(game: Game, has_boat: bool) -> tuple[int, int]:
    """The item that would be given up for room, and its worth; -1 and 0 while there is room."""
    kept_for_boat = has_boat and not has(game, Item.BOAT)
    if total(game.pack) + kept_for_boat < CARRIED:
        return -1, 0
    least, lowest = -1, 100 * POINT
    for item in range(ITEMS):
        value = worth(game, item, max(wide(game.pack[item]) - 1, 0), has_boat)
        if has(game, item) and item != Item.BOAT and value < lowest:
            least, lowest = item, value
    return least, lowest


@compiled
def fight_odds(game: Game, number: int) -> float:
    lead, wins, losses = advantage(game, number), 0, 0
    for difference in range(1 - DIE, DIE):
        wins += (DIE - abs(difference)) * (lead + difference * POINT > 0)
        losses += (DIE - abs(difference)) * (lead + difference * POINT < 0)
    return wins / (wins + losses)


@compiled
def fight_worth(game: Game, number: int, has_boat: bool) -> int:
    """A win brings the monster's gold, or a new cell; any fight uses up the best weapon."""
    odds, weapon = fight_odds(game, number), best_weapon(game)
    prize = GOLD_WORTH * (GOLD_IN[number] if GOLD_IN[number] else 1 / 6)
    price = worth(game, weapon, wide(game.pack[weapon]) - 1, has_boat) if weapon >= 0 else 0
    return int(odds * prize - (1 - odds) * POINT) - price
