"""The original game: keys, gravity, levels and the score."""

import numpy as np

from igroteka.engine.primitives import either
from igroteka.kit import compiled, inlined, wide
from igroteka.tetris.pieces import (
    FIRST_SHAPE,
    HOME_COLUMN,
    SHAPE_HEIGHT,
    SHAPE_WIDTH,
    SHAPE_WORDS,
    SHAPES,
    TURNED,
)
from igroteka.tetris.rules.well import covered, deal, fits, has_room, landing_row, lock
from igroteka.tetris.state import KEYBOARD_HEIGHT, TOP_LEVEL, Falling, Key, KeyboardGame, Well

TOP_ROW = KEYBOARD_HEIGHT - 1
SLOWEST_FALL = 10  # steps a row at level 0; each level takes one off
LINES_A_LEVEL = 10
PIECE_POINTS = 19  # less one for each row that the piece falls by itself
LEVEL_POINTS = 3
BLIND_POINTS = 5  # for a piece played with the preview off


def _move(shape: int, key: Key) -> tuple[int, ...]:
    """What a key makes of a shape."""
    new = TURNED[shape] if key == Key.ROTATE else shape
    shift = HOME_COLUMN[new] - HOME_COLUMN[shape] + (key == Key.RIGHT) - (key == Key.LEFT)
    return SHAPE_WORDS[new], new, shift, SHAPE_WIDTH[new], SHAPE_HEIGHT[new]


_LEVELS = np.minimum(np.arange(TOP_LEVEL + 1)[:, None] + (np.arange(8) == Key.SPEED_UP), TOP_LEVEL)
_MOVES = np.array(
    [[_move(shape, key) for key in Key] for shape in range(SHAPES)],
    [("word", "i8"), ("shape", "i2"), ("shift", "i2"), ("width", "i2"), ("height", "i2")],
)


@compiled
def start(game: KeyboardGame) -> None:
    game.well.height = KEYBOARD_HEIGHT
    game.level = game.settings.level
    game.preview = game.settings.preview
    game.next_piece = deal(game)
    bring_next_piece(game)


@inlined
def play(game: KeyboardGame, key: int) -> bool:
    """One twentieth of a second: the key acts, then gravity. False if the piece is to `settle`."""
    steer(game.well, game.falling, key)
    game.level = wide(_LEVELS[game.level, key])
    game.preview ^= key == Key.TOGGLE_NEXT
    game.previewed |= game.preview
    return key != Key.DROP and fall(game.well, game.falling, game.level)


@inlined
def steer(well: Well, piece: Falling, key: int) -> bool:
    """Move or turn the piece if it then fits, and say so. A turn keeps its top row."""
    # No branches here or in `fall`: a learning agent's keys cannot be predicted.
    move = _MOVES[piece.shape_index, key]
    left = piece.left + wide(move["shift"])
    moved = has_room(
        well, wide(move["word"]), wide(move["width"]), left, piece.top + 1 - wide(move["height"])
    )
    piece.shape_index = either(moved, wide(move["shape"]), piece.shape_index)
    piece.left = either(moved, left, piece.left)
    return moved


@inlined
def fall(well: Well, piece: Falling, level: int) -> bool:
    """Let gravity act for a step. False means that it could not move the piece, which locks."""
    due = wide(piece.waited + 1 >= SLOWEST_FALL - level)
    still = _MOVES[piece.shape_index, Key.NOOP]
    below = piece.top - wide(still["height"])
    free = wide((below >= 0) & (covered(well, wide(still["word"]), piece.left, below) == 0))
    piece.waited = (piece.waited + 1) & (due - 1)
    piece.top -= due & free
    return due <= free


@inlined
def bottom_row(piece: Falling) -> int:
    return piece.top + 1 - wide(SHAPE_HEIGHT[piece.shape_index])


@inlined
def resting_row(well: Well, piece: Falling) -> int:
    """Where the piece's lowest row ends if it is dropped now."""
    bottom = bottom_row(piece)
    from_above = landing_row(well, piece.shape_index, piece.left)
    if from_above <= bottom:
        return from_above
    while fits(well, piece.shape_index, piece.left, bottom - 1):  # it is under an overhang
        bottom -= 1
    return bottom


@inlined
def settle(game: KeyboardGame) -> None:
    """Drop the piece the rest of the way, score it, lock it, and bring the next."""
    piece = game.falling
    game.score += piece_points(game)
    game.pieces += 1
    game.lines += lock(game.well, piece.shape_index, piece.left, resting_row(game.well, piece))
    game.level = min(max(game.level, (game.lines - 1) // LINES_A_LEVEL), TOP_LEVEL)
    bring_next_piece(game)


@inlined
def piece_points(game: KeyboardGame) -> int:
    points = PIECE_POINTS - (TOP_ROW - game.falling.top)
    if game.level > 0:
        points += LEVEL_POINTS * (game.level + 1)
    return points + BLIND_POINTS * (not game.previewed)


@inlined
def bring_next_piece(game: KeyboardGame) -> None:
    piece = game.falling
    piece.shape_index = wide(FIRST_SHAPE[game.next_piece])
    piece.left = wide(HOME_COLUMN[piece.shape_index])
    piece.top = TOP_ROW
    piece.waited = 0
    game.previewed = game.preview
    game.next_piece = deal(game)
    game.over = not fits(game.well, piece.shape_index, piece.left, bottom_row(piece))
