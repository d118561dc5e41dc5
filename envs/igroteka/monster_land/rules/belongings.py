"""Moves made on the spot: items, springs and the base."""

from igroteka.kit import clear, compiled, inlined, wide
from igroteka.monster_land.names import POINT, PUT_DOWN, TAKE, Achievement, Action, Cell, Item, News
from igroteka.monster_land.rules.land import cover, draw_monster, put, renew, set_cell, uncover
from igroteka.monster_land.rules.sight import read_map
from igroteka.monster_land.rules.traveller import achieve, ruin, use_up
from igroteka.monster_land.state import Game


@compiled
def handle(game: Game, action: int) -> None:
    if action >= TAKE:
        game.stock[action - TAKE] -= 1
        game.pack[action - TAKE] += 1
        achieve(game, Achievement.FETCH_ITEM)
    elif action >= PUT_DOWN:
        _put_down(game, action - PUT_DOWN)
    elif action == Action.PICK_UP:
        _pick_up(game)
    elif action == Action.DRINK:
        _drink(game)
    elif action == Action.READ_MAP:
        use_up(game, Item.MAP)
        read_map(game)
    elif action == Action.BUILD_BASE:
        cover(game, wide(Cell.BASE))
        put(game.base_place, game.row, game.column)
        achieve(game, Achievement.BUILD_BASE)
    elif action == Action.REMOVE_BASE:
        remove_base(game)


@inlined
def _pick_up(game: Game) -> None:
    game.pack[wide(game.cells[game.row, game.column]) - Cell.ITEM] += 1
    if not game.beneath[game.row, game.column]:
        achieve(game, Achievement.PICK_UP_ITEM)
    uncover(game, game.row, game.column)


@inlined
def _put_down(game: Game, item: int) -> None:
    use_up(game, item)
    if game.cells[game.row, game.column] == Cell.BASE:
        game.stock[item] += 1
        achieve(game, Achievement.STORE_ITEM)
    else:
        cover(game, Cell.ITEM + item)


@inlined
def _drink(game: Game) -> None:
    game.strength += POINT
    ruin(game, Item.BOOTS, News.BOOTS_RUINED)
    ruin(game, Item.MAP, News.MAP_RUINED)
    achieve(game, Achievement.DRINK)
    if game.cells[game.row, game.column] == Cell.SPRING:
        set_cell(game, game.row, game.column, wide(Cell.LAST_SIP))
    else:
        renew(game, game.row, game.column, draw_monster(game))
        achieve(game, Achievement.DRAIN_SPRING)


@compiled
def remove_base(game: Game) -> None:
    """With all that is in it."""
    uncover(game, game.base_place.row, game.base_place.column)
    clear(game.base_place)
    clear(game.stock)
