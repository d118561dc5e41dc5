"""What a cell does to a traveller who enters it."""

from igroteka.kit import compiled, inlined, random_below, wide
from igroteka.monster_land.names import (
    IS_MONSTER,
    IS_ROCK,
    IS_SPRING,
    IS_WATER,
    MIDSTREAM,
    POINT,
    Achievement,
    Cell,
    Ending,
    Item,
    News,
    Phase,
)
from igroteka.monster_land.rules.land import redraw, renew
from igroteka.monster_land.rules.traveller import (
    achieve,
    end,
    gain_gold,
    has,
    lose_strength,
    report,
    ruin,
    use_up,
)
from igroteka.monster_land.state import Game

_BOTH_BANKS = 3


@compiled
def enter(game: Game, row: int, column: int) -> None:
    game.row, game.column, game.fresh = row, column, False
    game.trodden[row] |= 1 << column
    check_footing(game)
    if game.over:
        return
    number = wide(game.cells[row, column])
    if not IS_WATER[number] and row != MIDSTREAM and game.banks != _BOTH_BANKS:
        game.banks |= 1 if row < MIDSTREAM else 2
        if game.banks == _BOTH_BANKS:
            achieve(game, Achievement.WALK_BOTH_BANKS)
    if number == Cell.GOLD or number == Cell.SUNKEN_GOLD:
        _take_gold(game, number)
    elif number == Cell.TRAP:
        _spring_trap(game)
    elif IS_SPRING[number]:
        ruin(game, Item.MAP, News.MAP_RUINED)
    elif number == Cell.ANCHAR:
        _meet_anchar(game)
    elif IS_MONSTER[number]:
        _meet_monster(game)


@inlined
def check_footing(game: Game) -> None:
    number = game.cells[game.row, game.column]
    if IS_ROCK[number]:
        end(game, Ending.BURIAL)
    elif IS_WATER[number] and not has(game, Item.BOAT):
        end(game, Ending.DROWNING)


@inlined
def _take_gold(game: Game, number: int) -> None:
    gain_gold(game, 1)
    achieve(game, Achievement.FIND_GOLD)
    if number == Cell.GOLD:
        redraw(game, game.row, game.column)
    else:
        achieve(game, Achievement.RAISE_SUNKEN_GOLD)
        renew(game, game.row, game.column, Cell.WATER + random_below(game, 2))


@inlined
def _spring_trap(game: Game) -> None:
    """A key disarms it. Otherwise it takes half the Strength, less a point for each blade."""
    if use_up(game, Item.KEY):
        game.strength += POINT
        redraw(game, game.row, game.column)
        achieve(game, Achievement.DISARM_TRAP)
        return
    loss = game.strength // 2
    for blade in (Item.SWORD, Item.AXE):
        if loss > 0 and use_up(game, blade):
            loss = max(loss - POINT, 0)
            achieve(game, Achievement.CUT_OUT_OF_TRAP)
    game.strength -= loss
    game.known[game.row, game.column] = Cell.TRAP
    report(game, News.TRAPPED)


@inlined
def _meet_anchar(game: Game) -> None:
    if has(game, Item.AXE):
        game.phase = Phase.ANCHAR
    else:
        suffer_anchar(game)


@inlined
def suffer_anchar(game: Game) -> None:
    report(game, News.STUNG)
    lose_strength(game, POINT, Ending.ANCHAR)


@inlined
def _meet_monster(game: Game) -> None:
    if use_up(game, Item.HELMET):
        achieve(game, Achievement.SLIP_PAST_MONSTER)
    else:
        game.phase = Phase.MONSTER
