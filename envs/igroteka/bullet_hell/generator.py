"""A pattern from the game's random generator: two figures, an accent, and shots at the player.

The draws do not depend on the difficulty, so a number gives the same pattern at each, only denser.
"""

from typing import Any

import numpy as np

from igroteka.bullet_hell.names import (
    DIFFICULTIES,
    AttackKind,
    Boss,
    Bullet,
    Colour,
    Difficulty,
    Form,
    Role,
    Stage,
)
from igroteka.bullet_hell.patterns.rows import KEEP, Aim, Emitter, Leg, Origin
from igroteka.bullet_hell.state import BOSS, NEVER, Field
from igroteka.bullet_hell.tables import BOSS_X, BOSS_Y, DODGE_FRAMES, WIDTH
from igroteka.kit import clear, compiled, copy_record, inlined, random_below, random_fraction, wide

RATES = np.array([0.3, 0.7, 1.8, 4.0])  # bullets a frame from each figure, by difficulty
TEMPOS = np.array([0.9, 1.0, 1.05, 1.1])
BENDS = np.array([0.5, 1.0, 1.2, 1.4])  # how much of a curve or a turn is made
AIMED_PAUSES = np.array([1.25, 1.0, 0.8, 0.6])

HEALTH, BONUS = 3000.0, 10_000_000
PATIENCE = 360  # frames
FOCUSED_SPREAD = 0.7  # of the fan that is aimed at an unfocused player
BOSS_ROW, FAMILIARS_ROW = 1, 2
FIRST, SECOND, ACCENT, AIMED, SPLINTERS = 1, 2, 3, 4, 5  # the emitters' rows, and their first legs'
FOCUSED = 6  # the row that stands in for `AIMED` against a focused player
LATER_LEG = 5  # is added to a figure's row

_SMALL = np.array(
    [
        Bullet.PELLET,
        Bullet.RICE,
        Bullet.SHARD,
        Bullet.DART,
        Bullet.BALL,
        Bullet.HOOP,
        Bullet.STAR,
        Bullet.TALISMAN,
        Bullet.FEATHER,
        Bullet.BUTTERFLY,
    ]
)
_COLOURS, _BOSSES = len(Colour) - 1, len(Boss)  # all but white


@compiled
def generate(game: Field) -> None:
    attack, boss, emitters = game.attack, game.own.troops[BOSS_ROW], game.own.emitters
    attack.kind, attack.frames, attack.bonus = AttackKind.SPELL, DODGE_FRAMES, BONUS
    attack.stage = random_below(game, wide(Stage.EXTRA))
    for column in range(DIFFICULTIES):
        attack.troops[column] = BOSS_ROW
    boss.role, boss.look, boss.health = Role.BOSS, random_below(game, _BOSSES), HEALTH
    boss.path[0, 0], boss.path[0, 1] = BOSS_X, BOSS_Y + _between(game, -16, 32)
    boss.path[0, 2], boss.points = 120 + random_below(game, 120), 1
    boss.wander_x, boss.wander_y = _between(game, 8, 90), _between(game, 4, 24)
    boss.patience = PATIENCE

    for row in range(FIRST, SPLINTERS + 1):
        _plain(game, row)
    boss.emitter = FIRST
    emitters[FIRST].following, emitters[ACCENT].following = ACCENT, AIMED
    shooters = 1
    if random_below(game, 3) == 0:
        shooters = _familiars(game)
    else:
        emitters[AIMED].following = SECOND
    for row in range(FIRST, AIMED + 1):
        _shape(game, row, shooters)


@compiled
def redraw(game: Field, world: Any, seat: int) -> None:
    """For the simulator: what a generated pattern has not shown yet. Other patterns are known."""
    own, age = game.own, game.enemies[BOSS].age
    if own.troops[BOSS_ROW].role != Role.BOSS:
        return
    for row in range(FIRST, AIMED + 1):
        emitter, later = own.emitters[row], own.legs[min(row, SECOND) + LATER_LEG]
        if age <= emitter.start:
            following = own.emitters[FOCUSED].following if row == AIMED else emitter.following
            _blank(game, row)
            emitter.following = following
            _shape(game, row, max(own.troops[FAMILIARS_ROW].count, 1))
            emitter.start = max(emitter.start, age)
            own.emitters[FOCUSED].start = own.emitters[AIMED].start
        elif row <= SECOND and later.turn and age <= emitter.start + later.after:
            later.turn = _turn(game)


