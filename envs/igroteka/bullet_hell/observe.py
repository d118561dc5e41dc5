"""The vector observations: the field as seen from the player."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell import threats
from igroteka.bullet_hell.names import DIRECTIONS, AttackKind, Fate, Item, Phase, Role
from igroteka.bullet_hell.rules import scoring
from igroteka.bullet_hell.rules.combat import vulnerable
from igroteka.bullet_hell.rules.lasers import gap_to, nearest_point
from igroteka.bullet_hell.rules.lives import can_bomb
from igroteka.bullet_hell.rules.movement import velocity
from igroteka.bullet_hell.rules.space import outside
from igroteka.bullet_hell.scratch import AT_ONCE, Near
from igroteka.bullet_hell.state import BOSS, Dodge, Field, Game, World
from igroteka.bullet_hell.tables import (
    DAWN,
    DODGE_FRAMES,
    FRAMES_INVULNERABLE,
    FULL_POWER,
    HEIGHT,
    MAX_BOMBS,
    MAX_LIVES,
    PERCENT,
    TARGET_SIDES,
    WIDTH,
)
from igroteka.engine.primitives import lowest_bit
from igroteka.engine.simd import Vector, bits_of, convert, greater, least, load, same, store
from igroteka.kit import (
    Bounds,
    Observation,
    Options,
    Record,
    Records,
    Shape,
    clear,
    compiled,
    double,
    inlined,
    wide,
)

HORIZON = 20  # frames
SIGHT = 64.0  # how near a threat must pass to be counted in a sector
MARGIN = 1.5  # added to every box
SECTORS = 8
WAYS = len(DIRECTIONS)
CROWD = 12  # threats that fill a sector
ENEMIES = 3

Signed = Annotated[float, Bounds(-1, 1)]
Pair = Annotated[NDArray[np.float32], Shape(2), Bounds(-1, 1)]
BySector = Annotated[NDArray[np.float32], Shape(SECTORS)]


class Surroundings(Record):
    danger: Annotated[NDArray[np.float32], Shape(2, WAYS)]  # by focus and direction
    nearest: BySector  # clockwise from up
    crowd: BySector
    position: Pair
    walls: Annotated[NDArray[np.float32], Shape(4)]  # left, right, top, bottom
    boss: Pair
    focused: float


class DodgeView(Surroundings):
    time: float


class Sighting(Record):
    seen: float
    x: Signed
    y: Signed


class Status(Record):
    lives: float
    bombs: float
    power: float
    gauge: Signed
    quota: float
    clock: float
    can_bomb: float
    hit: float
    out: float
    invulnerable: float
    above_line: float


class Fight(Record):
    present: float
    health: float
    time: float
    spell: float
    bonus: float
    survival: float
    last_spell: float
    familiars: float


class GameView(Surroundings):
    enemies: Annotated[Records[Sighting], Shape(ENEMIES)]  # those that can be hurt, nearest first
    aim: Annotated[NDArray[np.float32], Shape(3)]  # a target just left of, in, or right of the line
    items: Annotated[Records[Sighting], Shape(2)]  # the nearest, and the nearest bomb or life
    item_count: float
    status: Status
    fight: Fight


@inlined
def _clipped(value: float) -> float:
    return min(max(value, -1.0), 1.0)


@compiled
def _surroundings(game: Field, world: World, out: Surroundings) -> None:
    scratch, player, boss = world.scratch[0], game.player, game.enemies[BOSS]
    near, reach = scratch.near, game.crew.speed * HORIZON + game.crew.half + MARGIN
    threats.gather(game, scratch, float(HORIZON), max(reach, SIGHT + game.crew.half))
    threats.arm_bodies(game, near, player.focused)
    _sectors(game, near, out)
    for focus in range(2):
        speed = max(game.crew.focused_speed, game.crew.speed * (1 - focus))  # of the ways to come
        threats.narrow(near, HORIZON, speed, MARGIN)
        threats.arm_bodies(game, near, focus == 1)
        calm = near.count + near.laser_count == 0
        for way in range(WAYS):
            out.danger[focus, way] = 0.0 if calm else _danger(game, near, way, focus == 1)
    out.position[0], out.position[1] = 2 * player.x / WIDTH - 1, 2 * player.y / HEIGHT - 1
    out.walls[0], out.walls[1] = _closeness(player.x), _closeness(WIDTH - player.x)
    out.walls[2], out.walls[3] = _closeness(player.y), _closeness(HEIGHT - player.y)
    present = boss.role == Role.BOSS
    out.boss[0] = _clipped((boss.x - player.x) / (WIDTH / 2)) * present
    out.boss[1] = _clipped((boss.y - player.y) / HEIGHT) * present
    out.focused = player.focused


@inlined
def _closeness(distance: float) -> float:
    return min(max(1 - distance / SIGHT, 0.0), 1.0)


@inlined
def _danger(game: Field, near: Near, way: int, focused: bool) -> float:
    """1 for a hit at once, falling to 0 for none within the horizon."""
    vx, vy = velocity(game, way, focused)
    frames = threats.first_hit(game, near, vx, vy, MARGIN, HORIZON)
    if near.laser_count:
        frames = min(frames, threats.first_burn(game, near, vx, vy, MARGIN, wide(HORIZON)))
    return 1 - frames / HORIZON if frames < HORIZON else 0.0


_SLANT = np.float32(0.41421356)  # the tangent of half a sector
_SECTOR_AT = np.array([0, 0, 0, 0, 4, 4, 0, 0, 2, 6, 2, 6, 3, 5, 1, 7])  # by `_bearing`


@inlined
def _bearing(x: Vector, y: Vector) -> Vector:
    sideways, upright = abs(x) > abs(y) * _SLANT, abs(y) > abs(x) * _SLANT
    slope = (convert(sideways, np.int32) << 3) | (convert(upright, np.int32) << 2)
    return slope | (convert(y < 0, np.int32) << 1) | convert(x < 0, np.int32)


@inlined
def _count_boxes(near: Near, out: Surroundings) -> None:
    for i in range(0, near.count, AT_ONCE):
        x, y = load(near.x, i, AT_ONCE), load(near.y, i, AT_ONCE)
        store(near.sector, 0, _bearing(x, y))
        store(near.distance, 0, greater(abs(x), abs(y)) - load(near.half, i, AT_ONCE))
        harmful = load(near.harmless, i, AT_ONCE) < threats.FAR
        seen = bits_of(threats.passes_within(near, i, SIGHT, HORIZON) & harmful)
        while seen:
            _count(out, near.sector[lowest_bit(seen)], near.distance[lowest_bit(seen)])
            seen &= seen - 1


@inlined
def _count(out: Surroundings, bearing: int, distance: np.float32) -> None:
    sector = _SECTOR_AT[bearing]
    out.nearest[sector] = min(out.nearest[sector], distance)
    out.crowd[sector] += np.float32(1)


@compiled
def _count_laser(game: Field, i: int, out: Surroundings) -> None:
    """From the start of its warning, it counts once, in the sector of its nearest point."""
    if threats.meets_laser(game, i, 0.0, 0.0, SIGHT, wide(0), wide(HORIZON)) < HORIZON:
        lasers, player = game.lasers, game.player
        x, y = np.float32(player.x) - lasers.x[i], np.float32(player.y) - lasers.y[i]
        gap = gap_to(lasers, i, x, y, lasers.dx[i], lasers.dy[i], np.float32(game.crew.half))
        x, y = nearest_point(game, i)
        _count(out, least(_bearing(same(x, 1), same(y, 1))), gap)


@inlined
def _sectors(game: Field, near: Near, out: Surroundings) -> None:
    for sector in range(SECTORS):
        out.nearest[sector], out.crowd[sector] = SIGHT, 0.0
    _count_boxes(near, out)
    for k in range(near.laser_count):
        _count_laser(game, wide(near.lasers[k]), out)
    for sector in range(SECTORS):
        out.nearest[sector] = _closeness(double(out.nearest[sector]))
        out.crowd[sector] = min(double(out.crowd[sector]) / CROWD, 1.0)


@compiled
def _write_dodge(game: Dodge, world: World, seat: int, out: DodgeView) -> None:
    _surroundings(game, world, out)
    out.time = min(game.frame / DODGE_FRAMES, 1.0)


@compiled
def _write_game(game: Game, world: World, seat: int, out: GameView) -> None:
    clear(out)
    _surroundings(game, world, out)
    _enemies(game, out)
    _items(game, out)
    _status(game, out.status)
    if game.enemies[BOSS].role == Role.BOSS:
        _fight(game, out.fight)


@inlined
def _sight(game: Game, out: Sighting, x: float, y: float) -> None:
    out.seen = 1.0
    out.x, out.y = (
        _clipped((x - game.player.x) / (WIDTH / 2)),
        _clipped((y - game.player.y) / HEIGHT),
    )


@compiled
def _enemies(game: Game, out: GameView) -> None:
    player, taken = game.player, -1.0
    for rank in range(ENEMIES):
        nearest, chosen = threats.FAR, -1
        for place in range(game.enemy_top):
            enemy = game.enemies[place]
            distance = abs(enemy.x - player.x) + abs(enemy.y - player.y) / 4 + place / 1024
            if taken < distance < nearest and vulnerable(game, enemy):
                nearest, chosen = distance, place
        if chosen < 0:
            break
        taken, enemy = nearest, game.enemies[chosen]
        _sight(game, out.enemies[rank], enemy.x, enemy.y)
        aside = (enemy.x - player.x) / (TARGET_SIDES[enemy.role] / 2)
        if enemy.y < player.y and abs(aside) < 4:
            out.aim[1 + (aside > 1) - (aside < -1)] = 1.0


@compiled
def _items(game: Game, out: GameView) -> None:
    nearest, nearest_prize, count = threats.FAR, threats.FAR, 0
    for i in range(game.item_count):
        item = game.items[i]
        if item.pulled:
            continue
        count += 1
        distance = abs(item.x - game.player.x) + abs(item.y - game.player.y)
        if distance < nearest:
            nearest = distance
            _sight(game, out.items[0], item.x, item.y)
        if distance < nearest_prize and (item.kind == Item.BOMB or item.kind == Item.LIFE):
            nearest_prize = distance
            _sight(game, out.items[1], item.x, item.y)
    out.item_count = min(count / 32, 1.0)


@inlined
def _status(game: Game, out: Status) -> None:
    player = game.player
    out.lives, out.bombs = game.lives / MAX_LIVES, game.bombs / MAX_BOMBS
    out.power, out.gauge = game.power / FULL_POWER, game.gauge / (100 * PERCENT)
    out.quota = 1.0 if scoring.quota_met(game) else game.stage_orbs / scoring.quota(game)
    out.clock, out.can_bomb = min(game.clock / DAWN, 1.0), can_bomb(game)
    out.hit, out.out = player.fate == Fate.HIT, player.fate == Fate.OUT
    out.invulnerable = min(player.invulnerable / FRAMES_INVULNERABLE, 1.0)
    out.above_line = player.y <= game.crew.line


@inlined
def _fight(game: Game, out: Fight) -> None:
    boss, attack, familiars = game.enemies[BOSS], game.attack, 0
    for place in range(game.enemy_top):
        enemy = game.enemies[place]
        familiars += enemy.role == Role.FAMILIAR and not outside(enemy.x, enemy.y, 0.0)
    out.present, out.health = 1.0, boss.health / boss.full_health
    out.time = 1 - game.timer / attack.frames if game.phase == Phase.ATTACK else 1.0
    out.spell, out.bonus = (
        attack.kind != AttackKind.ATTACK,
        min(game.spell_bonus / attack.bonus, 1.0),
    )
    out.survival, out.last_spell = attack.survival, attack.kind == AttackKind.LAST_SPELL
    out.familiars = min(familiars / 16, 1.0)


def dodge_vector(options: Options) -> Observation:
    return Observation.of_record(_write_dodge, DodgeView)


def game_vector(options: Options) -> Observation:
    return Observation.of_record(_write_game, GameView)
