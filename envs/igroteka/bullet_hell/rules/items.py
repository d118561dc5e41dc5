"""Items fall, are drawn to the player, and are collected."""

import math

from igroteka.bullet_hell.names import Character, Fate, Item, Notice, Role, Stage
from igroteka.bullet_hell.rules import scoring
from igroteka.bullet_hell.rules.drops import Pull, bullets_to_stars, credit
from igroteka.bullet_hell.rules.movement import character
from igroteka.bullet_hell.rules.signs import announce, spark
from igroteka.bullet_hell.state import Game, Pickup
from igroteka.bullet_hell.tables import (
    BIG_POWER,
    EXTENDS,
    EXTRA_EXTENDS,
    FULL_POWER,
    HEIGHT,
    ITEM_FALL,
    ITEM_GRAVITY,
    ITEM_PULL,
    LEFT_WALL,
    MAX_BOMBS,
    MAX_LIVES,
    RIGHT_WALL,
)
from igroteka.kit import compiled, copy_record, inlined, wide

FALL_SCALE, SAKUYA_FALL_SCALE = 0.9, 0.65
SIDEWAYS_DRAG = 0.95
LOST_BELOW = HEIGHT + 16


@inlined
def can_draw_items(game: Game) -> bool:
    """Whether the player would draw in all items from the collection line."""
    gifted = character(game) == Character.MARISA or game.stage == Stage.EXTRA
    return gifted or game.power == FULL_POWER or game.player.focused


@compiled
def run_items(game: Game) -> None:
    player, pull = game.player, wide(Pull.NONE)
    if player.y <= game.crew.line and can_draw_items(game):
        pull = wide(Pull.FROM_LINE)
    elif game.bomb.frames:
        pull = wide(Pull.DRAWN)
    scale = SAKUYA_FALL_SCALE if character(game) == Character.SAKUYA else FALL_SCALE
    for i in range(game.item_count - 1, -1, -1):
        item = game.items[i]
        if player.fate != Fate.OUT:
            item.pulled = max(item.pulled, pull)
        elif item.kind < Item.STAR:
            item.pulled = Pull.NONE
        if item.pulled:
            _fly_to(item, player.x, player.y)
        else:
            _fall(item, scale)
        x, y, kind, amount = item.x, item.y, item.kind, item.amount
        within = max(abs(x - player.x), abs(y - player.y)) <= game.crew.pickup / 2
        taken = within and player.fate != Fate.OUT
        height = 0.0 if item.pulled == Pull.FROM_LINE else y
        if taken or y > LOST_BELOW:
            game.item_count -= 1
            copy_record(item, game.items[game.item_count])
        if taken:
            collect(game, kind, amount, height)


@inlined
def _fly_to(item: Pickup, x: float, y: float) -> None:
    dx, dy = x - item.x, y - item.y
    share = ITEM_PULL / max(math.sqrt(dx * dx + dy * dy), ITEM_PULL)
    item.x, item.y = item.x + dx * share, item.y + dy * share


@inlined
def _fall(item: Pickup, scale: float) -> None:
    item.x = min(max(item.x + item.vx, LEFT_WALL), RIGHT_WALL)
    item.y = item.y + item.vy * scale
    item.vx, item.vy = item.vx * SIDEWAYS_DRAG, min(item.vy + ITEM_GRAVITY, ITEM_FALL)


@compiled
def collect(game: Game, kind: int, amount: int, y: float) -> None:
    if kind >= Item.STAR:
        credit(game, kind, amount)
    elif kind == Item.POINT or kind == Item.SMALL_POINT:
        _take_point(game, kind == Item.POINT, y)
    elif kind == Item.BOMB:
        gain_bomb(game)
    elif kind == Item.LIFE:
        _extend(game)
    elif kind == Item.FULL_POWER:
        game.score += 1_000 if game.power == FULL_POWER else 300
        _gain_power(game, FULL_POWER)
    else:
        power = BIG_POWER if kind == Item.BIG_POWER else 1
        game.score += 10 * power
        _gain_power(game, power)


@inlined
def next_extend(game: Game) -> int:
    return wide(EXTRA_EXTENDS[game.extends] if game.stage == Stage.EXTRA else EXTENDS[game.extends])


@inlined
def _take_point(game: Game, large: bool, y: float) -> None:
    worth = scoring.point_worth(game, y)
    worth = worth if large else scoring.tens(worth // 10)
    game.score += worth
    spark(game, game.player.x, game.player.y, wide(Role.NONE), worth, y <= game.crew.line)
    if large:
        game.points += 1
        game.stage_points += 1
        if game.points >= next_extend(game):
            game.extends += 1
            _extend(game)


@inlined
def gain_bomb(game: Game) -> None:
    game.bombs = min(game.bombs + 1, MAX_BOMBS)


@inlined
def _extend(game: Game) -> None:
    if game.lives == MAX_LIVES:
        gain_bomb(game)
    else:
        game.lives += 1
    announce(game, Notice.EXTEND, 0)


@compiled
def _gain_power(game: Game, amount: int) -> None:
    before, game.power = game.power, min(game.power + amount, FULL_POWER)
    if before < FULL_POWER == game.power:
        for i in range(game.item_count):
            if game.items[i].kind <= Item.BIG_POWER:
                game.items[i].kind = Item.SMALL_POINT
        bullets_to_stars(game)
        announce(game, Notice.FULL_POWER, 0)