@inlined
def _blank(game: Field, row: int) -> None:
    clear(game.own.emitters[row])
    clear(game.own.legs[row])
    if row <= SECOND:
        clear(game.own.legs[row + LATER_LEG])
    if row == FIRST:
        _plain(game, SPLINTERS)
    _plain(game, row)


@compiled
def _shape(game: Field, row: int, shooters: int) -> None:
    """Make a plain emitter what its row stands for. `shooters` share the second figure."""
    emitter = game.own.emitters[row]
    if row == FIRST:
        _figure(game, row, RATES[game.column], random_below(game, 7))
    elif row == SECOND:
        _figure(game, row, RATES[game.column] / shooters, random_below(game, 5))
    elif row == ACCENT:
        _accent(game, emitter)
    else:
        _aimed(game, emitter)
        _answer_focus(emitter, game.own.emitters[FOCUSED])


@inlined
def _between(game: Field, low: float, high: float) -> float:
    return low + (high - low) * random_fraction(game)


@inlined
def _signed(game: Field, low: float, high: float) -> float:
    return _between(game, low, high) * (1 - 2 * random_below(game, 2))


@inlined
def _turn(game: Field) -> float:
    """Of a ring that has halted."""
    return float(_signed(game, 30, 75) * BENDS[game.column])


@compiled
def _plain(game: Field, row: int) -> None:
    """A ring of straight bullets in a colour or two."""
    emitter = game.own.emitters[row]
    emitter.stop, emitter.every, emitter.burst, emitter.swing_frames = NEVER, 1, 1, 1
    emitter.count, emitter.layers, emitter.spread, emitter.leg = 1, 1, 360.0, row
    emitter.dice = row
    emitter.speed = _between(game, 1.4, 2.4) * TEMPOS[game.column]
    emitter.angle, emitter.start = _between(game, 0, 360), random_below(game, 30)
    emitter.bullet = _SMALL[random_below(game, len(_SMALL))]
    colour = random_below(game, _COLOURS)
    emitter.colours[0], emitter.colours[1] = colour, (colour + 1) % _COLOURS
    emitter.colour_count = 1 + random_below(game, 2)
    _unchanging(game.own.legs[row])


@inlined
def _unchanging(leg: Leg) -> None:
    leg.speed, leg.end_speed, leg.bullet, leg.colour = KEEP, KEEP, KEEP, KEEP


@inlined
def _pace(emitter: Emitter, rate: float, every: float) -> None:
    """Fire `rate` bullets a frame, in volleys about `every` frames apart at the normal rate."""
    every *= np.sqrt(RATES[Difficulty.NORMAL] / max(rate, RATES[Difficulty.EASY]))
    volleys = emitter.layers * (1 + emitter.mirror)
    emitter.count = max(int(rate * every / volleys + 0.5), 2)
    emitter.every = max(int(emitter.count * volleys / rate + 0.5), 1)


