"""The frame round the field, and the figures at its side."""

import math
import textwrap
from functools import cache

import numpy as np

from igroteka.bullet_hell.names import AttackKind, Boss, Character, Difficulty, Mode, Phase, Stage
from igroteka.bullet_hell.patterns.rows import title_of
from igroteka.bullet_hell.render.backdrop import embroidery
from igroteka.bullet_hell.render.canvas import (
    DETAIL,
    Picture,
    box,
    paste,
    paste_centred,
    sprite_of,
    stamp,
)
from igroteka.bullet_hell.render.field import just_hurt
from igroteka.bullet_hell.render.lettering import Align, write
from igroteka.bullet_hell.render.overlay import clock_text, has_boss, stage_name
from igroteka.bullet_hell.render.palette import GOLD, GREY, HUMAN, INK, RED, SILVER, WHITE, mix
from igroteka.bullet_hell.render.sketch import Sketch, edge, polar, union
from igroteka.bullet_hell.rules.scoring import quota
from igroteka.bullet_hell.state import BOSS, Dodge, Field, Game, World
from igroteka.bullet_hell.tables import (
    DODGE_FRAMES,
    EXTENDS,
    EXTRA_EXTENDS,
    FULL_POWER,
    HEIGHT,
    NO_EXTEND,
    SECOND,
    WIDTH,
)
from igroteka.viewer.text import CELL_WIDTH, Colour

SCREEN_WIDTH, SCREEN_HEIGHT = 640, 480
FIELD_LEFT, FIELD_TOP = 32, 16

_LEFT, _VALUES, _RIGHT = 432, 492, 626
_MIDDLE = (_LEFT + _RIGHT) // 2
_DIAL_Y = 338
_LABEL = (196, 176, 226)
_DIFFICULTY_COLOURS = ((130, 230, 140), HUMAN, (255, 170, 80), (255, 110, 220), RED)
_NEARLY_BEATEN = 0.1  # of a section's health


@cache
def _surround() -> Picture:
    s = Sketch(SCREEN_WIDTH / 2, SCREEN_HEIGHT / 2, zoom=1 / DETAIL)
    s.fill(s.disc(SCREEN_WIDTH), (16, 12, 38))
    s.wash(np.clip(0.4 + s.y / SCREEN_HEIGHT, 0, 1), (42, 18, 56))
    canvas = s.done()
    paste(canvas, np.tile(embroidery(_LABEL, 8, 0.045), (8, 10)), 0, 0)
    for margin, colour in ((3, INK), (2, mix(GOLD, INK, 0.4)), (1, INK)):
        sides = WIDTH + 2 * margin, HEIGHT + 2 * margin
        box(canvas, FIELD_LEFT - margin, FIELD_TOP - margin, *sides, colour)
    return canvas


@cache
def _dial() -> Picture:
    s = Sketch(56)
    s.glow(s.disc(42), (120, 110, 230), 13, 0.4)
    s.fill(s.disc(44), (14, 12, 40))
    s.fill(np.maximum(s.disc(27), -s.disc(23, 10, -6)), (255, 240, 200), 0.3)
    hours = (s.line(1.3, polar(36 if i % 3 else 32, i / 12), polar(40, i / 12)) for i in range(12))
    s.fill(union(edge(s.disc(44), 1.6), edge(s.disc(47), 0.6), *hours), GOLD, 0.9)
    return sprite_of(s.done())


@cache
def _hand() -> Picture:
    s = Sketch(6, 42)
    s.fill(union(s.polygon((0, -38), (2.2, -6), (0, 7), (-2.2, -6)), s.disc(2.8)), WHITE)
    return s.done()


@cache
def _star(colour: Colour) -> Picture:
    s = Sketch(10)
    s.glow(s.disc(4), colour, 6, 0.5)
    s.part(s.star(7, 3.4) - 0.4, colour)
    s.fill(s.star(3.4, 1.6), WHITE, 0.8)
    return sprite_of(s.done())


@cache
def _cross() -> Picture:
    s = Sketch(70, 24)
    strokes = union(s.line(3, (-62, -17), (62, 17)), s.line(3, (-62, 17), (62, -17)))
    s.fill(strokes - 1, WHITE)
    s.fill(strokes, RED)
    s.fill(s.box(34, 7) - 2, INK, 0.9)
    sprite = sprite_of(s.done())
    write(sprite, "Nullify", sprite.shape[1] / 2 + 1, len(sprite) / 2 - 5, WHITE, 1.5, Align.CENTRE)
    return sprite


def framed(field: Picture) -> Picture:
    canvas = _surround().copy()
    canvas[FIELD_TOP : FIELD_TOP + HEIGHT, FIELD_LEFT : FIELD_LEFT + WIDTH] = field
    return canvas


