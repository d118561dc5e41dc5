"""A rule of thumb for `fleet-market`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.fleet_battle.catalogue import CATALOGUE, KINDS, NAMES, SHIPS
from igroteka.fleet_battle.games import ORDER, SHARES
from igroteka.fleet_battle.market import MOST_RAPID

Array = NDArray[Any]

_MIGHT = np.sqrt([x.attack * (x.armour + 2 * x.shield) for x in CATALOGUE.values()])
_FAVOUR = np.exp([-0.46, 0, 0, 0.17, 0.09, -0.06, 0.14, 0.11, 0.36, 0.11, 0, -0.07])  # by ship
_COSTS = np.array([unit.cost for unit in CATALOGUE.values()])


def fleet_market(seen: dict[str, Array], masks: Array, noise: Array) -> Array:
    """Rate each ship against the report by Lanchester's square law, and attack at good odds."""
    worth = _worth_of_ships(seen)
    strength = (seen["ships"] * worth).sum(axis=1) + 0.85 * seen["treasury"][:, 0] * worth.max(1)
    odds = strength * (1 + seen["odds"][:, 0]) / (1.001 - seen["odds"][:, 0])
    attacks = odds > 1.3 - 1.2 * seen["loot"][:, 0] + 0.33 * seen["turn"][:, 0]
    action = np.zeros((len(masks), ORDER + 1), int)
    action[np.arange(len(masks)), worth.argmax(axis=1)] = (SHARES - 1) * attacks
    action[:, NAMES.index("hauler")] = attacks & (seen["cargo"][:, 0] < 0)
    action[:, ORDER] = attacks
    return action


def _worth_of_ships(seen: dict[str, Array]) -> Array:
    """For their price, against these defenders."""
    rapid = np.maximum(MOST_RAPID * seen["rapid_fire"].reshape(-1, KINDS, KINDS), 1)
    costs, defenders = _COSTS * 2 ** seen["prices"], seen["defenders"]
    heads = defenders / costs
    targets = heads / heads.sum(axis=1, keepdims=True).clip(1e-12)
    shots = 1 / (targets[:, None] / rapid).sum(axis=2).clip(0.1)  # in a round
    incoming = ((defenders * _MIGHT / costs)[..., None] * rapid**0.36).sum(axis=1).clip(1e-9)
    return np.asarray((_MIGHT / costs * shots**0.3 / incoming)[:, :SHIPS] * _FAVOUR)
