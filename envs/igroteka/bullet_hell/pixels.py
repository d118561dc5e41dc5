"""The pictures that agents observe: red hurts, green is the player and the items, blue is enemies.

`pixels` is the whole field. `views` is a close view around the player beside a small whole field.
The last 12 columns of both hold a bar for each number of the status.
"""

import math

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from igroteka.bullet_hell.names import Fate, Item, Role
from igroteka.bullet_hell.rules import scoring
from igroteka.bullet_hell.rules.bombs import touches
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
from igroteka.engine.observation import layout_of
from igroteka.engine.primitives import flat, lowest_bit
from igroteka.engine.simd import Vector, bits_of, convert, load, numbered, scatter, where
from igroteka.kit import Observation, clear, compiled, double, inlined, wide

SIDE = 84
VIEW_SIDE = 32
CLOSE_CELL = 4.0  # of the field's pixels in one of the close view's
BARS = 12  # columns
RED, GREEN, BLUE = 0, 1, 2
BRIGHT, MEDIUM, DIM, FAINT = 255, 160, 80, 40
TRAIL = 4  # frames: a dim dot shows where a bullet was

# By `Item`. `views` tells all kinds apart, and each from the player.
_PLAIN_ITEMS = np.where(np.arange(len(Item)) < Item.STAR, MEDIUM, DIM)
ITEM_SHADES = np.array([110, 125, 140, 190, 175, 215, 235, 50, 65])

_DOTS = 8  # that are drawn at once

Image = NDArray[np.uint8]
# What a picture shows of the field: left, top, width and height; its scale; its first column.
Lens = tuple[float, float, float, float, float, int]

_WHOLE: Lens = (0.0, 0.0, float(WIDTH), float(HEIGHT), SIDE / HEIGHT, 0)
_SMALL: Lens = (0.0, 0.0, float(WIDTH), float(HEIGHT), VIEW_SIDE / HEIGHT, VIEW_SIDE)
_SMALL_COLUMNS = math.ceil(WIDTH * VIEW_SIDE / HEIGHT)


@inlined
def _dot(out: Image, lens: Lens, x: float, y: float, channel: int, shade: int) -> None:
    left, top, width, height, scale, first = lens
    x, y = x - left, y - top
    if 0 <= x < width and 0 <= y < height:
        row, column = int(y * scale), first + int(x * scale)
        out[row, column, channel] = max(out[row, column, channel], np.uint8(shade))


@inlined
def _box(out: Image, lens: Lens, x: float, y: float, half: float, channel: int, shade: int) -> None:
    """Every pixel that the box touches, so that nothing is too small to show."""
    x, y, (width, height, scale, first) = x - lens[0], y - lens[1], lens[2:]
    left, right = max(x - half, 0.0), min(x + half, width - 0.5)
    top, bottom = max(y - half, 0.0), min(y + half, height - 0.5)
    if left <= right and top <= bottom:
        for row in range(int(top * scale), int(bottom * scale) + 1):
            for column in range(int(left * scale), int(right * scale) + 1):
                out[row, first + column, channel] = shade


@inlined
def _red_dots(out: Image, lens: Lens, x: Vector, y: Vector, live: Vector, shade: int) -> None:
    """Those that are not to be seen go to the gap before the bars, which saves a branch each."""
    left, top, width, height, scale, first = lens
    x, y = x - left, y - top
    seen = live & (x >= 0) & (x < width) & (y >= 0) & (y < height)
    rows, columns = convert(y * scale, np.int32), convert(x * scale, np.int32)
    pixels = where(seen, rows * out.shape[1] + columns + first, out.shape[1] - BARS)
    scatter(flat(out), pixels * out.shape[2] + RED, shade)


@inlined
def _doubles(array: NDArray[np.float32], start: int) -> Vector:
    return convert(load(array, start, _DOTS), np.float64)


@compiled
def _lasers(game: Field, lens: Lens, shade: int, out: Image) -> None:
    """The lit ones are bright, and the others dim."""
    lasers, scale = game.lasers, lens[4]
    for i in range(lasers.count):
        if (game.frame >= lasers.lit[i]) != (shade == BRIGHT):
            continue
        dx, dy = double(lasers.dx[i]) / scale / 2, double(lasers.dy[i]) / scale / 2  # half a pixel
        across = int(double(lasers.half[i]) * scale * 2)
        last = int(double(lasers.length[i]) * scale * 2)
        for first in range(0, last + 1, _DOTS):
            steps = convert(numbered(first, _DOTS), np.float64)
            x, y = double(lasers.x[i]) + dx * steps, double(lasers.y[i]) + dy * steps
            for aside in range(-across, across + 1):
                _red_dots(out, lens, x + dy * aside, y - dx * aside, steps <= last, shade)


