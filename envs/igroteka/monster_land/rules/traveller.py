"""The traveller's pack, Strength and fate."""

from igroteka.kit import inlined, wide
from igroteka.monster_land.names import IS_WATER, ITEMS, Achievement, Ending, Item
from igroteka.monster_land.state import Counts, Game

SMALL_HOARD, LARGE_HOARD = 10, 30


@inlined
def has(game: Game, item: int) -> bool:
    return bool(game.pack[item] > 0)


@inlined
def use_up(game: Game, item: int) -> bool:
    """Spend one such item, if there is one."""
    if not has(game, item):
        return False
    game.pack[item] -= 1
    return True


@inlined
def ruin(game: Game, item: int, news: int) -> None:
    if has(game, item):
        game.pack[item] = 0
        report(game, news)


@inlined
def total(counts: Counts) -> int:
    count = 0
    for item in range(ITEMS):
        count += wide(counts[item])
    return count


@inlined
def is_afloat(game: Game) -> bool:
    return bool(IS_WATER[game.cells[game.row, game.column]]) and has(game, Item.BOAT)


@inlined
def gain_gold(game: Game, ingots: int) -> None:
    game.gold += ingots
    if game.gold >= SMALL_HOARD > game.gold - ingots:
        achieve(game, Achievement.CARRY_10_GOLD)
    if game.gold >= LARGE_HOARD > game.gold - ingots:
        achieve(game, Achievement.CARRY_30_GOLD)


@inlined
def lose_strength(game: Game, amount: int, cause: int) -> None:
    game.strength = max(game.strength - amount, 0)
    if game.strength == 0:
        end(game, cause)


@inlined
def end(game: Game, ending: int) -> None:
    """Of two endings in one step, the first counts."""
    if game.ending == Ending.NONE:
        game.ending, game.over = ending, True


@inlined
def achieve(game: Game, achievement: int) -> None:
    game.achievements |= 1 << wide(achievement)
    game.deeds |= 1 << wide(achievement)


@inlined
def report(game: Game, news: int) -> None:
    game.news |= 1 << wide(news)
