"""Players who choose by fighting candidate fleets against what they can see."""

from enum import IntEnum
from typing import Any

from igroteka.engine.chance import below, noise
from igroteka.engine.jit import compiled, inlined
from igroteka.engine.primitives import clear, copy_record, wide
from igroteka.fleet_battle.catalogue import CATALOGUE, NAMES, SHIPS
from igroteka.fleet_battle.games import ORDER, SAVING, SHARES, Duel, Order, Raid, World
from igroteka.fleet_battle.rules.duel import line_up, lost_value
from igroteka.fleet_battle.rules.planets import TURNS, WARSHIPS
from igroteka.fleet_battle.rules.raid import net_worth, sortie
from igroteka.fleet_battle.rules.skirmish import wage
from igroteka.fleet_battle.state import Mission

FULL = SHARES - 1
HAULER = max(range(SHIPS), key=lambda k: CATALOGUE[NAMES[k]].cargo / CATALOGUE[NAMES[k]].cost)
TRIALS = 3  # battles for each candidate of the raid
CAUTION = 0.02  # of the net worth: what an attack must promise, as the report may be wrong
LIQUIDITY = 0.04  # the worth of money over ships: it can still become the right ones


@compiled
def raid(game: Raid, world: World, seat: int, bot: int, out: Any) -> None:
    """It tries buying nothing, and each warship with and without haulers, under each order."""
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
            able |= world.kinds[kind].missions >> wide(mission) & 1 == 1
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
    EASY = 1  # one warship, drawn anew for each battle
    MEDIUM = 2  # the best warship against a repeat of the other's last purchase
    HARD = 3  # the best warship or pair against several guesses at the other's purchase


GUESSES = 6


@compiled
def duel(game: Duel, world: World, seat: int, bot: int, out: Any) -> None:
    dice = noise(game.noise_key, game.turn, seat)
    clear(out)
    if bot == Bot.RANDOM:
        for kind in range(SHIPS):
            out[kind] = below(noise(dice, kind, 0), SHARES)
    elif bot == Bot.EASY or (bot == Bot.MEDIUM and game.turn == 0):
        out[WARSHIPS[below(dice, len(WARSHIPS))]] = FULL
    else:
        _search(game, world, seat, bot == Bot.HARD, dice, out)


@inlined
def _search(game: Duel, world: World, seat: int, hard: bool, dice: Any, out: Any) -> None:
    plan, best, favourite = world.scratch[0].plan, -1e18, 0
    for candidate in range(len(WARSHIPS) + SHIPS * hard):
        clear(plan)
        single = candidate < len(WARSHIPS)
        kind = wide(WARSHIPS[candidate]) if single else candidate - len(WARSHIPS)
        plan[kind] = FULL if single else FULL // 2
        plan[kind if single else favourite] = FULL
        gain = 0
        for guess in range(GUESSES if hard else 1):
            gain += _gain(game, world, seat, guess, noise(dice, guess, 1))
        if gain > best:
            best, favourite = gain, kind if single else favourite
            for part in range(SHIPS):
                out[part] = plan[part]


@compiled
def _gain(game: Duel, world: World, seat: int, guess: int, dice: Any) -> int:
    """Of the plan in one battle. Every other guess is a repeat, and the rest are any warship."""
    scratch, other = world.scratch[0], game.admirals[1 - seat]
    shares, battle = scratch.guess, scratch.trial
    clear(shares)
    if guess % 2 == 0 and game.turn:
        for kind in range(SHIPS):
            shares[kind] = other.bought[kind] * world.kinds[kind].cost
    else:
        shares[WARSHIPS[below(dice, len(WARSHIPS))]] = FULL
    line_up(world, game.admirals[seat], scratch.plan, battle, 0, scratch.bought)
    line_up(world, other, shares, battle, 1, scratch.bought)
    battle.key = dice
    wage(world, battle)
    return lost_value(world, battle, 1) - lost_value(world, battle, 0)
