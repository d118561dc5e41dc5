"""Players who choose by fighting candidate fleets against what they can see."""

from enum import IntEnum
from typing import Any

import numpy as np

from igroteka.fleet_battle.amendments import amended
from igroteka.fleet_battle.catalogue import CATALOGUE, NAMES, SHIPS
from igroteka.fleet_battle.games import (
    MAIN,
    MOST_GUESSES,
    ORDER,
    SAVING,
    SHARES,
    Duel,
    Order,
    Raid,
    World,
)
from igroteka.fleet_battle.market import at_market
from igroteka.fleet_battle.rules.duel import line_up, lost_value
from igroteka.fleet_battle.rules.planets import TURNS, WARSHIPS
from igroteka.fleet_battle.rules.raid import net_worth, sortie
from igroteka.fleet_battle.rules.skirmish import value_of, wage
from igroteka.fleet_battle.state import Mission
from igroteka.kit import below, clear, compiled, copy_record, inlined, noise, wide

FULL = SHARES - 1
HAULER = max(range(SHIPS), key=lambda k: CATALOGUE[NAMES[k]].cargo / CATALOGUE[NAMES[k]].cost)
TRIALS = 3  # battles for each candidate of the raid
CAUTION = 0.02  # of the net worth: what an attack must promise, as the report may be wrong
LIQUIDITY = 0.04  # the worth of money over ships: it can still become the right ones


@compiled
def raid(game: Raid, world: World, seat: int, bot: int, out: Any) -> None:
    """It tries buying nothing, and each warship with and without haulers, under each order."""
    world = at_market(game, world)
    plan, worth = world.scratch[0].plan, net_worth(world, game.purse)
    best = worth * (1 + CAUTION) + LIQUIDITY * game.purse.treasury
    best += game.purse.tribute * (TURNS - 1 - game.turn)
    clear(out)
    for candidate in range(2 * len(WARSHIPS) + 2):
        clear(plan)
        choice = candidate // 2
        plan[HAULER] = candidate % 2
        if choice < len(WARSHIPS):
            plan[WARSHIPS[choice]] = FULL
        else:
            plan[SAVING] = FULL
        for order in range(wide(Order.ATTACK), wide(Order.DESTROY) + 1):
            plan[ORDER] = order
            promise = _promise(game, world, plan) if _has_ship_for(game, world, plan) else 0.0
            if promise > best:
                best = promise
                for part in range(len(plan)):
                    out[part] = plan[part]


@inlined
def _has_ship_for(game: Raid, world: World, plan: Any) -> bool:
    mission = Mission.INFECT if plan[ORDER] == Order.INFECT else Mission.DESTROY_PLANET
    able = plan[ORDER] == Order.ATTACK
    for kind in range(SHIPS):
        if plan[kind] or game.purse.ships[kind]:
            able |= ((world.kinds[kind].missions >> wide(mission)) & 1) == 1
    return bool(able)


@compiled
def _promise(game: Raid, world: World, plan: Any) -> float:
    """The mean net worth after a plan, if the report is true, with the tribute still to come."""
    scratch, total = world.scratch[0], 0.0
    purse = scratch.purse
    for trial in range(TRIALS):
        copy_record(purse, game.purse)
        sortie(
            world, purse, game.report, plan, noise(game.noise_key, game.turn, trial), scratch.trial
        )
        total += net_worth(world, purse) + LIQUIDITY * purse.treasury
        total += purse.tribute * (TURNS - 1 - game.turn)
    return total / TRIALS


class Bot(IntEnum):
    RANDOM = 0  # any shares
    EASY = 1  # any shares of warships
    MEDIUM = 2  # improves on those a little, against a repeat of the other's last purchase
    HARD = 3  # improves on them for longer, and against more guesses at that purchase


CHANGES = np.array([0, 0, 8, 40])  # that a bot tries
GUESSES = np.array([0, 0, 1, MOST_GUESSES])
_WORST = -(2**62)


@compiled
def duel(game: Duel, world: World, seat: int, bot: int, out: Any) -> None:
    world = amended(game, world)
    dice, plan = noise(game.noise_key, game.turn, seat), world.scratch[0].plan
    _any_shares(world, dice, bot != Bot.RANDOM, out)
    _guess(game, world, seat, GUESSES[bot], dice)
    best = _gain(game, world, seat, out, GUESSES[bot], _WORST)
    for attempt in range(CHANGES[bot]):
        for kind in range(SHIPS):
            plan[kind] = out[kind]
        _change(plan, noise(dice, attempt, 1))
        gain = _gain(game, world, seat, plan, GUESSES[bot], best)
        if gain > best:
            best = gain
            for kind in range(SHIPS):
                out[kind] = plan[kind]


@inlined
def _any_shares(world: World, dice: Any, armed_only: bool, out: Any) -> None:
    for kind in range(SHIPS):
        wanted = world.kinds[kind].attack > 0 or not armed_only
        out[kind] = below(noise(dice, kind, 0), SHARES) * wanted


@inlined
def _change(plan: Any, dice: Any) -> None:
    """Give one kind a full share and drop another; now and then, halve all the rest too."""
    if below(noise(dice, 0, 0), 3) == 0:
        for kind in range(SHIPS):
            plan[kind] //= 2
    plan[below(noise(dice, 1, 0), SHIPS)] = 0
    plan[WARSHIPS[below(noise(dice, 2, 0), len(WARSHIPS))]] = FULL


@inlined
def _guess(game: Duel, world: World, seat: int, guesses: int, dice: Any) -> None:
    """Line up the other's next fleet. Every other guess is a repeat; the rest are any warships."""
    scratch, other = world.scratch[0], game.admirals[1 - seat]
    for guess in range(guesses):
        shares, battle = scratch.shares, scratch.guesses[guess]
        battle.key = noise(dice, guess, 2)
        if guess % 2 == 0 and game.turn:
            for kind in range(SHIPS):
                shares[kind] = other.bought[kind] * world.kinds[kind].cost
        else:
            _any_shares(world, battle.key, True, shares)
        line_up(world, other, shares, battle, 1, scratch.bought)


@compiled
def _gain(game: Duel, world: World, seat: int, plan: Any, guesses: int, best: int) -> int:
    """Of a plan in the next battle, against each guess; or less, once it cannot pass `best`."""
    scratch, gain = world.scratch[0], 0
    for guess in range(guesses):  # as if it won them all, and lost nothing
        gain += value_of(world, scratch.guesses[guess].forces[1, MAIN])
    for guess in range(guesses):
        battle = scratch.guesses[guess]
        if gain > best:
            line_up(world, game.admirals[seat], plan, battle, 0, scratch.bought)
            wage(world, battle, value_of(world, battle.forces[0, MAIN]) - (gain - best))
            gain -= lost_value(world, battle, 0) + value_of(world, battle.survivors[1, MAIN])
    return gain
