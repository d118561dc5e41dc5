"""Outlasting one pattern, with one life and no weapon."""

from igroteka.bullet_hell.rules.bullets import wipe_bullets
from igroteka.bullet_hell.rules.cards import deal_card
from igroteka.bullet_hell.rules.enemies import run_enemies, wipe_enemies
from igroteka.bullet_hell.rules.flight import fly
from igroteka.bullet_hell.rules.movement import enter, move_player
from igroteka.bullet_hell.state import Dodge, World
from igroteka.bullet_hell.tables import DODGE_FRAMES
from igroteka.kit import compiled, inlined


@compiled
def start(game: Dodge, world: World) -> None:
    wipe_bullets(game.bullets)
    wipe_enemies(game)
    game.column = game.settings.difficulty
    enter(game, game.settings.team)
    deal_card(game, world)


@inlined
def tick(game: Dodge, world: World, direction: int, focus: bool) -> None:
    game.touches = 0
    move_player(game, direction, focus)
    fly(game, world)
    run_enemies(game, world)
    game.graze += game.touches
    game.frame += 1
    game.timer += 1
    game.survived = game.frame >= DODGE_FRAMES and not game.struck
    game.over = game.survived or game.struck
