"""The 84x84 observation: red hurts, green is the player and the items, blue is enemies.

The field takes the left 72 columns, and the rest holds a bar for each number of the status.
"""

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from igroteka.bullet_hell.names import Fate, Item, Role
from igroteka.bullet_hell.rules import scoring
from igroteka.bullet_hell.rules.movement import exposed
from igroteka.bullet_hell.state import BOSS, Dodge, Field, Game, World
from igroteka.bullet_hell.tables import (
    BODY_SIDES,
    DODGE_FRAMES,
    FULL_POWER,
    HEIGHT,
    MAX_BOMBS,
    MAX_LIVES,
    PERCENT,
    WIDTH,
)
from igroteka.kit import Observation, Options, clear, compiled, double, inlined

SIDE = 84
SCALE = SIDE / HEIGHT
COLUMNS = WIDTH * SIDE // HEIGHT
RED, GREEN, BLUE = 0, 1, 2
BRIGHT, MEDIUM, DIM = 255, 160, 80
TRAIL = 4  # frames: a dim dot shows where a bullet was

Image = NDArray[np.uint8]


@inlined
def _dot(out: Image, x: float, y: float, channel: int, shade: int) -> None:
    if 0 <= x < WIDTH and 0 <= y < HEIGHT:
        row, column = int(y * SCALE), int(x * SCALE)
        out[row, column, channel] = max(out[row, column, channel], np.uint8(shade))


@inlined
def _box(
    out: Image, x: float, y: float, half_x: float, half_y: float, channel: int, shade: int
) -> None:
    """Every pixel that the box touches, so that nothing is too small to show."""
    left, right = max(x - half_x, 0.0), min(x + half_x, WIDTH - 0.5)
    top, bottom = max(y - half_y, 0.0), min(y + half_y, HEIGHT - 0.5)
    if left <= right and top <= bottom:
        for row in range(int(top * SCALE), int(bottom * SCALE) + 1):
            for column in range(int(left * SCALE), int(right * SCALE) + 1):
                out[row, column, channel] = shade


@compiled
def _field(game: Field, out: Image) -> None:
    bullets, lasers, player = game.bullets, game.lasers, game.player
    for i in range(lasers.count):
        shade, half = BRIGHT if game.frame >= lasers.lit[i] else DIM, double(lasers.half[i])
        dx, dy = double(lasers.dx[i]) / SCALE / 2, double(lasers.dy[i]) / SCALE / 2  # half a pixel
        across = int(half * SCALE * 2)
        for step in range(int(double(lasers.length[i]) * SCALE * 2) + 1):
            x, y = double(lasers.x[i]) + dx * step, double(lasers.y[i]) + dy * step
            for aside in range(-across, across + 1):
                _dot(out, x + dy * aside, y - dx * aside, RED, shade)
    for i in range(bullets.count):
        x, y, half = double(bullets.x[i]), double(bullets.y[i]), double(bullets.half[i])
        _dot(out, x - double(bullets.vx[i]) * TRAIL, y - double(bullets.vy[i]) * TRAIL, RED, DIM)
        if half * SCALE < 0.6:
            _dot(out, x, y, RED, BRIGHT)
        else:
            _box(out, x, y, half - 2, half - 2, RED, BRIGHT)
    for place in range(game.enemy_top):
        enemy = game.enemies[place]
        if enemy.role != Role.NONE:
            half, shade = (
                BODY_SIDES[enemy.role] / 2,
                MEDIUM if enemy.role == Role.FAMILIAR else BRIGHT,
            )
            _box(out, enemy.x, enemy.y, half, half, BLUE, shade)
    if player.fate != Fate.OUT:
        ring = DIM if exposed(game) else MEDIUM
        _box(out, player.x, player.y, 1 / SCALE, 1 / SCALE, GREEN, ring)
        _dot(out, player.x, player.y, GREEN, BRIGHT)


@inlined
def _bar(out: Image, place: int, share: float, channel: int) -> None:
    for row in range(SIDE - int(min(share, 1.0) * SIDE + 0.5), SIDE):
        out[row, COLUMNS + 1 + place, channel] = BRIGHT


@compiled
def _draw_dodge(game: Dodge, world: World, seat: int, out: Image) -> None:
    clear(out)
    _field(game, out)
    _bar(out, 0, game.frame / DODGE_FRAMES, GREEN)
    _bar(out, 1, 1.0 * game.player.focused, GREEN)


@compiled
def _draw_game(game: Game, world: World, seat: int, out: Image) -> None:
    clear(out)
    for i in range(game.shot_count):
        _dot(out, game.shots[i].x, game.shots[i].y, BLUE, DIM)
    for i in range(game.item_count):
        item = game.items[i]
        _dot(out, item.x, item.y, GREEN, MEDIUM if item.kind < Item.STAR else DIM)
    _field(game, out)
    boss = game.enemies[BOSS]
    _bar(out, 0, game.lives / MAX_LIVES, GREEN)
    _bar(out, 1, 1.0 * game.player.focused, GREEN)
    _bar(out, 2, game.bombs / MAX_BOMBS, GREEN)
    _bar(out, 3, game.power / FULL_POWER, GREEN)
    _bar(out, 4, 0.5 + game.gauge / (200 * PERCENT), GREEN)
    _bar(out, 5, 1.0 if scoring.quota_met(game) else game.stage_orbs / scoring.quota(game), GREEN)
    _bar(out, 6, 1.0 * (game.player.fate == Fate.HIT), RED)
    if boss.role == Role.BOSS:
        _bar(out, 8, boss.health / boss.full_health, BLUE)
        _bar(out, 9, 1 - game.timer / game.attack.frames, BLUE)
        _bar(out, 10, game.spell_bonus / game.attack.bonus, BLUE)


_SPACE_SHAPE = (SIDE, SIDE, 3)
_LAYOUT = {"threats": slice(0, 1), "player": slice(1, 2), "enemies": slice(2, 3)}


def dodge_pixels(options: Options) -> Observation:
    return Observation(_draw_dodge, Box(0, 255, _SPACE_SHAPE, np.uint8), _LAYOUT)


def game_pixels(options: Options) -> Observation:
    return Observation(_draw_game, Box(0, 255, _SPACE_SHAPE, np.uint8), _LAYOUT)
