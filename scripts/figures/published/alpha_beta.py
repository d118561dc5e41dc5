"""Alpha-beta for examples/connect_four.py, with the usual count of open lines at its leaves."""

from typing import Any

import numba
import numpy as np

from igroteka_agents.policies.network import idle_lanes

ROWS, COLUMNS = 6, 7
WIN = 10**6
ORDER = (3, 2, 4, 1, 5, 0, 6)
WORTH = (0, 1, 4, 16, 0)  # of a line in which only one player has discs, by their number

_CELLS = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS)
_LINES = [
    [_CELLS[row + i * down, column + i * across] for i in range(4)]
    for row, column in np.ndindex(ROWS, COLUMNS)
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
    if row + 3 * down < ROWS and 0 <= column + 3 * across < COLUMNS
]
THROUGH = np.array([[cell in line for line in _LINES] for cell in _CELLS.ravel()])
_LINES_AT = np.argsort(~THROUGH, axis=1, kind="stable")
_COUNTS = THROUGH.sum(axis=1)


def player(depth: int, envs: Any) -> Any:
    """It looks so many moves ahead, its own and the other's."""

    def policy(observations: Any, masks: Any, starts: Any) -> Any:
        actions = np.zeros(len(observations), np.int64)
        for lane in np.flatnonzero(~np.asarray(idle_lanes(envs))):
            discs = observations[lane].reshape(-1, 2).astype(np.int64)
            lines, free = discs.T @ THROUGH, ROWS - discs.reshape(ROWS, COLUMNS, 2).sum(axis=(0, 2))
            actions[lane] = _best(lines, free, 0, depth, -2 * WIN, 2 * WIN) % 8
        return actions

    return policy


@numba.njit("i8(i8[:, ::1], i8[::1], i8, i8, i8, i8)")  # type: ignore[untyped-decorator]
def _best(lines: Any, free: Any, side: int, depth: int, low: int, high: int) -> int:
    """Eight times the worth for the side that moves, plus the column that has it."""
    own, other = lines[side], lines[1 - side]
    if depth == 0:
        return 8 * sum([WORTH[a] * (b == 0) - WORTH[b] * (a == 0) for a, b in zip(own, other)])  # noqa: B905
    best, chosen = -2 * WIN, 0
    for column in ORDER:
        if free[column] and best < high:
            free[column] -= 1
            cell, won = free[column] * COLUMNS + column, False
            for line in _LINES_AT[cell, : _COUNTS[cell]]:
                own[line] += 1
                won |= own[line] == 4
            worth = WIN + depth
            if not won:
                worth = -(_best(lines, free, 1 - side, depth - 1, -high, -max(low, best)) // 8)
            for line in _LINES_AT[cell, : _COUNTS[cell]]:
                own[line] -= 1
            free[column] += 1
            if worth > best:
                best, chosen = worth, column
    return 8 * best + chosen if best > -2 * WIN else 0
