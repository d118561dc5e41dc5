"""The raid: sixteen turns of buying ships and choosing whether to attack."""

from typing import Any

import numpy as np

from igroteka.engine.chance import random_bits
from igroteka.fleet_battle.catalogue import KINDS, SHIPS
from igroteka.fleet_battle.games import (
    ALLY,
    MAIN,
    MOST_UNITS,
    ORDER,
    SAVING,
    Battle,
    Order,
    Planet,
    Purse,
    Raid,
    World,
)
from igroteka.fleet_battle.market import at_market, open_market
from igroteka.fleet_battle.rules.planets import MOST_ALLIES, TURNS, discover
from igroteka.fleet_battle.rules.skirmish import buy, size_of, sum_of_shares, value_of, wage
from igroteka.fleet_battle.state import ATTACKER, DEFENDER, Mission, Result
from igroteka.kit import compiled, inlined, wide

TREASURY = 400_000
MOST_SHIPS = MOST_UNITS - MOST_ALLIES
FEES = np.array([0, 0, 40_000, 60_000])  # by `Order`
MISSIONS = np.array([Mission.ATTACK, Mission.ATTACK, Mission.INFECT, Mission.DESTROY_PLANET])
TRIBUTE_PERCENT = 3  # of an infected planet's resources, on every later turn
BOUNTY_PERCENT = 30  # of a destroyed one's


@compiled
def start(game: Raid, world: World) -> None:
    game.purse.treasury = game.starting_worth = TREASURY
    if world.has_market:
        open_market(game)
    discover(game, at_market(game, world))


@inlined
def net_worth(world: World, purse: Purse) -> int:
    return purse.treasury + value_of(world, purse.ships)


@compiled
def take_turn(game: Raid, world: World, action: Any) -> None:
    tribute, battle = game.purse.tribute, game.battle
    game.fought = sortie(world, game.purse, game.planet, action, random_bits(game), battle)
    game.purse.treasury += tribute
    if game.fought:
        game.wins += battle.result == Result.ATTACKER_WINS
        game.draws += battle.result == Result.DRAW
        game.losses += battle.result == Result.DEFENDER_WINS
        game.plunder += battle.plunder
    game.turn += 1
    game.over = game.turn == TURNS
    if not game.over:
        discover(game, world)


@compiled
def outfit(world: World, purse: Purse, action: Any) -> int:
    """Pay the fee and buy. Returns the order: a plain attack if its fee cannot be paid."""
    order = wide(action[ORDER]) if FEES[action[ORDER]] <= purse.treasury else wide(Order.ATTACK)
    shares, bought = sum_of_shares(action), world.scratch[0].bought
    purse.treasury -= FEES[order]
    if shares:
        budget = purse.treasury * shares // (shares + action[SAVING])
        purse.treasury -= buy(world, action, budget, MOST_SHIPS - size_of(purse.ships), bought)
        for kind in range(SHIPS):
            purse.ships[kind] += bought[kind]
    return order


@compiled
def sortie(
    world: World, purse: Purse, planet: Planet, action: Any, key: Any, battle: Battle
) -> bool:
    """Carry out an action against a planet; returns whether there was a battle."""
    order = outfit(world, purse, action)
    if order == Order.PASS or size_of(purse.ships) == 0:
        return False
    for kind in range(KINDS):
        battle.forces[ATTACKER, MAIN, kind] = purse.ships[kind]
        battle.forces[ATTACKER, ALLY, kind] = planet.forces[ATTACKER, ALLY, kind]
        for fleet in range(2):
            battle.forces[DEFENDER, fleet, kind] = planet.forces[DEFENDER, fleet, kind]
    battle.key, battle.resources, battle.mission = key, planet.resources, MISSIONS[order]
    wage(world, battle)
    for kind in range(SHIPS):
        purse.ships[kind] = battle.survivors[ATTACKER, MAIN, kind]
    purse.treasury += battle.plunder
    if battle.mission_done and order == Order.INFECT:
        purse.tribute += planet.resources * TRIBUTE_PERCENT // 100
    elif battle.mission_done and order == Order.DESTROY:
        purse.treasury += planet.resources * BOUNTY_PERCENT // 100
    return True
