"""`reset(options={...})`: the fleets and money that a raid or a duel starts with."""

from typing import Any

import numpy as np

from igroteka.engine.state import SEATS
from igroteka.fleet_battle.catalogue import NAMES, SHIP_NAMES
from igroteka.fleet_battle.games import MAIN, MOST_UNITS, Duel, Raid, World
from igroteka.fleet_battle.market import at_market
from igroteka.fleet_battle.rules import planets, raid
from igroteka.fleet_battle.rules.duel import BATTLES
from igroteka.fleet_battle.state import DEFENDER
from igroteka.kit import Integer, Options, Scene
from igroteka.support.mistakes import BadType, BadValue, refuse_unknown

RAID_KEYS = ("treasury", "ships", "defenders", "resources")
_MONEY = Integer(None, "", 0, 10**12)


def _fleet(key: str, given: Any, names: tuple[str, ...], most: int) -> Any:
    if not isinstance(given, dict):
        raise BadType(f"{key} must be a dict of units and their counts, not {given!r}")
    refuse_unknown(given, names, f"unit of {key}")
    count = Integer(None, "", 0, most)
    fleet = np.array([count.check(f"{key}'s {name}", given.get(name, 0)) for name in NAMES])
    if fleet.sum() > most:
        raise BadValue(f"{key} may have {most} units, not {fleet.sum()}")
    return fleet


def read_raid(scene: Options, options: Options) -> Scene:
    """`defenders` makes the first planet theirs alone, with no ally on either side."""
    treasury = _MONEY.check("treasury", scene.get("treasury", raid.TREASURY)) or 0
    resources = _MONEY.check("resources", scene.get("resources", 0)) or 0
    ships = _fleet("ships", scene.get("ships", {}), SHIP_NAMES, raid.MOST_SHIPS)
    defenders = _fleet("defenders", scene.get("defenders", {}), NAMES, MOST_UNITS)

    def arrange(game: Raid, world: World) -> None:
        game.purse.treasury, game.purse.ships[:] = treasury, ships
        game.starting_worth = raid.net_worth(at_market(game, world), game.purse)
        if "defenders" in scene:
            game.planet.forces[:] = 0
            game.planet.forces[DEFENDER, MAIN] = defenders
        if "resources" in scene:
            game.planet.resources = resources
        planets.scout(game)

    return arrange


def read_duel(scene: Options, options: Options) -> Scene:
    most = MOST_UNITS - MOST_UNITS // BATTLES  # leaves room for the first purchase
    fleets = [_fleet(seat, scene.get(seat, {}), SHIP_NAMES, most) for seat in SEATS]

    def arrange(game: Duel, world: World) -> None:
        for seat, fleet in enumerate(fleets):
            game.admirals[seat].ships[:] = fleet

    return arrange
