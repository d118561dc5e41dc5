"""The roaming serpent's patrol, as the traveller can reckon it.

A lap has a place for each column and heading: first those on the way east, then those on the way
back. A set of places is a number with a bit for each.
"""

import numpy as np

from igroteka.kit import inlined, wide
from igroteka.monster_land.names import SIDE

_COLUMNS = [*range(1, SIDE - 2), *range(SIDE - 2, 1, -1)]
LAP = len(_COLUMNS)
_COLUMN_AT = np.array(_COLUMNS)
WHOLE_LAP = (1 << LAP) - 1
_WEST_OF = np.array(
    [sum(1 << i for i, at in enumerate(_COLUMNS) if at < column) for column in range(SIDE)]
)


@inlined
def places_within(column: int, reach: int) -> int:
    return wide(_WEST_OF[min(column + reach + 1, SIDE - 1)] ^ _WEST_OF[max(column - reach, 0)])


@inlined
def course_at(place: int) -> tuple[int, int]:
    """Its column and its heading."""
    return wide(_COLUMN_AT[place]), 1 if place < LAP // 2 else -1


@inlined
def later(places: int, moves: int) -> int:
    """Where these places lead in so many moves, which are fewer than a lap."""
    return ((places & (WHOLE_LAP >> moves)) << moves) | (places >> (LAP - moves))
