"""The memory in which a view is drawn, and the shape of the camera."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.angles import direction
from igroteka.engine.records import Lined
from igroteka.engine.shuffles import RUN
from igroteka.kit import Record, Records, Shape
from igroteka.kombat.state import MAX_ITEMS, MAX_MISSILES, Player
from igroteka.kombat.tables import HALF_VIEW

SMALLEST_SIDE, LARGEST_SIDE = 16, 512  # of a picture, in pixels

# Every size of picture shows the same part of the world: these slopes to each side, and up.
SIDE_SLOPE = direction(HALF_VIEW)[1] / direction(HALF_VIEW)[0]
RISE_SLOPE = 0.7
EYE_HEIGHT = 0.65  # cells; a wall is twice as high, so the ceiling mirrors the floor

PLANE = LARGEST_SIDE**2 + 3 * RUN  # with room to overrun, and so that planes share no cache sets
_COLUMNS = LARGEST_SIDE + 16  # likewise

BEAM_SPARKS = 48
_OTHER_THINGS = 8  # the opponent and a phantom, a muzzle flash, the explosions
MAX_THINGS = MAX_ITEMS + 2 * (MAX_MISSILES + BEAM_SPARKS) + _OTHER_THINGS


class Stamp(Record):
    """A sprite, and where it goes in the view."""

    picture: int
    shade: int
    depth: float  # nearer walls hide it
    x: float  # of its anchor, as slopes from the middle of the view; y is up
    y: float
    scale: float


Reals = Annotated[NDArray[np.float64], Lined(_COLUMNS)]
Wholes = Annotated[NDArray[np.int32], Lined(_COLUMNS)]


class Columns(Record):
    """The ray through each column of the view, the wall that it meets, and how to draw that."""

    ray_x: Reals
    ray_y: Reals
    depth: Reals
    cell: Wholes
    sideways: Wholes
    texture: Wholes
    fixed_x: Wholes  # the ray in fixed point
    fixed_y: Wholes
    rows: Wholes  # of wall, on each side of the horizon
    middle: Wholes  # the texel at the horizon
    step: Wholes  # through the texels
    waiting: Wholes  # columns whose rays are to be traced


class Hits(Record):
    """Of the waiting rays, in their order."""

    depth: Reals
    cell: Wholes
    sideways: Wholes


class Canvas(Record):
    width: int
    height: int  # of the view, which is even; the gauges lie below it
    eye: Player  # a copy of the player whose view it is
    ahead_x: float
    ahead_y: float
    stamp_count: int
    stamps: Annotated[Records[Stamp], Shape(MAX_THINGS)]  # from the farthest
    columns: Columns
    hits: Hits
    floor_size: int  # of the view for which the next two were worked out
    # For each row below the horizon: how far the floor is, and where its texels begin.
    floor_depths: Annotated[NDArray[np.int64], Shape(LARGEST_SIDE // 2)]
    floor_starts: Annotated[NDArray[np.int64], Shape(LARGEST_SIDE // 2)]
    pixels: Annotated[NDArray[np.uint8], Lined(PLANE)]  # colours of the palette, by row
    planes: Annotated[NDArray[np.uint8], Lined(6 * PLANE)]  # red, green and blue of each half
