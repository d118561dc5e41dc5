"""Rules of thumb for `kombat-arenas` and `kombat-pixels`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Places in the parts of the `vector` observation.
NEARNESS, SIGHTED, AIM, IN_SIGHTS = 0, 7, 8, 9  # of `opponent`
SUPPLIES, HURT, LOADED = slice(0, 3), 3, slice(12, 18)  # of `status`
WANTED_ITEMS = [0, 1, 2, 5, 6, 7, 8, 9]  # one for each supply, and the guns but the first
LEFT_RAYS, FRONT_RAYS, RIGHT_RAYS = slice(0, 8), slice(6, 10), slice(8, 16)  # of `walls`

LOW_SUPPLIES = [0.7, 0.3, 2]  # below these it wants more


def kombat_arenas(seen: dict[str, Array], masks: Array, noise: Array) -> Array:
    """Charge a foe and fire; else turn when hurt or at a wall; else make for what is needed."""
    foe, walls, status = seen["opponent"], seen["walls"], seen["status"]
    sighted, aim = foe[:, SIGHTED] > 0, foe[:, AIM]
    blocked = walls[:, FRONT_RAYS].max(axis=1) > 0.87
    open_side = walls[:, LEFT_RAYS].mean(axis=1) - walls[:, RIGHT_RAYS].mean(axis=1)
    wants_item, item_side = _most_needed(seen["items"], status)
    turn = np.select(
        [sighted, (status[:, HURT] > 0) | blocked, wants_item],
        [_beyond(aim, 0.22), np.ones(len(aim)), _beyond(item_side, 0.1)],
        _beyond(open_side, 0.1),
    )
    charges = ~status[:, LOADED].any(axis=1) | (foe[:, NEARNESS] < 0.65)
    fires = (foe[:, IN_SIGHTS] > 0) | (sighted & (abs(aim) < 0.5))
    return _keys(np.where(sighted, charges, ~blocked), turn, fires)


def kombat_pixels(seen: dict[str, Array], masks: Array, noise: Array) -> Array:
    """Charge a player's colours on the horizon, and fire when they are ahead; else circle."""
    _, rows, columns, _ = seen["view"].shape
    horizon = seen["view"][:, rows // 3 : rows // 2 + 1].astype(int)
    by_column = _is_a_player(*np.moveaxis(horizon, 3, 0)).sum(axis=1)
    from_the_middle = np.arange(columns) + 0.5 - columns / 2
    aside = by_column @ from_the_middle / np.maximum(by_column.sum(axis=1), 1)
    sighted = by_column.any(axis=1)
    turn = np.where(sighted, aside * (abs(aside) >= 2.5), 1)
    return _keys(sighted | (noise[:, 0] < 0.9), turn, sighted & (abs(aside) < 3))


def _most_needed(items: Array, status: Array) -> tuple[Array, Array]:
    """Whether it knows of an item that it needs, and to which side that lies."""
    nearness, side = np.moveaxis(items.reshape(len(status), -1, 2)[:, WANTED_ITEMS], 2, 0)
    need = np.hstack([4 * (status[:, SUPPLIES] < LOW_SUPPLIES), 1 - status[:, LOADED][:, 1:]])
    pull = nearness * need
    return np.asarray(pull.any(axis=1)), side[np.arange(len(status)), pull.argmax(axis=1)]


def _is_a_player(red: Array, green: Array, blue: Array) -> Array:
    greenish = (green > red + 40) & (green > blue + 40)
    bluish = (blue > red + 70) & (blue > green + 60)
    reddish = (red > 150) & (red > 2.5 * green) & (red > 4 * blue)
    return np.asarray(greenish | bluish | reddish)


def _beyond(values: Array, least: float) -> Array:
    return np.asarray(values * (abs(values) > least))


def _keys(forward: Array, to_the_right: Array, fire: Array) -> Array:
    turn = np.select([to_the_right < 0, to_the_right > 0], [1, 2], 0)
    return np.column_stack(np.broadcast_arrays(forward, turn, 0, fire, 0)).astype(int)
