"""The `vector` observation: what one seat sees, in its own frame."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.angles import DEGREE, angle_of, direction
from igroteka.engine.primitives import lowest_bit
from igroteka.engine.simd import bits_of, convert, load, numbered, store, where
from igroteka.kit import (
    Bounds,
    Observation,
    Options,
    Record,
    Records,
    Shape,
    clear,
    compiled,
    copy_record,
    inlined,
)
from igroteka.kombat.fan import wall_distances
from igroteka.kombat.rays import trace_all
from igroteka.kombat.rules.items import ways_to_items
from igroteka.kombat.rules.match import ticks_left
from igroteka.kombat.rules.movement import top_speed
from igroteka.kombat.rules.sight import (
    apparent_bearing,
    apparent_item,
    gaze,
    glimpse_of,
    handedness,
    hidden_by_tears,
    in_field_of_view,
    notices,
    relative,
    rotated,
    tears,
)
from igroteka.kombat.rules.space import length
from igroteka.kombat.rules.weapons import is_loaded
from igroteka.kombat.state import AT_ONCE, Game, Glimpse, Player, World
from igroteka.kombat.tables import (
    ARSENAL,
    DEAD_TIME,
    FULL_ARMOUR,
    FULL_HEALTH,
    HALF_VIEW,
    ITEM_KINDS,
    PAIN_TIME,
    QUAD_TIME,
    RADIUS,
    SECOND,
    STUN_TIME,
    STUNS,
    TURN_TICKS,
    VIEW_STRIPS,
    WEAPONS,
    Stun,
    Weapon,
)

RAYS = VIEW_STRIPS
MISSILES_SEEN = 3
HALFWAY = 3.0  # the distance whose nearness is one half
FINE_AIM = 10 * DEGREE

_RAY_BEARINGS = np.round((2 * np.arange(RAYS) + 1 - RAYS) * HALF_VIEW / RAYS).astype(np.int32)
_ROUND_SHARE = 1 / np.maximum(ARSENAL["capacity"], 1)
_LONGEST_COOLDOWN = int(ARSENAL["period"].max())
_LONGEST_STUN = int(STUN_TIME.max())

Floats = NDArray[np.float32]
Signed = Annotated[float, Bounds(-1, 1)]


class Thing(Record):
    nearness: float  # 0 for nothing
    bearing: Signed  # to the right, in half fields of view


class Threat(Thing):
    rocket: float
    approach: Signed  # the cosine and the sine of its course, from the line towards the viewer
    drift: Signed


class Pose(Record):
    nearness: float
    ahead: Signed  # the cosine and the sine of the bearing
    right: Signed
    facing: Signed  # the cosine and the sine of their heading, from the line towards the viewer
    facing_aside: Signed
    receding: Signed  # their velocity, along that line and across it
    crossing: Signed


class Opponent(Pose):
    seen: float
    aim: Signed  # the bearing, magnified
    in_sights: float


class Status(Record):
    health: float
    armour: float
    dead: float
    pain: float
    weapon: Annotated[Floats, Shape(WEAPONS)]
    loaded: Annotated[Floats, Shape(WEAPONS)]
    rounds: Annotated[Floats, Shape(WEAPONS)]
    cooldown: float
    quad: float
    magic: float
    stun: Annotated[Floats, Shape(STUNS)]
    stun_time: float
    frags: float


class Motion(Record):
    ahead: Signed
    right: Signed
    turning: Signed


class View(Record):
    walls: Annotated[Floats, Shape(RAYS)]
    opponent: Opponent
    items: Annotated[Records[Thing], Shape(ITEM_KINDS)]
    missiles: Annotated[Records[Threat], Shape(MISSILES_SEEN)]
    status: Status
    motion: Motion
    deaths: float
    clock: float


class PeekingView(View):
    peek_pose: Pose
    peek_status: Status


@compiled
def write_view(game: Game, world: World, seat: int, out: View) -> None:
    player, glimpse, speed = game.players[seat], glimpse_of(game, seat, 0), top_speed(game)
    clear(out)
    _write_walls(game, player, out)
    if glimpse.seen:
        _write_opponent(player, glimpse, speed, out.opponent)
    _write_items(game, player, out)
    _write_missiles(game, seat, out)
    _write_status(game, seat, out.status)
    ahead, right = rotated(player.vx, player.vy, -player.heading)
    out.motion.ahead, out.motion.right = _unit(ahead / speed), _unit(right / speed)
    out.motion.turning = player.turn_held / TURN_TICKS
    out.deaths = game.tallies[seat].deaths / game.settings.frag_limit
    out.clock = ticks_left(game) / (game.settings.match_seconds * SECOND)


@compiled
def write_peeking_view(game: Game, world: World, seat: int, out: PeekingView) -> None:
    write_view(game, world, seat, out)
    glimpse = glimpse_of(game, seat, 0)
    if glimpse.known:
        _write_pose(game.players[seat], glimpse, top_speed(game), out.peek_pose)
    if game.players[seat].stun != Stun.NOSTALGIA:
        _write_status(game, 1 - seat, out.peek_status)


@inlined
def _nearness(distance: float) -> float:
    return HALFWAY / (HALFWAY + distance)


@inlined
def _unit(value: float) -> float:
    return min(max(value, -1.0), 1.0)


@inlined
def _write_walls(game: Game, player: Player, out: View) -> None:
    for first in range(0, RAYS, AT_ONCE):
        angles = load(_RAY_BEARINGS, first, AT_ONCE) * handedness(player) + gaze(player)
        nearness = _nearness(wall_distances(game.arena, player.x, player.y, angles))
        covered = ((tears(player) >> numbered(first, AT_ONCE)) & 1) == 1
        store(out.walls, first, where(covered, 0, convert(nearness, np.float32)))


@inlined
def _write_pose(player: Player, glimpse: Glimpse, speed: float, out: Pose) -> None:
    x, y = glimpse.x - player.x, glimpse.y - player.y
    line = angle_of(x, y)
    out.nearness = _nearness(length(x, y))
    out.ahead, out.right = direction(line - player.heading)
    away, aside = direction(glimpse.heading - line)
    out.facing, out.facing_aside = -away, aside
    receding, crossing = rotated(glimpse.vx, glimpse.vy, -line)
    out.receding, out.crossing = _unit(receding / speed), _unit(crossing / speed)


@inlined
def _write_opponent(player: Player, glimpse: Glimpse, speed: float, out: Opponent) -> None:
    _write_pose(player, glimpse, speed, out)
    ahead, right = relative(player, player.heading, glimpse.x, glimpse.y)
    out.seen = 1
    out.aim = _unit(angle_of(ahead, right) / FINE_AIM)
    out.in_sights = abs(right) <= RADIUS


@inlined
def _write_thing(player: Player, x: float, y: float, out: Thing) -> None:
    out.nearness = _nearness(length(x - player.x, y - player.y))
    out.bearing = _unit(apparent_bearing(player, angle_of(x - player.x, y - player.y)) / HALF_VIEW)


@compiled
def _write_items(game: Game, player: Player, out: View) -> None:
    """The nearest of each kind."""
    arena, items, (ahead_x, ahead_y) = game.arena, game.arena.items, direction(gaze(player))
    for first in range(0, arena.item_count, AT_ONCE):
        across, down = ways_to_items(arena, first, player)
        there = load(items.back_at, first, AT_ONCE) <= game.tick
        there = there & (numbered(first, AT_ONCE) < arena.item_count)
        ahead = there & in_field_of_view(across, down, ahead_x, ahead_y)
        runs = trace_all(arena, player.x, player.y, across, down, ahead, 1.0)[0]
        seen = bits_of(ahead & (runs >= 1))
        while seen:
            i, seen = first + lowest_bit(seen), seen & (seen - 1)
            x, y, slot = items.x[i], items.y[i], out.items[apparent_item(player, items.kind[i]) - 1]
            nearer = _nearness(length(x - player.x, y - player.y)) > float(slot.nearness)
            if nearer and not hidden_by_tears(player, x, y):
                _write_thing(player, x, y, slot)


@inlined
def _write_missiles(game: Game, seat: int, out: View) -> None:
    """The other player's nearest, the nearest first."""
    player = game.players[seat]
    for i in range(game.missile_count[1 - seat]):
        missile = game.missiles[1 - seat, i]
        x, y = player.x - missile.x, player.y - missile.y
        nearness, place = _nearness(length(x, y)), MISSILES_SEEN
        while place > 0 and nearness > float(out.missiles[place - 1].nearness):
            place -= 1
        if place < MISSILES_SEEN and notices(game.arena, player, missile.x, missile.y):
            for farther in range(MISSILES_SEEN - 1, place, -1):
                copy_record(out.missiles[farther], out.missiles[farther - 1])
            slot = out.missiles[place]
            _write_thing(player, missile.x, missile.y, slot)
            slot.rocket = missile.weapon == Weapon.ROCKET_LAUNCHER
            course = (angle_of(x, y) - missile.heading) * handedness(player)
            slot.approach, slot.drift = direction(course)


@compiled
def _write_status(game: Game, seat: int, out: Status) -> None:
    player = game.players[seat]
    out.health, out.armour = player.health / FULL_HEALTH, player.armour / FULL_ARMOUR
    out.dead, out.pain = player.dead_for / DEAD_TIME, player.pain / PAIN_TIME
    out.weapon[player.weapon] = 1
    for weapon in range(WEAPONS):
        out.loaded[weapon] = is_loaded(player, weapon)
        out.rounds[weapon] = player.rounds[weapon] * _ROUND_SHARE[weapon]
    out.cooldown, out.quad = player.cooldown / _LONGEST_COOLDOWN, player.quad / QUAD_TIME
    out.magic = player.magic
    if player.stun != Stun.NONE:
        out.stun[player.stun - 1] = 1
    out.stun_time = player.stunned_for / _LONGEST_STUN
    out.frags = game.tallies[seat].frags / game.settings.frag_limit


def vector(options: Options) -> Observation:
    if options["peek"]:
        return Observation.of_record(write_peeking_view, PeekingView)
    return Observation.of_record(write_view, View)
