"""The duel: five battles, with the same income for both and purchases made in secret."""

from typing import Any

from igroteka.engine.chance import random_bits
from igroteka.fleet_battle.catalogue import SHIPS
from igroteka.fleet_battle.games import MAIN, MOST_UNITS, Admiral, Battle, Duel, World
from igroteka.fleet_battle.rules.skirmish import buy, size_of, value_of, wage
from igroteka.kit import compiled, inlined

BATTLES = 5
INCOME = 160_000  # enough for one of any ship, so that nobody can sit a battle out


@compiled
def start(game: Duel, world: World) -> None:
    """Both begin with nothing."""


@compiled
def take_turn(game: Duel, world: World, actions: Any) -> None:
    battle = game.battle
    for seat in range(2):
        admiral = game.admirals[seat]
        admiral.credit += INCOME - line_up(
            world, admiral, actions[seat], battle, seat, admiral.bought
        )
    battle.key = random_bits(game)
    wage(world, battle)
    for seat in range(2):
        game.admirals[1 - seat].destroyed += lost_value(world, battle, seat)
        for kind in range(SHIPS):
            game.admirals[seat].ships[kind] = battle.survivors[seat, MAIN, kind]
    game.turn += 1
    game.over = game.turn == BATTLES


@compiled
def line_up(
    world: World, admiral: Admiral, shares: Any, battle: Battle, side: int, bought: Any
) -> int:
    """Put survivors and a purchase on one side of a battle; returns the purchase's cost."""
    cost = buy(world, shares, INCOME + admiral.credit, MOST_UNITS - size_of(admiral.ships), bought)
    for kind in range(SHIPS):
        battle.forces[side, MAIN, kind] = admiral.ships[kind] + bought[kind]
    return cost


@inlined
def lost_value(world: World, battle: Battle, side: int) -> int:
    return value_of(world, battle.forces[side, MAIN]) - value_of(
        world, battle.survivors[side, MAIN]
    )
