"""The ladder of bots, and what a bot goes after. `medium` and `easy` are `hard`, slow and shaky."""

from enum import IntEnum
from typing import Any

import numpy as np

from igroteka.engine.angles import DEGREE, QUARTER_TURN, angle_of, direction
from igroteka.engine.primitives import lowest_bit
from igroteka.engine.simd import load
from igroteka.kit import below, clear, compiled, inlined, noise
from igroteka.kombat.expert import paths
from igroteka.kombat.expert.fight import fight
from igroteka.kombat.expert.keys import run_towards, turn_towards
from igroteka.kombat.rules.items import can_use, items_where
from igroteka.kombat.rules.sight import apparent_bearing, glimpse_of
from igroteka.kombat.rules.space import clear_line, length
from igroteka.kombat.state import AT_ONCE, STARTS, Game, Glimpse, Player, World
from igroteka.kombat.tables import ARSENAL, ITEM_KINDS, SECOND, WEAPON_ITEM, WEAPONS, Item, Weapon


class Bot(IntEnum):
    IDLE = 0
    RANDOM = 1
    EASY = 2
    MEDIUM = 3
    HARD = 4


REACTION = np.array([0, 0, 14, 5, 0])  # by bot: ticks by which it sees the other player late
WOBBLE = DEGREE * np.array([0, 0, 14, 5, 0])  # and its error of aim, to each side

CHOICES = np.array([3, 3, 2, 2, 1 + WEAPONS])  # in each part of an action
WOUNDED, WORN = 70.0, 50.0  # health and armour below which more is worth a detour
CHARGE_RANGE = 2.5  # a bot with no gun attacks from here, and otherwise looks for one
TRAIL_TIME = 4 * SECOND  # for which it goes to where the other player was last seen
PATROL_TIME = 6 * SECOND
_PATROL = 6  # a stream of noise, one for each seat


@compiled
def choose_keys(game: Game, world: World, seat: int, bot: int, out: Any) -> None:
    clear(out)
    player = game.players[seat]
    if bot == Bot.RANDOM:
        key = noise(game.noise_key, game.tick, seat)
        for part in range(len(CHOICES)):
            out[part] = below(noise(key, part, 0), CHOICES[part])
    elif bot != Bot.IDLE and not player.dead_for:
        target = glimpse_of(game, seat, REACTION[bot])
        exposed = target.seen or (target.known and _in_the_open(game, player, target))
        gap = length(target.x - player.x, target.y - player.y)
        able = player.magic or gap < CHARGE_RANGE or _has_gun(player, Weapon.PISTOL)
        if (exposed and able) or not _travel(game, world, seat, target, exposed, out):
            fight(game, world, seat, target, REACTION[bot], WOBBLE[bot], out)


@inlined
def _in_the_open(game: Game, player: Player, target: Glimpse) -> bool:
    return clear_line(game.arena, player.x, player.y, target.x, target.y)


@inlined
def _has_gun(player: Player, weakest: int) -> bool:
    rounds = 0
    for weapon in range(weakest, WEAPONS):
        rounds += player.rounds[weapon]
    return rounds > 0


@compiled
def _travel(game: Game, world: World, seat: int, target: Glimpse, exposed: bool, keys: Any) -> bool:
    """Go for the nearest thing worth having. False: there is none, and the target is in sight."""
    player, arena, search = game.players[seat], game.arena, world.scratch[0].search
    if player.pain and not target.known:  # shot from out of sight
        turn_towards(player, QUARTER_TURN, world.frame_skip, keys)
        return True
    paths.begin(search, game)
    armed = _has_gun(player, Weapon.SHOTGUN)
    wants = _seek_items(game, seat, armed, search)
    if exposed and not wants:
        return False
    if armed or not wants:
        _hunt(game, seat, target, search)
    steps, x, y = paths.waypoint(search, arena, player.x, player.y)
    if steps <= 0:
        x, y = _goal_in_this_cell(game, seat)
    if steps < 0 and exposed:
        return False
    run_towards(
        player,
        apparent_bearing(player, angle_of(x - player.x, y - player.y)),
        world.frame_skip,
        keys,
    )
    return True


@inlined
def _seek_items(game: Game, seat: int, armed: bool, search: paths.Search) -> bool:
    """Make a goal of each that is wanted and should be there; return whether there is any."""
    arena, items, kinds, found = game.arena, game.arena.items, 0, False
    for kind in range(1, ITEM_KINDS + 1):
        kinds |= _wants(game.players[seat], kind, armed) << kind
    for first in range(0, arena.item_count, AT_ONCE):
        wanted = ((kinds >> load(items.kind, first, AT_ONCE)) & 1) == 1
        expected = load(items.expected_at[seat], first, AT_ONCE) <= game.tick
        goals = items_where(arena, first, wanted & expected)
        while goals:
            i, goals, found = first + lowest_bit(goals), goals & (goals - 1), True
            paths.add_goal(search, arena, items.x[i], items.y[i])
    return found


@inlined
def _wants(player: Player, kind: int, armed: bool) -> bool:
    """With magic in hand a bot wants only its victim; with a good gun it keeps off magic."""
    if player.magic or not can_use(player, kind):
        return False
    if kind == Item.MEDKIT:
        return player.health < WOUNDED
    if kind == Item.ARMOUR:
        return player.armour < WORN
    if kind == Item.MAGIC:
        return not armed
    if kind == Item.AMMUNITION:
        return bool(player.rounds[player.weapon] < ARSENAL[player.weapon]["refill"] // 2)
    return kind == Item.QUAD_DAMAGE or player.rounds[kind - WEAPON_ITEM] == 0


@inlined
def _hunt(game: Game, seat: int, target: Glimpse, search: paths.Search) -> None:
    """Make the other player a goal: where they are, where they were, or one of the starts."""
    player = game.players[seat]
    reached = int(target.x) == int(player.x) and int(target.y) == int(player.y)
    if target.known or (0 < target.tick > game.tick - TRAIL_TIME and not reached):
        paths.add_goal(search, game.arena, target.x, target.y)
    else:
        draw = noise(game.noise_key, game.tick // PATROL_TIME, _PATROL + seat)
        start = game.arena.starts[below(draw, STARTS)]
        paths.add_goal(search, game.arena, start.x, start.y)


@inlined
def _goal_in_this_cell(game: Game, seat: int) -> tuple[float, float]:
    """An item that lies off the cell's centre; failing that, a point aside, so as to look round."""
    player, items = game.players[seat], game.arena.items
    for i in range(game.arena.item_count):
        here = int(items.x[i]) == int(player.x) and int(items.y[i]) == int(player.y)
        if here and items.expected_at[seat, i] <= game.tick:
            return items.x[i], items.y[i]
    right_x, right_y = direction(player.heading + QUARTER_TURN)
    return player.x + right_x, player.y + right_y
