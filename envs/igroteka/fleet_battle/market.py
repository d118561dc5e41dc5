"""The `market` option: a raid whose prices and rapid fire are drawn anew for each episode."""

from typing import Any

import numpy as np

from igroteka.fleet_battle.amendments import amended
from igroteka.fleet_battle.catalogue import CATALOGUE, KINDS, chance_of_firing_again
from igroteka.fleet_battle.games import Market, Raid, World
from igroteka.kit import compiled, inlined, random_below, wide

PERCENTS = np.array([50, 59, 71, 84, 100, 119, 141, 168, 200])  # of a usual price
COUNTERS = 3  # kinds against which an armed unit has rapid fire
LEAST_RAPID, MOST_RAPID = 2, 6

_ARMED = np.array([unit.attack > 0 for unit in CATALOGUE.values()])
_AGAIN = np.array([chance_of_firing_again(max(x, 1)) for x in range(MOST_RAPID + 1)], np.uint32)


@compiled
def open_market(game: Raid) -> None:
    market = game.market
    for kind in range(KINDS):
        market.prices[kind] = random_below(game, len(PERCENTS))
        found = 0
        while found < COUNTERS * _ARMED[kind]:
            target = random_below(game, KINDS)
            found += market.rapid_fire[kind, target] == 0
            rapid = LEAST_RAPID + random_below(game, MOST_RAPID - LEAST_RAPID + 1)
            market.rapid_fire[kind, target] = rapid


@inlined
def at_market(game: Raid, world: World) -> World:
    """The world as this raid knows it, until the next call with the same scratch."""
    world = amended(game, world)
    if world.has_market:
        _apply(game.market, world.kinds)
    return world


@compiled
def _apply(market: Market, kinds: Any) -> None:
    for kind in range(KINDS):
        kinds[kind].cost = max(kinds[kind].cost * PERCENTS[market.prices[kind]] // 100, 1)
        for target in range(KINDS):
            kinds[kind].again[target] = _AGAIN[wide(market.rapid_fire[kind, target])]
