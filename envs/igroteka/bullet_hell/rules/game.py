"""The start of a whole game, and a frame of it."""

from igroteka.bullet_hell.names import Fate, Mode, Role, Stage
from igroteka.bullet_hell.rules import gauge, scoring
from igroteka.bullet_hell.rules.bombs import run_bomb
from igroteka.bullet_hell.rules.boss import begin_attack
from igroteka.bullet_hell.rules.bullets import wipe_bullets
from igroteka.bullet_hell.rules.cards import deal_card
from igroteka.bullet_hell.rules.combat import ORB
from igroteka.bullet_hell.rules.drops import drop
from igroteka.bullet_hell.rules.enemies import run_enemies, wipe_enemies
from igroteka.bullet_hell.rules.flight import fly
from igroteka.bullet_hell.rules.items import run_items
from igroteka.bullet_hell.rules.lives import run_fate, take_hit
from igroteka.bullet_hell.rules.movement import enter, move_player
from igroteka.bullet_hell.rules.night import begin_stage, run_phase
from igroteka.bullet_hell.rules.shots import fade_beams, move_companion, run_shots, shoot
from igroteka.bullet_hell.state import BOSS, Game, World
from igroteka.bullet_hell.tables import EARLIEST_STARTS, FULL_POWER, ORBS_PER_GRAZE
from igroteka.engine.levels import choose_from_library
from igroteka.kit import compiled, inlined, wide


@compiled
def start(game: Game, world: World) -> None:
    wipe_bullets(game.bullets)
    wipe_enemies(game)
    settings = game.settings
    game.difficulty = game.column = settings.difficulty
    enter(game, settings.team)
    if settings.mode == Mode.SPELL:
        deal_card(game, world)
        game.stage = game.script = game.attack.stage
        game.lives, game.power = 1, FULL_POWER
        begin_attack(game)
    else:
        script = wide(Stage.EXTRA if settings.mode == Mode.EXTRA else Stage.ONE)
        if settings.mode == Mode.STAGE:
            script, game.level_index = choose_from_library(game, settings.stage, world.stage_menu)
        begin_stage(game, world, script)
        game.lives, game.bombs = settings.lives, settings.fresh_bombs
        game.power = 0 if game.stage == Stage.ONE or game.stage == Stage.EXTRA else FULL_POWER
    game.clock = EARLIEST_STARTS[game.stage]


@compiled
def tick(game: Game, world: World, direction: int, focus: bool, fire: bool, bomb: bool) -> None:
    game.touches, game.struck = 0, False
    _control(game, direction, focus, fire, bomb)
    if not game.over:
        if game.bomb.frames:
            run_bomb(game, world)
        fly(game, world)
        run_enemies(game, world)
        run_shots(game, world)
        _graze(game)
        run_items(game)
        if game.struck:
            take_hit(game)
    if not game.over:
        run_phase(game, world)
    game.frame += 1
    game.focused_frames += game.player.focused


@inlined
def _control(game: Game, direction: int, focus: bool, fire: bool, bomb: bool) -> None:
    was_focused = game.player.focused
    fade_beams(game)
    if game.player.fate == Fate.ALIVE:
        move_player(game, direction, focus)
        move_companion(game, was_focused)
        if fire:
            shoot(game)
        gauge.drift(game, fire or focus != was_focused)
    run_fate(game, bomb)


@inlined
def _graze(game: Game) -> None:
    if game.touches:
        points, count = scoring.graze_worth(game)
        game.score += points * game.touches
        game.graze += count * game.touches
        game.stage_graze += count * game.touches
        if gauge.is_youkai(game) and game.enemies[BOSS].role == Role.BOSS:
            drop(game, ORB, ORBS_PER_GRAZE * game.touches, game.player.x, game.player.y)
