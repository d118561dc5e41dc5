"""Each thread's working memory."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.tables import MAX_BULLETS, MAX_ENEMIES, MAX_LASERS
from igroteka.engine.records import Lined
from igroteka.engine.simd import REGISTER_WIDTH
from igroteka.kit import Record, Shape

AT_ONCE = REGISTER_WIDTH  # members of a pool that are taken at once
_RUN_BITS: Any = np.uint16 if AT_ONCE == 16 else np.uint8
MOST_NEAR = MAX_BULLETS + MAX_ENEMIES + AT_ONCE
GRID = 64  # cells a side of the expert's map; a row is one word
LISTED = 32  # threats in the `swarm` observation
FORESIGHT = 18  # the expert's steps

Floats = Annotated[NDArray[np.float32], Lined(MOST_NEAR)]
Wholes = Annotated[NDArray[np.int32], Lined(MOST_NEAR)]
Bits = Annotated[NDArray[_RUN_BITS], Shape(MAX_BULLETS // AT_ONCE)]  # one for each bullet
Grid = Annotated[NDArray[np.uint64], Shape(GRID + 2)]  # with an empty row at each end


class Near(Record):
    """The bullets and bodies that may soon reach the player, from where the player is."""

    x: Floats
    y: Floats
    vx: Floats
    vy: Floats
    half: Floats  # of its box and the player's together
    harmless: Floats  # for so many frames more
    sector: Wholes
    distance: Floats
    place: Wholes  # in its pool
    bullets: int  # they come first
    count: int
    lasers: Annotated[NDArray[np.int32], Shape(MAX_LASERS)]
    laser_count: int


class Ranking(Record):
    """The nearest threats so far, the nearest first."""

    count: int
    gaps: Annotated[NDArray[np.float32], Shape(LISTED)]
    members: Annotated[NDArray[np.int32], Shape(LISTED)]


class Maps(Record):
    """Where the expert may not be at each step ahead: with a narrow margin, and a wide one."""

    taken: Annotated[NDArray[np.uint64], Shape(2, FORESIGHT, GRID + 2)]
    reached: Grid
    spread: Grid


class Scratch(Record):
    marks: Bits  # the few bullets that may need more in a frame than to be moved
    near: Near
    ranking: Ranking
    maps: Maps
