"""Each thread's working memory."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.tables import MAX_BULLETS, MAX_ENEMIES, MAX_LASERS
from igroteka.kit import Record, Shape

BLOCK = 32  # members of a pool that `marked` takes at once
MOST_NEAR = MAX_BULLETS + MAX_ENEMIES + BLOCK
GRID = 64  # cells a side of the expert's map; a row is one word
LISTED = 32  # threats in the `swarm` observation
FORESIGHT = 18  # the expert's steps

Floats = Annotated[NDArray[np.float32], Shape(MOST_NEAR)]
Grid = Annotated[NDArray[np.uint64], Shape(GRID + 2)]  # with an empty row at each end


class Stretch(Record):
    """A straight part of the player's way: where its line is at frame 0, and when it begins."""

    x: float
    y: float
    since: float


class Near(Record):
    """The bullets and bodies that may soon reach the player, from where the player is."""

    x: Floats
    y: Floats
    vx: Floats
    vy: Floats
    half: Floats  # of its box and the player's together
    harmless: Floats  # for so many frames more
    sector: Annotated[NDArray[np.int32], Shape(MOST_NEAR)]
    distance: Floats
    place: Annotated[NDArray[np.int32], Shape(MOST_NEAR)]  # in its pool
    bullets: int  # they come first
    count: int
    lasers: Annotated[NDArray[np.int32], Shape(MAX_LASERS)]
    laser_count: int
    stretch: Stretch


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
    marks: Annotated[NDArray[np.uint8], Shape(MAX_BULLETS + BLOCK)]
    near: Near
    ranking: Ranking
    maps: Maps
