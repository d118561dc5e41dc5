"""The choices before a monster and an anchar tree."""

from igroteka.kit import compiled, inlined, random_below, wide
from igroteka.monster_land.names import GOLD_IN, POINT, Achievement, Action, Ending, Item, Phase
from igroteka.monster_land.rules.cells import suffer_anchar
from igroteka.monster_land.rules.daylight import is_night
from igroteka.monster_land.rules.land import redraw, set_cell
from igroteka.monster_land.rules.traveller import achieve, gain_gold, has, lose_strength, use_up
from igroteka.monster_land.state import Game

DIE = 6
EVASION_COST = POINT // 2
MONSTERS_PURSE = 9
NO_WEAPON = -1


@compiled
def choose(game: Game, action: int) -> None:
    game.phase = Phase.WALKING
    number = wide(game.cells[game.row, game.column])
    if action == Action.FIGHT:
        _fight(game, number)
    elif action == Action.EVADE:
        lose_strength(game, EVASION_COST, Ending.MONSTER)
    elif action == Action.REFUSE:
        lose_strength(game, POINT, Ending.MONSTER)
    elif action == Action.PAY:
        game.gold -= 1
        set_cell(game, game.row, game.column, number + 1)
        achieve(game, Achievement.PAY_MONSTER)
    elif action == Action.RANSOM:
        gain_gold(game, wide(GOLD_IN[number]))
        set_cell(game, game.row, game.column, number - wide(GOLD_IN[number]))
        achieve(game, Achievement.TAKE_RANSOM)
    elif action == Action.KILL:
        redraw(game, game.row, game.column)
    elif action == Action.LEAVE:
        suffer_anchar(game)
    else:
        _fell_anchar(game, action == Action.FELL_FOR_BOAT)


@inlined
def monster_strength(game: Game, number: int) -> int:
    """By night it is as strong as the next kind is by day."""
    kind = number // 10 + is_night(game)
    return int(kind * 3 * POINT * game.settings.monster_strength + 0.5)


@inlined
def best_weapon(game: Game) -> int:
    """Axe, sword and spear are items 0, 1 and 2, and add one point more than their numbers."""
    weapon = wide(Item.SPEAR)
    while weapon != NO_WEAPON and not has(game, weapon):
        weapon -= 1
    return weapon


@inlined
def advantage(game: Game, number: int) -> int:
    """By how much the traveller, armed, is the stronger before the dice."""
    return game.strength + (best_weapon(game) + 1) * POINT - monster_strength(game, number)


@inlined
def _fight(game: Game, number: int) -> None:
    lead, margin = advantage(game, number), 0
    while margin == 0:
        margin = lead + (random_below(game, DIE) - random_below(game, DIE)) * POINT
    if best_weapon(game) != NO_WEAPON:
        use_up(game, best_weapon(game))
    if margin < 0:
        game.phase = Phase.BEATEN
        return
    achieve(game, Achievement.BEAT_MONSTER)
    if monster_strength(game, number) > game.strength:
        achieve(game, Achievement.BEAT_STRONGER_MONSTER)
    if GOLD_IN[number]:
        game.phase = Phase.VICTORIOUS
    else:
        redraw(game, game.row, game.column)


@inlined
def _fell_anchar(game: Game, for_boat: bool) -> None:
    use_up(game, Item.AXE)
    redraw(game, game.row, game.column)
    if for_boat:
        game.pack[Item.BOAT] += 1
        achieve(game, Achievement.BUILD_BOAT)
    else:
        game.strength += POINT
        achieve(game, Achievement.FELL_ANCHAR_FOR_STRENGTH)
