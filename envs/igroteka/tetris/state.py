"""The records of the Tetris tasks. Here rows count up from the floor."""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.kit import GameState, Record, Shape
from igroteka.tetris.pieces import PIECES, SPAN, WIDTH

MAX_HEIGHT = 32
KEYBOARD_HEIGHT = 20
TOP_LEVEL = 9
MAX_SCRIPT = 128  # pieces that a scene can name
PLACEMENTS = 4 * WIDTH  # 10 * rotation + leftmost column
NOWHERE = -1
PADDED_WIDTH = 16  # those past the well's width stay 0


class Key(IntEnum):
    NOOP = 0
    LEFT = 1
    RIGHT = 2
    ROTATE = 3
    DROP = 4
    SPEED_UP = 5
    TOGGLE_NEXT = 6


class Well(Record):
    height: int
    filled: int  # cells
    # The spare rows and columns let a 4x4 box be read anywhere with no test of the edges.
    columns: Annotated[NDArray[np.int8], Shape(PADDED_WIDTH)]  # how high each is stacked
    rows: Annotated[NDArray[np.uint16], Shape(MAX_HEIGHT + SPAN)]


class Script(Record):
    """The first pieces of a scene."""

    dealt: int
    length: int
    pieces: Annotated[NDArray[np.uint8], Shape(MAX_SCRIPT)]


class Falling(Record):
    shape_index: int
    left: int
    top: int
    waited: int  # steps since it last fell


class Settings(Record):
    # The chance of each piece or an earlier one; zeros when all are equally likely.
    piece_weights: Annotated[NDArray[np.float32], Shape(PIECES)]


class KeyboardSettings(Settings):
    preview: bool
    level: int
    repeat_action_probability: float


class KeyboardGame(GameState):
    actions: Annotated[NDArray[np.int64], Shape(1, 1)]  # the engine's, beside what a step reads
    falling: Falling
    level: int
    preview: bool
    previewed: bool  # the preview has been on since this piece appeared
    next_piece: int
    well: Well
    lines: int
    pieces: int
    score: int
    settings: KeyboardSettings
    script: Script


class PlacementGame(GameState):
    piece: int
    lines: int
    pieces: int
    well: Well
    # For each placement, the row where the piece would rest; NOWHERE if it is fatal or absent.
    landings: Annotated[NDArray[np.int8], Shape(PLACEMENTS)]
    settings: Settings
    script: Script


class World(NamedTuple):
    reward: int
    height: int
    scratch: NDArray[Any]