@inlined
def _bullets(game: Field, lens: Lens, out: Image) -> None:
    """The dim trails go first, to lie under all that is bright."""
    bullets = game.bullets
    for i in range(0, bullets.count, _DOTS):
        x = _doubles(bullets.x, i) - _doubles(bullets.vx, i) * TRAIL
        y = _doubles(bullets.y, i) - _doubles(bullets.vy, i) * TRAIL
        _red_dots(out, lens, x, y, numbered(i, _DOTS) < bullets.count, DIM)
    for i in range(0, bullets.count, _DOTS):
        live, small = numbered(i, _DOTS) < bullets.count, _doubles(bullets.half, i) * lens[4] < 0.6
        _red_dots(out, lens, _doubles(bullets.x, i), _doubles(bullets.y, i), live & small, BRIGHT)
        large = bits_of(live & ~small)
        while large:
            k, large = i + lowest_bit(large), large & (large - 1)
            half = double(bullets.half[k]) - 2
            _box(out, lens, double(bullets.x[k]), double(bullets.y[k]), half, RED, BRIGHT)


@inlined
def _field(game: Field, lens: Lens, out: Image) -> None:
    player, scale = game.player, lens[4]
    _lasers(game, lens, DIM, out)
    _bullets(game, lens, out)
    _lasers(game, lens, BRIGHT, out)
    out[0, out.shape[1] - BARS, RED] = 0
    for place in range(game.enemy_top):
        enemy = game.enemies[place]
        if enemy.role != Role.NONE:
            shade = MEDIUM if enemy.role == Role.FAMILIAR else BRIGHT
            _box(out, lens, enemy.x, enemy.y, BODY_SIDES[enemy.role] / 2, BLUE, shade)
    if player.fate != Fate.OUT:
        _box(out, lens, player.x, player.y, 1 / scale, GREEN, DIM if exposed(game) else MEDIUM)
        _dot(out, lens, player.x, player.y, GREEN, BRIGHT)


@inlined
def _game(game: Game, lens: Lens, item_shades: NDArray[np.int64], out: Image) -> None:
    for i in range(game.shot_count):
        _dot(out, lens, game.shots[i].x, game.shots[i].y, BLUE, DIM)
    for i in range(game.item_count):
        item = game.items[i]
        _dot(out, lens, item.x, item.y, GREEN, wide(item_shades[item.kind]))
    _field(game, lens, out)


@inlined
def _bar(out: Image, place: int, share: float, channel: int) -> None:
    rows, column = out.shape[0], out.shape[1] - BARS + 1 + place
    for row in range(rows - int(min(share, 1.0) * rows + 0.5), rows):
        out[row, column, channel] = BRIGHT


@compiled
def _status(game: Game, out: Image) -> None:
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


@compiled
def _draw_dodge(game: Dodge, world: World, seat: int, out: Image) -> None:
    clear(out)
    _field(game, _WHOLE, out)
    _bar(out, 0, game.frame / DODGE_FRAMES, GREEN)
    _bar(out, 1, 1.0 * game.player.focused, GREEN)


@compiled
def _draw_game(game: Game, world: World, seat: int, out: Image) -> None:
    clear(out)
    _game(game, _WHOLE, _PLAIN_ITEMS, out)
    _status(game, out)


@compiled
def _draw_views(game: Game, world: World, seat: int, out: Image) -> None:
    side, middle = VIEW_SIDE * CLOSE_CELL, (VIEW_SIDE + 1) / 2 * CLOSE_CELL
    close = (game.player.x - middle, game.player.y - middle, side, side, 1 / CLOSE_CELL, 0)
    clear(out)
    _beyond_the_field(close, out)
    _view(game, close, out)
    _view(game, _SMALL, out)
    _status(game, out)


@inlined
def _beyond_the_field(lens: Lens, out: Image) -> None:
    left, top = lens[:2]
    for row in range(VIEW_SIDE):
        inside = 0 <= top + (row + 0.5) * CLOSE_CELL < HEIGHT
        for column in range(VIEW_SIDE):
            if not (inside and 0 <= left + (column + 0.5) * CLOSE_CELL < WIDTH):
                out[row, column, GREEN] = FAINT


@compiled
def _view(game: Game, lens: Lens, out: Image) -> None:
    """A bomb's blasts lie under all else."""
    left, top, width, _, scale, first = lens
    for row in range(VIEW_SIDE if game.bomb.blast_count else 0):
        for column in range(int(width * scale + 0.5)):
            if touches(game.bomb, left + (column + 0.5) / scale, top + (row + 0.5) / scale, 0.0):
                out[row, first + column, BLUE] = FAINT
    _game(game, lens, ITEM_SHADES, out)


_LAYOUT = {"threats": slice(0, 1), "player": slice(1, 2), "enemies": slice(2, 3)}
_SQUARE = Box(0, 255, (SIDE, SIDE, 3), np.uint8)
_WIDE = Box(0, 255, (VIEW_SIDE, VIEW_SIDE + _SMALL_COLUMNS + BARS, 3), np.uint8)

_SQUARE_PANES = layout_of({"the field": SIDE - BARS, "status": BARS})
_WIDE_PANES = layout_of(
    {"close view": VIEW_SIDE, "the field": _WIDE.shape[1] - VIEW_SIDE - BARS, "status": BARS}
)
DODGE_PIXELS = Observation(_draw_dodge, _SQUARE, _LAYOUT, panes=_SQUARE_PANES)
GAME_PIXELS = Observation(_draw_game, _SQUARE, _LAYOUT, panes=_SQUARE_PANES)
VIEWS = Observation(_draw_views, _WIDE, _LAYOUT, panes=_WIDE_PANES)
