"""The planets of a raid, and what scouts report of them."""

from typing import Any

import numpy as np

from igroteka.fleet_battle.catalogue import CATALOGUE, KINDS, SHIPS
from igroteka.fleet_battle.games import ALLY, MAIN, MOST_UNITS, Planet, Raid, World
from igroteka.fleet_battle.rules.skirmish import size_of
from igroteka.fleet_battle.state import ATTACKER, DEFENDER
from igroteka.kit import clear, compiled, inlined, random_below, random_fraction, wide

TURNS = 16
STRENGTHS = np.cumprod([150_000] + [1.1] * (TURNS - 1))  # of a planet, at cost, by turn
WEAKEST, STRONGEST = 0.4, 5.0  # times that
MARKET_ARMS = 1.5  # times as many defenders, as a raider can buy the bargains and they cannot
MOST_ALLIES = 20  # ships of an ally who joins the attack
SCOUTING_ERROR = 0.25

WARSHIPS = np.array([k for k, unit in enumerate(CATALOGUE.values()) if unit.attack and k < SHIPS])


@compiled
def discover(game: Raid, world: World) -> None:
    """Most planets are weaker than the mean of the range, and a few far stronger."""
    usual, planet = STRENGTHS[game.turn], game.planet
    worth = usual * (WEAKEST + (STRONGEST - WEAKEST) * random_fraction(game) ** 2)
    clear(planet)
    home, arms = planet.forces[DEFENDER, MAIN], worth * (MARKET_ARMS if world.has_market else 1.0)
    _station(game, world, home, _warship(game), 0.5 * arms, 70)
    _station(game, world, home, random_below(game, SHIPS), 0.15 * arms, 30)
    _station(game, world, home, SHIPS + random_below(game, KINDS - SHIPS), 0.35 * arms, 70)
    if random_below(game, 4) == 0:
        _station(game, world, planet.forces[DEFENDER, ALLY], _warship(game), 0.4 * arms, 30)
    if random_below(game, 5) == 0:
        _station(game, world, planet.forces[ATTACKER, ALLY], _warship(game), usual, MOST_ALLIES)
    planet.resources = int((0.2 + 1.3 * random_fraction(game)) * (usual + worth) / 2)
    scout(game)


@inlined
def _warship(game: Raid) -> int:
    return int(WARSHIPS[random_below(game, len(WARSHIPS))])


@inlined
def _station(game: Raid, world: World, fleet: Any, kind: int, worth: float, most: int) -> None:
    """The most of a defender's four parts add up to `MOST_UNITS`."""
    fleet[kind] += min(int(worth / world.kinds[kind].cost + random_fraction(game)), most)


@compiled
def scout(game: Raid) -> None:
    _misjudge(game, game.planet, game.report, False)


@compiled
def redraw(game: Raid, world: World, seat: int) -> None:
    """For the simulator: a planet of which the scouts might have made this report."""
    _misjudge(game, game.report, game.planet, True)


@compiled
def _misjudge(game: Raid, planet: Planet, report: Planet, backwards: bool) -> None:
    """Each number is off by up to a quarter, though no report has more units than can be there."""
    clear(report)
    for side in range(2):
        forces = planet.forces[side]
        room = MOST_ALLIES if side == ATTACKER else MOST_UNITS
        room -= size_of(forces[MAIN]) + size_of(forces[ALLY])
        for fleet in range(2):
            for kind in range(KINDS):
                count = wide(forces[fleet, kind])
                if count:
                    seen = min(int(count * _error(game, backwards) + 0.5), count + room)
                    report.forces[side, fleet, kind] = seen
                    room -= seen - count
    report.resources = int(planet.resources * _error(game, backwards))


@inlined
def _error(game: Raid, backwards: bool) -> float:
    factor = 1 + SCOUTING_ERROR * (2 * random_fraction(game) - 1)
    return 1 / factor if backwards else factor
