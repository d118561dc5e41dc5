"""The vector observations. Fleets are given by their value, at cost."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.fleet_battle.amendments import amended
from igroteka.fleet_battle.catalogue import KINDS, SHIPS
from igroteka.fleet_battle.games import ALLY, MAIN, Duel, Raid, World
from igroteka.fleet_battle.market import MOST_RAPID, PERCENTS, at_market
from igroteka.fleet_battle.rules.duel import BATTLES, INCOME
from igroteka.fleet_battle.rules.planets import TURNS
from igroteka.fleet_battle.rules.raid import MOST_SHIPS, TREASURY, net_worth
from igroteka.fleet_battle.rules.skirmish import size_of, value_of
from igroteka.fleet_battle.state import ATTACKER, DEFENDER
from igroteka.kit import Bounds, Observation, Options, Record, Shape, Table, compiled, inlined, wide

_PER_RAPID = 1 / MOST_RAPID

Signed = Annotated[float, Bounds(-1, 1)]
Floats = NDArray[np.float32]
Incomes = Annotated[Floats, Shape(SHIPS), Bounds(0, BATTLES)]


class RaidView(Record):
    turn: float
    worth: Signed  # against the starting treasury
    treasury: float  # as a share of the net worth
    ships: Annotated[Floats, Shape(SHIPS), Table(acts=True)]  # likewise
    room: float
    cargo: Signed  # against the plunder on offer
    tribute: float
    defenders: Annotated[Floats, Shape(KINDS), Table()]  # as shares of their value
    orbit: float  # the share of them that are allies
    ally: Annotated[Floats, Shape(SHIPS), Table()]  # against the net worth
    odds: Signed  # the net worth and the ally against the defenders
    fleet_odds: Signed  # the same without the treasury
    loot: Signed  # the resources against the defenders
    stakes: Signed  # and against the net worth


class MarketView(RaidView):
    prices: Annotated[Floats, Shape(KINDS), Bounds(-1, 1), Table()]
    rapid_fire: Annotated[Floats, Shape(KINDS, KINDS), Table()]  # by shooter and target


class DuelView(Record):
    turn: Annotated[Floats, Shape(BATTLES)]  # one-hot
    lead: Annotated[float, Bounds(-BATTLES, BATTLES)]
    credit: float
    ships: Incomes
    bought: Incomes
    other_ships: Incomes
    other_bought: Incomes


@inlined
def _against(one: int, other: int) -> float:
    """From -1 when the other is far larger, through 0, to 1."""
    return (one - other) / max(one + other, 1)


@compiled
def _write_raid(game: Raid, world: World, seat: int, out: RaidView) -> None:
    world = at_market(game, world)
    purse, forces, resources = game.purse, game.report.forces, game.report.resources
    worth, ally = net_worth(world, purse), value_of(world, forces[ATTACKER, ALLY])
    orbit = value_of(world, forces[DEFENDER, ALLY])
    foes, cargo = value_of(world, forces[DEFENDER, MAIN]) + orbit, 0
    per_worth, per_foe, per_ally = 1 / max(worth, 1), 1 / max(foes, 1), 1 / max(worth + ally, 1)
    for kind in range(KINDS):
        count = wide(forces[DEFENDER, MAIN, kind]) + wide(forces[DEFENDER, ALLY, kind])
        out.defenders[kind] = count * world.kinds[kind].cost * per_foe
    for kind in range(SHIPS):
        cost = world.kinds[kind].cost
        out.ships[kind] = purse.ships[kind] * cost * per_worth
        out.ally[kind] = wide(forces[ATTACKER, ALLY, kind]) * cost * per_ally
        cargo += purse.ships[kind] * world.kinds[kind].cargo
    out.turn, out.worth = game.turn / TURNS, _against(worth, TREASURY)
    out.treasury, out.room = purse.treasury * per_worth, 1 - size_of(purse.ships) / MOST_SHIPS
    out.cargo, out.tribute = (
        _against(cargo, resources // 2),
        min(10 * purse.tribute * per_worth, 1.0),
    )
    out.orbit, out.odds = orbit * per_foe, _against(worth + ally, foes)
    out.fleet_odds = _against(worth - purse.treasury + ally, foes)
    out.loot, out.stakes = _against(resources, foes), _against(resources, worth)


@compiled
def _write_market(game: Raid, world: World, seat: int, out: MarketView) -> None:
    _write_raid(game, world, seat, out)
    for kind in range(KINDS):
        out.prices[kind] = 2 * wide(game.market.prices[kind]) / (len(PERCENTS) - 1) - 1
        for target in range(KINDS):
            out.rapid_fire[kind, target] = game.market.rapid_fire[kind, target] * _PER_RAPID


@inlined
def _in_incomes(world: World, fleet: Any, out: Any) -> None:
    for kind in range(SHIPS):
        out[kind] = min(fleet[kind] * world.kinds[kind].cost * (1 / INCOME), BATTLES)


@compiled
def _write_duel(game: Duel, world: World, seat: int, out: DuelView) -> None:
    world = amended(game, world)
    own, other = game.admirals[seat], game.admirals[1 - seat]
    for turn in range(BATTLES):
        out.turn[turn] = turn == game.turn
    out.lead = min(max((own.destroyed - other.destroyed) / INCOME, -BATTLES), BATTLES)
    out.credit = min(own.credit / INCOME, 1.0)
    _in_incomes(world, own.ships, out.ships)
    _in_incomes(world, own.bought, out.bought)
    _in_incomes(world, other.ships, out.other_ships)
    _in_incomes(world, other.bought, out.other_bought)


def raid_vector(options: Options) -> Observation:
    if options["market"]:
        return Observation.of_record(_write_market, MarketView)
    return Observation.of_record(_write_raid, RaidView)


def duel_vector(options: Options) -> Observation:
    return Observation.of_record(_write_duel, DuelView)
