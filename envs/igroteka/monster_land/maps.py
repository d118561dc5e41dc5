"""Users' own maps: one for a scene, or many for the `maps` option."""

import os
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.checks import check_grid
from igroteka.engine.options import Shelf, is_list
from igroteka.monster_land.names import IS_ROCK, IS_WATER, SIDE, Cell
from igroteka.support import user_files
from igroteka.support.mistakes import BadType, BadValue

MOST_MAPS = 10_000
NONE = np.zeros((0, SIDE, SIDE), np.uint8)

_BORDER = np.pad(np.zeros((SIDE - 2, SIDE - 2), np.bool_), 1, constant_values=True)


@dataclass(frozen=True)
class Maps(Shelf):
    @property
    def allowed(self) -> str:
        return f"a list of maps of {SIDE}x{SIDE} numbers, the path of a text file of them, or None"

    def is_one(self, value: Any) -> bool:
        return not is_list(value) or not any(
            x is None or _is_path(x) or _depth(x) > 2 for x in value
        )

    def check(self, name: str, value: Any) -> Any:
        if value is None:
            return None
        if _is_path(value):
            path = str(os.fspath(value))
            self.encode(path)
            return path
        if _depth(value) < 2:
            raise (BadValue if is_list(value) else BadType)(self.complaint(name, value))
        return _stack([value] if _depth(value) == 2 else value, name).tolist()

    def encode(self, value: Any) -> NDArray[np.uint8]:
        if isinstance(value, str):
            try:
                return _stack(_read_file(value), value)
            except BadValue as error:
                raise BadValue(f"maps: {error}") from None
        return NONE if value is None else np.array(value, np.uint8)


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _depth(value: Any, most: int = 4) -> int:
    return 1 + _depth(value[0], most - 1) if most and is_list(value) and len(value) else 0


def _read_file(path: str) -> NDArray[np.float64]:
    rows = []
    for number, line in enumerate(user_files.read(path).split("\n"), 1):
        if not (words := re.findall(r'[^\s,;"]+', line.partition("#")[0])):
            continue
        try:
            rows.append(list(map(float, words)))
        except ValueError as error:
            raise BadValue(f"{path}: line {number}: {error}") from None
        if len(words) != SIDE:
            raise BadValue(f"{path}: line {number} has {len(words)} numbers, not {SIDE}")
    if not rows or len(rows) % SIDE:
        raise BadValue(f"{path}: has {len(rows)} rows, and each map must have {SIDE}")
    return np.reshape(rows, (-1, SIDE, SIDE))


def _stack(given: Any, source: str) -> NDArray[np.uint8]:
    if len(given) > MOST_MAPS:
        raise BadValue(f"{source}: there are {len(given):,} maps, and the limit is {MOST_MAPS:,}")
    maps = np.array([read_map(cells, f"{source}: map {i}") for i, cells in enumerate(given)])
    dry = ~(IS_ROCK | IS_WATER)[maps[:, [1, SIDE - 2]]]
    for i in np.flatnonzero(~dry.any(axis=(1, 2))):
        raise BadValue(f"{source}: map {i} has no land in row 1 or {SIDE - 2}, for the land gate")
    return maps


def read_map(given: Any, name: str) -> NDArray[np.uint8]:
    expected = f"{name} must be {SIDE} rows of {SIDE} whole numbers from 0 to 255"
    given = check_grid(given, (SIDE, SIDE), expected)
    cells: NDArray[np.uint8] = given.astype(np.float64).clip(0, 255).astype(np.uint8)
    for row, column in np.argwhere(cells != given).tolist():
        raise BadValue(f"{expected}, but has {given[row, column]} at ({row}, {column})")
    for row, column in np.argwhere(_BORDER & ~IS_ROCK[cells]).tolist():
        raise BadValue(
            f"{name}'s border must be rock (182-200), but has {cells[row, column]} at "
            f"({row}, {column}); the gates are not numbers on the map"
        )
    if (bases := np.count_nonzero(cells == Cell.BASE)) > 1:
        raise BadValue(f"{name} has {bases} bases (120), and there can be only one")
    return cells
