"""The playfield, layer by layer."""

import itertools
import math
from functools import cache
from typing import Any, TypeGuard

from igroteka.bullet_hell.names import (
    AttackKind,
    Boss,
    Bullet,
    Character,
    Colour,
    Fairy,
    Fate,
    Phase,
    Role,
    Stage,
)
from igroteka.bullet_hell.pilots import Lineup
from igroteka.bullet_hell.render import effects, figures
from igroteka.bullet_hell.render.backdrop import spell_backdrop, stage_backdrop
from igroteka.bullet_hell.render.bosses import boss_sketch, magic_circle
from igroteka.bullet_hell.render.bullets import bullet_sketch, draw_bullets, draw_lasers, flare
from igroteka.bullet_hell.render.canvas import Picture, box, frame_of, paste, stamp
from igroteka.bullet_hell.render.palette import RED, WHITE
from igroteka.bullet_hell.state import BOSS, Enemy, Field, Game, World
from igroteka.bullet_hell.tables import HEIGHT, STEP_X, WIDTH
from igroteka.kit import Frame

_UNFOLDING = 30  # frames in which a card's backdrop and circle appear
_SCATTERING = 36  # and in which a lost life's sparks fade
_LEAN = 0.14  # radians


def is_whole_game(game: Any) -> TypeGuard[Game]:
    return "stage" in game.dtype.fields


def in_spell_card(game: Field) -> bool:
    return bool(game.phase == Phase.ATTACK and game.attack.kind != AttackKind.ATTACK)


def just_hurt(game: Field, enemy: Enemy) -> bool:
    return bool(enemy.health < enemy.full_health and game.frame - enemy.hurt_at < 3)


def character_in_play(game: Field) -> int:
    return int(game.crew.focused if game.player.focused else game.crew.unfocused)


def draw_field(game: Field, world: World) -> Frame:
    """The 384x448 field, with nothing written over it."""
    return frame_of(paint_field(game))


def paint_field(game: Field) -> Picture:
    canvas = _backdrop(game)
    if is_whole_game(game):
        effects.draw_bomb(canvas, game)
    _draw_enemies(canvas, game)
    if is_whole_game(game):
        effects.draw_shots(canvas, game)
        effects.draw_items(canvas, game)
        effects.draw_sparks(canvas, game)
    _draw_player(canvas, game)
    draw_lasers(canvas, game)
    draw_bullets(canvas, game)
    _draw_hitbox(canvas, game)
    return canvas


@cache
def sketch_ahead() -> None:
    """Make the costly sketches now, so that none holds up a frame of a person's game."""
    for stage in range(len(Stage)):
        stage_backdrop(stage, 0)
    for look in range(len(Boss)):
        spell_backdrop(look, 0)
        boss_sketch(look)
        magic_circle(look)
    for character in range(len(Character)):
        figures.character_sketch(character)
    for kind, colour in itertools.product(range(len(Bullet)), range(len(Colour))):
        bullet_sketch(kind, colour)
    for fairy in itertools.product(*map(range, (len(Fairy), len(Colour), len(figures.WING_LIFTS)))):
        figures.fairy_sketch(*fairy)


def _backdrop(game: Field) -> Picture:
    stage, frame = int(game.stage if is_whole_game(game) else game.attack.stage), int(game.frame)
    if not in_spell_card(game):
        return stage_backdrop(stage, frame)
    spell = spell_backdrop(int(game.enemies[BOSS].look), frame)
    if game.timer >= _UNFOLDING:
        return spell
    canvas = stage_backdrop(stage, frame)
    paste(canvas, spell, 0, 0, game.timer / _UNFOLDING)
    return canvas


def _draw_enemies(canvas: Picture, game: Field) -> None:
    lineup, frame, enemies = game.crew.lineup, int(game.frame), game.enemies
    ghostly = lineup == Lineup.YOUKAI or (lineup == Lineup.PAIR and game.player.focused)
    for place in range(game.enemy_top):
        enemy = enemies[place]
        role = enemy.role
        if role == Role.NONE:
            continue
        x, y, lean = enemy.x, enemy.y, _LEAN * math.tanh(enemy.vx / 2)
        if role == Role.BOSS:
            if in_spell_card(game):
                scale = min(1, game.timer / _UNFOLDING) * (1 + 0.06 * math.sin(frame / 40))
                stamp(canvas, magic_circle(int(enemy.look)), x, y, frame / 70, scale, 0.5)
            stamp(canvas, boss_sketch(int(enemy.look)), x, y + 2 * math.sin(frame / 20), lean)
        elif role == Role.FAMILIAR:
            sketch = figures.familiar_sketch(int(enemy.colour))
            stamp(canvas, sketch, x, y, frame / 16, opacity=0.35 if ghostly else 1)
        else:
            beat = int(enemy.age) // 9 % len(figures.WING_LIFTS)
            stamp(
                canvas, figures.fairy_sketch(int(enemy.look), int(enemy.colour), beat), x, y, lean
            )
        if just_hurt(game, enemy):
            stamp(canvas, flare(WHITE), x, y + 6, opacity=0.25 + 0.2 * (frame // 2 % 2))


def _draw_player(canvas: Picture, game: Field) -> None:
    player, character = game.player, character_in_play(game)
    if player.fate == Fate.OUT:
        spent = player.timer / _SCATTERING
        if spent < 1:
            stamp(canvas, effects.burst(RED), player.x, player.y, spent, 0.5 + 3 * spent, 1 - spent)
        return
    if is_whole_game(game):
        effects.draw_companion(canvas, game, character)
    opacity = 0.4 if player.invulnerable > 0 and game.frame // 4 % 2 else 1
    lean = _LEAN * STEP_X[player.direction]
    stamp(canvas, figures.character_sketch(character), player.x, player.y, lean, opacity=opacity)
    if player.focused:
        stamp(canvas, figures.focus_ring(), player.x, player.y, game.frame / 24, opacity=0.7)


def _draw_hitbox(canvas: Picture, game: Field) -> None:
    player = game.player
    if player.fate == Fate.HIT:
        box(canvas, 0, 0, WIDTH, HEIGHT, RED, 0.22)
        closing = 1 - player.timer / max(player.window, 1)
        stamp(canvas, effects.burst(RED), player.x, player.y, 0, 0.5 + 1.5 * max(closing, 0))
    if player.focused and player.fate != Fate.OUT:
        stamp(canvas, figures.hitbox_dot(), player.x, player.y)
