"""Headings, in degrees (0 is down, 90 is right), and the rows of a game's patterns."""

import math

from igroteka.bullet_hell.patterns.rows import OWN_ROWS, Emitter, Leg, Troop
from igroteka.bullet_hell.state import Field, World
from igroteka.bullet_hell.tables import HEIGHT, WIDTH
from igroteka.engine.angles import DEGREE, angle_of, direction
from igroteka.kit import inlined, random_fraction

CENTRE = WIDTH / 2


@inlined
def along(heading: float) -> tuple[float, float]:
    """The unit vector (x, y) of a heading."""
    cosine, sine = direction(math.floor(heading * DEGREE + 0.5))
    return sine, cosine


@inlined
def heading_of(x: float, y: float) -> float:
    return angle_of(y, x) / DEGREE


@inlined
def small_turn(degrees: float) -> tuple[float, float]:
    """The cosine and sine of up to 30 degrees, finer than the table has them."""
    angle = degrees * (math.pi / 180)
    if angle == 0:  # as for most bullets
        return 1.0, angle
    square = angle * angle
    cosine = 1 - square / 2 * (1 - square / 12 * (1 - square / 30))
    return cosine, angle * (1 - square / 6 * (1 - square / 20 * (1 - square / 42)))


@inlined
def outside(x: float, y: float, margin: float) -> bool:
    return abs(x - CENTRE) > CENTRE + margin or abs(y - HEIGHT / 2) > HEIGHT / 2 + margin


@inlined
def either_way(game: Field, reach: float) -> float:
    return (2 * random_fraction(game) - 1) * reach


@inlined
def troop_at(game: Field, world: World, row: int) -> Troop:
    return game.own.troops[row] if row < OWN_ROWS else world.troops[row]


@inlined
def emitter_at(game: Field, world: World, row: int) -> Emitter:
    return game.own.emitters[row] if row < OWN_ROWS else world.emitters[row]


@inlined
def leg_at(game: Field, world: World, row: int) -> Leg:
    return game.own.legs[row] if row < OWN_ROWS else world.legs[row]