def draw_game_panel(canvas: Picture, game: Game, world: World, high_score: int) -> None:
    _draw_difficulty(canvas, game.difficulty)
    _row(canvas, 54, "Hi-score", f"{max(high_score, game.score):,}", SILVER)
    _row(canvas, 74, "Score", f"{game.score:,}")
    _draw_stock(canvas, game)

    _row(canvas, 170, "Power", "")
    box(canvas, _VALUES, 168, _RIGHT - _VALUES, 15, INK, 0.6)
    box(canvas, _VALUES, 168, (_RIGHT - _VALUES) * int(game.power) // FULL_POWER, 15, RED, 0.55)
    _row(canvas, 170, "", "Max" if game.power >= FULL_POWER else str(game.power))
    _row(canvas, 192, "Graze", f"{game.graze:,}")
    goal = (EXTRA_EXTENDS if game.stage == Stage.EXTRA else EXTENDS)[game.extends]
    _row(canvas, 214, "Point", f"{game.points}" + (f"/{goal}" if goal != NO_EXTEND else ""))
    orbs = f"{game.stage_orbs}" + (f"/{quota(game)}" if quota(game) else "")
    _row(canvas, 236, "Time", orbs, GOLD if game.stage_orbs >= quota(game) else WHITE)

    _draw_dial(canvas, (game.clock / 60 - 1) / 12, game.clock / 60)
    _centred(canvas, _DIAL_Y + 54, clock_text(int(game.clock)), GOLD, 2)
    if game.settings.mode == Mode.SPELL:
        _centred(canvas, 418, "Spell practice", WHITE, 1.5)
    else:
        _centred(canvas, 418, stage_name(game.stage), WHITE, 1.5)
        _wrapped(canvas, 435, title_of(world.scripts[game.script]))
    _draw_crew(canvas, game)
    write(canvas, ">", FIELD_LEFT - 12, FIELD_TOP + game.crew.line - 5, HUMAN, 1.5)
    write(canvas, "<", FIELD_LEFT + WIDTH + 5, FIELD_TOP + game.crew.line - 5, HUMAN, 1.5)
    if has_boss(game):
        _draw_marker(canvas, game)
        name = Boss(game.enemies[BOSS].look).name
        write(canvas, name, FIELD_LEFT, 1, GOLD, 1.5)  # above the field, where no bullet flies


def draw_dodge_panel(canvas: Picture, game: Dodge, title: str) -> None:
    _draw_difficulty(canvas, game.column)
    _row(canvas, 64, "Seconds", f"{game.frame / SECOND:.1f}/{DODGE_FRAMES // SECOND}")
    box(canvas, _LEFT, 84, _RIGHT - _LEFT, 5, INK, 0.6)
    box(canvas, _LEFT, 84, (_RIGHT - _LEFT) * int(game.frame) // DODGE_FRAMES, 5, GOLD)
    _row(canvas, 112, "Graze", f"{game.graze:,}")
    _row(canvas, 134, "Bullets", f"{game.bullets.count:,}")
    _draw_dial(canvas, None, game.frame / DODGE_FRAMES)
    _wrapped(canvas, _DIAL_Y + 62, title, WHITE, 1.5)
    _draw_crew(canvas, game)


def _row(canvas: Picture, y: int, label: str, value: str, colour: Colour = WHITE) -> None:
    write(canvas, label, _LEFT, y + 2, _LABEL)
    write(canvas, value, _RIGHT, y, colour, 1.5, Align.RIGHT)


def _centred(canvas: Picture, y: int, text: str, colour: Colour, size: float = 1) -> None:
    write(canvas, text, _MIDDLE, y, colour, size, Align.CENTRE)


def _wrapped(canvas: Picture, y: int, text: str, colour: Colour = SILVER, size: float = 1) -> None:
    for place, line in enumerate(textwrap.wrap(text, int((_RIGHT - _LEFT) / CELL_WIDTH / size))):
        _centred(canvas, y + round(10 * size) * place, line, colour, size)


def _draw_difficulty(canvas: Picture, difficulty: int) -> None:
    _centred(canvas, 20, Difficulty(difficulty).name, _DIFFICULTY_COLOURS[difficulty], 2)
    box(canvas, _LEFT, 41, _RIGHT - _LEFT, 1, GOLD, 0.4)


def _draw_crew(canvas: Picture, game: Field) -> None:
    names = dict.fromkeys(Character(one).name for one in (game.crew.unfocused, game.crew.focused))
    _centred(canvas, 458, " and ".join(names), GREY)


def _draw_stock(canvas: Picture, game: Game) -> None:
    stocks = (106, "Player", game.lives - 1, (255, 90, 150)), (128, "Spell", game.bombs, HUMAN)
    for y, label, count, colour in stocks:
        _row(canvas, y, label, "")
        for place in range(count):
            paste_centred(canvas, _star(colour), _VALUES + 8 + 17 * place, y + 5)
    last_spell = game.phase == Phase.ATTACK and game.attack.kind == AttackKind.LAST_SPELL
    if last_spell or game.settings.mode == Mode.SPELL:
        paste_centred(canvas, _cross(), (_VALUES + _RIGHT) // 2, 122)


def _draw_dial(canvas: Picture, short_turns: float | None, long_turns: float) -> None:
    paste_centred(canvas, _dial(), _MIDDLE, _DIAL_Y)
    stamp(canvas, _hand(), _MIDDLE, _DIAL_Y, math.tau * long_turns, 0.8, tall=1)
    if short_turns is not None:
        stamp(canvas, _hand(), _MIDDLE, _DIAL_Y, math.tau * short_turns, 1.3, tall=0.66)


def _draw_marker(canvas: Picture, game: Game) -> None:
    boss = game.enemies[BOSS]
    nearly_beaten = game.phase == Phase.ATTACK and boss.health < _NEARLY_BEATEN * boss.full_health
    colour = (255, 30, 40) if nearly_beaten and game.frame // 4 % 2 else (120, 50, 130)
    x, y = FIELD_LEFT + round(min(max(boss.x, 0), WIDTH)), FIELD_TOP + HEIGHT + 3
    opacity = 0.55 if just_hurt(game, boss) else 1
    box(canvas, x - 20, y, 40, 11, colour, opacity)
    write(canvas, "Enemy", x + 1, y + 2, WHITE, 1, Align.CENTRE, opacity)
