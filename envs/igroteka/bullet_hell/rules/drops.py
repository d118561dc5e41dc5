"""Making items, and the stars and time orbs that fly to the player."""

from enum import IntEnum

from igroteka.bullet_hell.names import Item
from igroteka.bullet_hell.rules import scoring
from igroteka.bullet_hell.rules.bullets import clear_field
from igroteka.bullet_hell.rules.gauge import lean
from igroteka.bullet_hell.rules.space import either_way
from igroteka.bullet_hell.state import Game
from igroteka.bullet_hell.tables import (
    BONUS_PER_ORB,
    FULL_POWER,
    GAUGE_PER_ORB,
    ITEM_RISE,
    MAX_ITEMS,
    MAX_SPELL_BONUS,
    MOST_ORBS_LOST,
)
from igroteka.kit import compiled, double, inlined, wide

ROOM_FOR_FLYING = MAX_ITEMS - 128  # beyond it stars and orbs count at once, to leave others room
BUNCH = 20  # orbs that fly as one item
SCATTER = 2.0  # the most that an item flies sideways in its first frame


class Pull(IntEnum):
    NONE = 0
    DRAWN = 1
    FROM_LINE = 2  # drawn by a player above the collection line


@compiled
def drop(game: Game, kind: int, count: int, x: float, y: float) -> None:
    if game.power == FULL_POWER and kind <= Item.BIG_POWER:
        kind = wide(Item.SMALL_POINT)
    flying = kind >= Item.STAR
    while count > 0:
        if flying and game.item_count >= ROOM_FOR_FLYING:
            credit(game, kind, count)
            return
        if game.item_count == MAX_ITEMS:
            game.refused += count
            return
        item = game.items[game.item_count]
        game.item_count += 1
        amount = min(count, BUNCH) if kind == Item.ORB else 1
        item.x, item.y = x + either_way(game, 12.0), y + either_way(game, 12.0)
        item.vx, item.vy = either_way(game, SCATTER), ITEM_RISE
        item.kind, item.amount, item.pulled = kind, amount, flying
        count -= amount


@compiled
def credit(game: Game, kind: int, amount: int) -> None:
    """Stars or orbs have reached the player."""
    if kind == Item.STAR:
        game.score += amount * scoring.star_worth(game)
        return
    game.score += amount * scoring.orb_worth(game)
    game.stage_orbs += amount
    game.orbs += amount
    game.orbs_collected += amount
    lean(game, amount * GAUGE_PER_ORB)
    if game.spell_bonus:
        most = MAX_SPELL_BONUS if game.attack.survival else game.attack.bonus
        game.spell_bonus = min(game.spell_bonus + amount * BONUS_PER_ORB, most)


@inlined
def lose_orbs(game: Game) -> None:
    lost = min(game.stage_orbs // 10, MOST_ORBS_LOST)
    game.stage_orbs -= lost
    game.orbs -= lost


@compiled
def orbs_in_flight(game: Game) -> int:
    total = 0
    for i in range(game.item_count):
        if game.items[i].kind == Item.ORB:
            total += game.items[i].amount
    return total


@compiled
def bullets_to_stars(game: Game) -> None:
    bullets = game.bullets
    for i in range(bullets.count):
        drop(game, wide(Item.STAR), 1, double(bullets.x[i]), double(bullets.y[i]))
    clear_field(game)
