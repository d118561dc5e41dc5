"""`reset(options={"board": ..., "pieces": ...})`: a given well and first pieces."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.checks import check_grid
from igroteka.kit import Options, Scene
from igroteka.support.mistakes import BadType, BadValue
from igroteka.tetris.pieces import NAMES, WIDTH
from igroteka.tetris.rules import keyboard, placement
from igroteka.tetris.rules.well import measure_columns
from igroteka.tetris.state import KEYBOARD_HEIGHT, MAX_SCRIPT, KeyboardGame, PlacementGame, World

KEYS = ("board", "pieces")


def keyboard_scene(scene: Options, options: Options) -> Scene:
    return _read(scene, KEYBOARD_HEIGHT, keyboard.start)


def placement_scene(scene: Options, options: Options) -> Scene:
    height = options["height"]
    return _read(scene, height, lambda game: placement.start(game, height))


def _read(scene: Options, height: int, start: Callable[[Any], None]) -> Scene:
    rows = _read_board(scene.get("board", np.zeros((height, WIDTH))), height)
    pieces = _read_pieces(scene.get("pieces", ""))

    def arrange(game: KeyboardGame | PlacementGame, world: World) -> None:
        game.well.rows[:height] = rows
        measure_columns(game.well, height)
        game.script.pieces[: len(pieces)] = pieces
        game.script.length = len(pieces)
        start(game)

    return arrange


def _read_board(board: Any, height: int) -> NDArray[np.int64]:
    """The rows as bits, from the floor up."""
    expected = f"board must be {height} rows of {WIDTH} numbers, top row first"
    filled = check_grid(board, (height, WIDTH), expected) != 0
    if (full := filled.all(axis=1)).any():
        raise BadValue(f"board row {full.argmax()} is full, and a well never holds a full row")
    rows: NDArray[np.int64] = filled[::-1] @ (1 << np.arange(WIDTH))
    return rows


def _read_pieces(pieces: Any) -> list[int]:
    if not isinstance(pieces, str):
        raise BadType(f"pieces must be a string of the letters {NAMES}, not {pieces!r}")
    if len(pieces) > MAX_SCRIPT:
        raise BadValue(f"pieces can name at most {MAX_SCRIPT} pieces, not {len(pieces)}")
    for letter in pieces.upper():
        if letter not in NAMES:
            raise BadValue(f"pieces has {letter!r}, which is not one of {NAMES}")
    return [NAMES.index(letter) for letter in pieces.upper()]
