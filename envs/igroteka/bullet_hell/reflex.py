"""Rules of thumb for `bullet-hell-swarm` and `bullet-hell-pixels`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.pixels import BRIGHT, VIEW_SIDE
from igroteka.bullet_hell.swarm import FASTEST, LARGEST, LONGEST_WAIT, RANGE
from igroteka.bullet_hell.tables import HEIGHT, WIDTH

Array = NDArray[Any]

HALF_FIELD = np.array([WIDTH // 2, HEIGHT // 2])
EDGE = [8, 16]  # pixels that the player keeps from the sides, and from the top and the bottom
LOOK_AHEAD, FEARED = 6, 12  # frames: for which a move is held, and within which a hit counts
OWN_HALF = 2.3  # pixels: the player's box, and a margin
HOME = [0, 0.7]  # low in the middle, as a `position`

FIELD_COLUMNS = 28  # of the small view of the whole field
CLOSE, WHOLE = slice(0, VIEW_SIDE), slice(VIEW_SIDE, VIEW_SIDE + FIELD_COLUMNS)
LOW_ROW = 27  # of that view, where it stays
HIT_BAR = 67  # the column of the bar that shows a hit which a bomb can still undo

_ANGLES = np.arange(8) * np.pi / 4
_WAYS = np.vstack([[0, 0], np.column_stack([np.sin(_ANGLES), -np.cos(_ANGLES)])])
_MOVES = np.vstack([4 * _WAYS, 2 * _WAYS])  # pixels a frame: unfocused, then focused


def bullet_hell_swarm(seen: dict[str, Array], masks: Array, noise: Array) -> Array:
    """Take the move that would meet a threat last, and keep low in the middle."""
    place, limit = seen["position"][:, None] * HALF_FIELD, HALF_FIELD - EDGE
    moves = ((place + LOOK_AHEAD * _MOVES).clip(-limit, limit) - place) / LOOK_AHEAD
    frames = _frames_to_a_hit(seen["threats"].reshape(len(masks), -1, 1, 8), moves)
    fear = (1 - frames / FEARED).clip(0).max(axis=1)
    astray = abs(seen["position"][:, None] + moves / 20 - HOME).sum(axis=2)
    focus, way = np.divmod((fear + 0.1 * astray).argmin(axis=1), len(_WAYS))
    return np.column_stack([way, focus])


def bullet_hell_pixels(seen: dict[str, Array], masks: Array, noise: Array) -> Array:
    """Shoot, shy away from what hurts, line up under an enemy, and bomb when hit."""
    threats, player, enemies = (seen[part][..., 0] for part in ("threats", "player", "enemies"))
    hurts = (threats[:, :, CLOSE] == BRIGHT) | (enemies[:, :, CLOSE] == BRIGHT)
    rows, columns = np.indices((VIEW_SIDE, VIEW_SIDE)).reshape(2, -1, 1) - VIEW_SIDE // 2
    dread = np.exp(-np.hypot(columns - _WAYS[:, 0], rows + 1 - _WAYS[:, 1]) / 0.6)  # by cell, way
    fear = hurts.reshape(len(masks), -1) @ dread
    wish = _way_under_an_enemy(player[:, :, WHOLE], enemies[:, :, WHOLE])
    way = (fear - 0.005 * np.sign(wish) @ _WAYS.T).argmin(axis=1)
    return np.column_stack(np.broadcast_arrays(way, 1, 1, threats[:, -1, HIT_BAR] > 0))


def _frames_to_a_hit(threats: Array, moves: Array) -> Array:
    """By lane, threat and move; infinite for a miss. Only the way across a laser counts."""
    offset, velocity, side, wait, along = np.split(threats, [2, 4, 5, 6], axis=3)
    relative = RANGE * offset, FASTEST * velocity - moves[:, None]
    offset, drift = (x - (x * along).sum(axis=3, keepdims=True) * along for x in relative)
    drift = np.where(abs(drift) < 1e-3, 1e-3, drift)
    closest, overlap = -offset / drift, (LARGEST / 2 * side + OWN_HALF) / abs(drift)
    enters = np.maximum((closest - overlap).max(axis=3), np.maximum(LONGEST_WAIT * wait[..., 0], 1))
    meets = (enters <= (closest + overlap).min(axis=3)) & (side[..., 0] > 0)
    return np.where(meets, enters, np.inf)


def _way_under_an_enemy(player: Array, enemies: Array) -> Array:
    """Across and down: to below the column with most enemies, a near one by preference."""
    row, column = np.divmod(player.reshape(len(player), -1).argmax(axis=1), FIELD_COLUMNS)
    distances = abs(np.arange(FIELD_COLUMNS) - column[:, None])
    targets = (enemies == BRIGHT).sum(axis=1) / (1 + distances)
    wanted = np.where(targets.any(axis=1), targets.argmax(axis=1), FIELD_COLUMNS // 2)
    return np.column_stack([wanted - column, LOW_ROW - row])
