"""What the raid and the duel share: buying ships, and a battle in a game's record."""

from typing import Any

from igroteka.engine.primitives import either
from igroteka.fleet_battle.catalogue import KINDS, SHIPS
from igroteka.fleet_battle.games import Battle, World
from igroteka.fleet_battle.rules.battle import count_survivors, enrol, fight, spoils
from igroteka.fleet_battle.state import ATTACKER, DEFENDER
from igroteka.kit import clear, compiled, inlined, wide


@compiled
def wage(world: World, battle: Battle, least: int = 0) -> None:
    armies, kinds = world.scratch[0].armies, world.kinds
    attacker, defender = armies[ATTACKER], armies[DEFENDER]
    enrol(attacker, kinds, battle.forces[ATTACKER])
    enrol(defender, kinds, battle.forces[DEFENDER])
    battle.result = fight(attacker, defender, kinds, battle.key, world.no_logs, least)[0]
    count_survivors(attacker, battle.survivors[ATTACKER])
    count_survivors(defender, battle.survivors[DEFENDER])
    battle.plunder, battle.mission_done = spoils(
        attacker, kinds, battle.result, battle.resources, battle.mission
    )


@inlined
def value_of(world: World, fleet: Any) -> int:
    total = 0
    for kind in range(KINDS):
        total += wide(fleet[kind]) * world.kinds[kind].cost
    return total


@inlined
def size_of(fleet: Any) -> int:
    total = 0
    for kind in range(KINDS):
        total += wide(fleet[kind])
    return total


@inlined
def sum_of_shares(shares: Any) -> int:
    total = 0
    for kind in range(SHIPS):
        total += shares[kind]
    return total


@compiled
def buy(world: World, shares: Any, budget: int, room: int, bought: Any) -> int:
    """Buy at most `room` ships by their shares, all zero being equal, and return the cost.

    Each kind gets the whole ships that its share pays for, scaled down if they would not fit. What
    is left goes, ship by ship, to the affordable kind that is furthest below its share.
    """
    total = sum_of_shares(shares)
    equal = total == 0
    each, wanted = budget / (SHIPS if equal else total), 0
    clear(bought)
    for kind in range(SHIPS):
        bought[kind] = int(each * (shares[kind] + equal) / world.kinds[kind].cost)
        wanted += bought[kind]
    left = budget
    if wanted > room:
        for kind in range(SHIPS):
            bought[kind] = bought[kind] * room // wanted
    for kind in range(SHIPS):
        left -= bought[kind] * world.kinds[kind].cost
        room -= bought[kind]
    while room > 0:
        best, shortfall = -1, -1e18
        for kind in range(SHIPS):
            share, cost = shares[kind] + equal, world.kinds[kind].cost
            short = each * share - bought[kind] * cost
            better = (share > 0) & (cost <= left) & (short > shortfall)
            best, shortfall = either(better, kind, best), either(better, short, shortfall)
        if best < 0:
            break
        bought[best] += 1
        left, room = left - world.kinds[best].cost, room - 1
    return budget - left