@compiled
def _figure(game: Field, row: int, rate: float, family: int) -> None:
    emitter, leg, later = game.own.emitters[row], game.own.legs[row], game.own.legs[row + LATER_LEG]
    bend, every = BENDS[game.column], _between(game, 30, 60)
    _unchanging(later)
    if family == 0:  # rings, polygons or flowers
        emitter.jitter, outline, corners = 180.0, random_below(game, 3), 3 + random_below(game, 5)
        emitter.sides, emitter.petals = corners * (outline == 1), corners * (outline == 2)
        emitter.petal_depth, every = 0.35, every * 1.3
    elif family == 1:  # a spiral, or two that cross
        emitter.spin, emitter.mirror = _signed(game, 0.7, 3.0), random_below(game, 2) == 0
        every = _between(game, 6, 12)
    elif family == 2:  # rings that curl
        emitter.jitter, emitter.mirror = 180.0, random_below(game, 2) == 0
        leg.curve, leg.following = _signed(game, 0.3, 0.8) * bend, row + LATER_LEG
        later.after = 100
    elif family == 3:  # a spray
        emitter.scattered, emitter.speed_jitter, every = True, 0.5, 8.0
    elif family == 4:  # rings that halt, and turn
        emitter.jitter, emitter.mirror = 180.0, random_below(game, 2) == 0
        leg.end_speed, leg.following = 0.2, row + LATER_LEG
        later.after, later.speed = 40 + random_below(game, 30), emitter.speed
        later.turn, emitter.speed = _turn(game), emitter.speed + 1
    elif family == 5:  # rain
        emitter.origin, emitter.x, emitter.y = Origin.FIELD, WIDTH / 2, -16.0
        emitter.scattered, emitter.area_x, emitter.speed_jitter = True, float(WIDTH), 0.4
        emitter.angle, emitter.spread = 0.0, _between(game, 10, 40) * bend
        emitter.swing, emitter.swing_frames = _between(game, 0, 20), 400
        rate, every = rate * 0.55, 8.0
    else:  # orbs that burst
        splinters = game.own.emitters[SPLINTERS]
        splinters.count, splinters.aim = 4 + 2 * game.column + random_below(game, 3), Aim.OUTWARD
        emitter.jitter, emitter.bullet, leg.following = 180.0, Bullet.ORB, row + LATER_LEG
        later.after, later.split, later.vanish = 35 + random_below(game, 15), SPLINTERS, True
        rate /= splinters.count
    _pace(emitter, rate, every)


@inlined
def _familiars(game: Field) -> int:
    """Hand the second figure to familiars; returns how many."""
    group = game.own.troops[FAMILIARS_ROW]
    game.own.troops[BOSS_ROW].escort = FAMILIARS_ROW
    group.role, group.health, group.emitter = Role.FAMILIAR, 200.0, SECOND
    group.count, group.every, group.life = 2 + random_below(game, 4), NEVER, NEVER
    group.radius, group.squash = _between(game, 50, 110), _between(game, 0.4, 0.9)
    group.spin, group.colour = _signed(game, 0.4, 1.5), wide(game.own.emitters[SECOND].colours[0])
    return group.count


@inlined
def _accent(game: Field, emitter: Emitter) -> None:
    """Now and then lasers, bubbles or a wall with a gap."""
    family, column = random_below(game, 5), game.column
    emitter.start, emitter.every = 120, 200 + random_below(game, 100)
    if family == 0:
        emitter.laser, emitter.speed, emitter.count = True, 0.0, 3 + 2 * column
        emitter.length, emitter.width, emitter.warning, emitter.duration = 600.0, 8.0, 50, 45
        emitter.jitter = 180.0
    elif family == 1:
        emitter.bullet, emitter.count, emitter.jitter = Bullet.BUBBLE, 5 + 3 * column, 180.0
    elif family == 2:
        emitter.origin, emitter.x, emitter.y = Origin.FIELD, WIDTH / 2, -16.0
        emitter.angle, emitter.spread, emitter.wall = 0.0, 0.0, float(WIDTH)
        emitter.count, emitter.gap = 10 + 4 * column, 64.0
    else:
        emitter.count = 0


@inlined
def _aimed(game: Field, emitter: Emitter) -> None:
    """Shots at the player, which keep her moving."""
    emitter.aim, emitter.angle, emitter.spread = Aim.PLAYER, 0.0, _between(game, 20, 70)
    emitter.count = 1 + 2 * (random_below(game, 2) + game.column // 2)
    emitter.start = 100 + random_below(game, 120)
    emitter.every = int(_between(game, 70, 130) * AIMED_PAUSES[game.column])
    emitter.speed, emitter.bullet = emitter.speed + 1, Bullet.KNIFE


@inlined
def _answer_focus(aimed: Emitter, focused: Emitter) -> None:
    """A focused player gets a tighter fan, of darts that are a little slower."""
    copy_record(focused, aimed)
    aimed.form, aimed.following, focused.form = Form.HUMAN, FOCUSED, Form.YOUKAI
    focused.spread, focused.speed = aimed.spread * FOCUSED_SPREAD, aimed.speed - 0.3
    focused.bullet = Bullet.DART
