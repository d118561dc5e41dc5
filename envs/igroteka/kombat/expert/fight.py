"""A bot in a fight: the weapon for the range, leading the shot, dodging, and magic."""

from typing import Any

import numpy as np

from igroteka.engine.angles import DEGREE, angle_of, direction, signed
from igroteka.kit import below, compiled, inlined, noise
from igroteka.kombat.expert.keys import sidestep, turn_towards
from igroteka.kombat.rules.sight import handedness, notices
from igroteka.kombat.rules.space import free_run, length
from igroteka.kombat.rules.weapons import is_loaded
from igroteka.kombat.state import Game, Glimpse, Player, World
from igroteka.kombat.tables import (
    ARSENAL,
    BACK,
    FORWARD,
    HALF_VIEW,
    MELEE_ARC,
    RADIUS,
    SPLASH_RADIUS,
    WEAPONS,
    Control,
    Weapon,
)

# How a bot rates each weapon, in `Weapon`'s order, up to each range in cells.
RANGES = np.array([1.0, 2.6, 5.5, 8.0, np.inf])
RATINGS = np.array(
    [
        [3, 1, 7, 4, 6, 0, 5],
        [1, 2, 7, 4, 6, 0, 5],
        [0, 1, 2, 3, 4, 5, 6],
        [0, 2, 1, 5, 3, 4, 6],
        [1, 3, 2, 6, 4, 5, 0],
    ]
)
BEST_RANGE = np.array([0.0, 3.0, 1.2, 2.5, 1.8, 3.5, 3.0])
WOBBLE_TIME = 10  # ticks for which an error of aim holds
WEAVE_TIME = 24  # ticks for which a bot keeps sidestepping to one side
DODGE_RANGE = 6.0
DODGE_WIDTH = 0.7  # a missile that would pass closer than this is dodged
CASTING_ARC = HALF_VIEW - 15 * DEGREE
_WOBBLE, _WEAVE = 2, 4  # streams of noise, one for each seat


@compiled
def fight(
    game: Game, world: World, seat: int, target: Glimpse, delay: int, wobble: int, keys: Any
) -> None:
    player = game.players[seat]
    gap = length(target.x - player.x, target.y - player.y)
    weapon = _best_weapon(player, gap)
    keys[Control.WEAPON] = 0 if weapon == player.weapon else weapon + 1

    slip = below(noise(game.noise_key, game.tick // WOBBLE_TIME, _WOBBLE + seat), 2 * wobble + 1)
    bearing = _lead(player, target, weapon, gap) + slip - wobble
    error = turn_towards(player, bearing, world.frame_skip, keys)
    tolerance = _tolerance(weapon, gap)
    dodge = _dodging_side(game, seat, delay)
    if dodge != 0 and abs(bearing) < HALF_VIEW // 2:
        sidestep(dodge, keys)
        error = bearing
    elif weapon != Weapon.MELEE and abs(bearing) <= tolerance // 2:
        sidestep(_weaving_side(game, seat), keys)
        error = bearing

    if abs(error) < HALF_VIEW:
        if gap > BEST_RANGE[weapon] + 0.5:
            keys[Control.MOVE] = FORWARD
        elif gap < BEST_RANGE[weapon] - 0.5:
            keys[Control.MOVE] = BACK
    if player.magic:
        keys[Control.FIRE] = target.seen and abs(bearing) < CASTING_ARC
    elif weapon == Weapon.MELEE:
        keys[Control.FIRE] = gap < 2 * ARSENAL[weapon]["reach"]
    else:
        keys[Control.FIRE] = abs(error) <= tolerance and _is_safe(game, player, weapon)


@inlined
def _best_weapon(player: Player, gap: float) -> int:
    band, best = 0, 0
    while gap > RANGES[band]:
        band += 1
    for weapon in range(WEAPONS):
        if is_loaded(player, weapon) and RATINGS[band, weapon] > RATINGS[band, best]:
            best = weapon
    return best


@inlined
def _lead(player: Player, target: Glimpse, weapon: int, gap: float) -> int:
    """The bearing of where the target will be when the shot gets there."""
    speed = ARSENAL[weapon]["speed"]
    flight = gap / speed if speed > 0 else 0.0
    x = target.x - player.x + target.vx * flight + (target.vx - player.vx)
    y = target.y - player.y + target.vy * flight + (target.vy - player.vy)
    return signed(angle_of(x, y) - player.heading)


@inlined
def _tolerance(weapon: int, gap: float) -> int:
    if weapon == Weapon.MELEE:
        return MELEE_ARC
    return int(angle_of(gap, 1.2 * RADIUS) + ARSENAL[weapon]["spread"][0] // 2)


@inlined
def _is_safe(game: Game, player: Player, weapon: int) -> bool:
    """No rocket goes at a wall so near that it would hurt the bot itself."""
    if weapon != Weapon.ROCKET_LAUNCHER:
        return True
    x, y = direction(player.heading)
    room = SPLASH_RADIUS + 2 * RADIUS
    return free_run(game.arena, player.x, player.y, x, y, room) >= room


@inlined
def _weaving_side(game: Game, seat: int) -> int:
    return 2 * below(noise(game.noise_key, game.tick // WEAVE_TIME, _WEAVE + seat), 2) - 1


@inlined
def _dodging_side(game: Game, seat: int, delay: int) -> int:
    """Out of the path of a missile in view: 1 to the right, -1 to the left, 0 for no need."""
    player, nearest, side = game.players[seat], DODGE_RANGE, 0
    for i in range(game.missile_count[1 - seat]):
        missile = game.missiles[1 - seat, i]
        x, y = direction(missile.heading)
        along = (player.x - missile.x) * x + (player.y - missile.y) * y
        aside = (player.y - missile.y) * x - (player.x - missile.x) * y
        threatens = missile.age > delay and 0 < along < nearest and abs(aside) < DODGE_WIDTH
        if threatens and notices(game.arena, player, missile.x, missile.y):
            nearest, side = along, (-1 if aside > 0 else 1) * handedness(player)
    return side
