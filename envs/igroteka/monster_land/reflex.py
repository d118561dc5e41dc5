"""Rules of thumb for `monster-land-escape` and `monster-land-fog`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.monster_land.channels import CHANNELS, FULL, MIDDLE, REACH, WINDOW
from igroteka.monster_land.names import MIDSTREAM, SIDE, STEPS, TAKE, Action, Item

Array = NDArray[Any]

MUST = 9  # a liking that outweighs all others
ENOUGH_GOLD = 12 * FULL / 100  # twelve ingots, as the observation's byte
NEAR = slice(MIDDLE - 4, MIDDLE + 5)  # the cells of `map` that lure it

_DOWN, _ACROSS = STEPS.T


def monster_land_escape(seen: dict[str, Array], masks: Array, noise: Array) -> Array:
    """Sail in, spear a serpent that is up, raise gold, and leave with 12 or on seeing another."""
    cells = seen["map"].reshape(len(masks), SIDE, SIDE, -1)[:, NEAR, NEAR]
    steps = _likings_of_steps(cells, seen["inventory"][:, Item.BOAT] > 0, 0.01 * noise)
    row, column = np.rint(seen["position"].T * ((SIDE - 1) / FULL))[..., None]
    leaves = (seen["gold"] >= ENOUGH_GOLD) | (seen["serpent"][:, 3:] > 0)
    to_the_gate = -(abs(row + _DOWN - MIDSTREAM) + 1.5 * _ACROSS)
    upstream = 0.02 * _ACROSS - MUST * (column + _ACROSS == 0)
    steps += np.where(leaves, to_the_gate, upstream)
    throw = _only_if(seen["duel"][:, 0] > 0)
    return _choose(seen, masks, steps, {Action.ENTER_BY_RIVER: MUST, Action.THROW: throw})


def monster_land_fog(seen: dict[str, Array], masks: Array, noise: Array) -> Array:
    """Keep keys against traps. Walk to gold, or else the way that Strength and gold spell."""
    cells = seen["sight"].reshape(len(masks), WINDOW, WINDOW, -1)
    # It changes only when something happens, so it keeps a course without a memory.
    heading = STEPS[3 * (seen["strength"][:, 0].astype(int) + seen["gold"][:, 0]) % len(STEPS)]
    on_course = heading @ STEPS.T / np.hypot(*heading.T)[:, None] / np.hypot(_DOWN, _ACROSS)
    keys = cells[..., list(CHANNELS).index("key")] > 0
    has_room = seen["inventory"].sum(axis=1, keepdims=True) < 250
    liked = 0.15 * (noise + on_course) + 0.3 * has_room * keys[:, REACH + _DOWN, REACH + _ACROSS]
    steps = _likings_of_steps(cells, np.zeros(len(masks), bool), liked)
    picking = np.where(keys[:, REACH, REACH], 6, -MUST)
    return _choose(seen, masks, steps, {TAKE + Item.KEY: MUST, Action.PICK_UP: picking})


def _likings_of_steps(cells: Array, afloat: Array, liked: Array) -> Array:
    """Adds to how much each is `liked`: towards gold and springs, and not into harm."""
    reach = len(cells[0]) // 2
    has = dict(zip(CHANNELS, np.moveaxis(cells > 0, 3, 0), strict=True))
    barred = has["rock"] | has["trap"] | has["anchar"] | has["monster"]
    barred |= has["water"] != afloat[:, None, None]
    lures = ((has["gold"] + 0.3 * has["spring"]) * ~barred).reshape(len(cells), -1)
    places = np.argwhere(np.ones(cells.shape[1:3]))[:, None] - reach
    nearness = ((1 + np.hypot(*(places - STEPS).T)) ** -3).T  # of each cell, after each step
    return np.asarray(lures @ nearness + liked - MUST * barred[:, reach + _DOWN, reach + _ACROSS])


def _choose(seen: dict[str, Array], masks: Array, steps: Array, liked: dict[int, Any]) -> Array:
    scores = np.pad(steps, ((0, 0), (0, masks.shape[1] - len(STEPS))), constant_values=-5)
    stop = _only_if(seen["shift"][:, 2] > 0)
    usual: dict[int, Any] = {Action.WAIT: -4, Action.EVADE: 1, Action.DRINK: 5, Action.STOP: stop}
    for action, liking in (usual | liked).items():
        scores[:, action] = liking
    return np.asarray(np.where(masks, scores, -np.inf).argmax(axis=1))


def _only_if(condition: Array) -> Array:
    return np.where(condition, MUST, -MUST)
