"""The experts: the best published weights, over the placements that can be played."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.kit import Record, Shape, compiled, copy_record, wide
from igroteka.tetris import features
from igroteka.tetris.controllers import DT10, DT20
from igroteka.tetris.features import FEATURES, UNITS, Afterstates
from igroteka.tetris.outlook import Ground
from igroteka.tetris.pieces import FIRST_SHAPE, PIECE_OF, ROTATIONS, WIDTH
from igroteka.tetris.rules.keyboard import fall, resting_row, steer
from igroteka.tetris.state import PLACEMENTS, Falling, Key, KeyboardGame, PlacementGame, World

DT10_HEIGHT = 10  # DT-10 plays wells up to this height, DT-20 taller ones


class Scratch(Record):
    boards: Afterstates
    ground: Ground
    turned: Falling  # the keyboard expert's imagined pieces
    moved: Falling
    first_keys: Annotated[NDArray[np.int8], Shape(PLACEMENTS)]


@compiled
def choose_placement(game: PlacementGame, world: World, seat: int, bot: int, out: Any) -> None:
    boards = world.scratch[0].boards
    features.survey(boards, game)
    out[0] = _best_slot(boards, DT10 if game.well.height <= DT10_HEIGHT else DT20)


@compiled
def choose_key(game: KeyboardGame, world: World, seat: int, bot: int, out: Any) -> None:
    """Try each way to turn, then slide, then drop, with gravity acting; start on the best."""
    scratch: Scratch = world.scratch[0]
    features.copy_well(scratch.boards, game.well)
    piece = scratch.turned
    copy_record(piece, game.falling)
    _consider(game, scratch, piece, Key.DROP)
    _slide(game, scratch, Key.LEFT, Key.LEFT)
    _slide(game, scratch, Key.RIGHT, Key.RIGHT)
    for _ in range(ROTATIONS[PIECE_OF[piece.shape_index]] - 1):
        if not _try_key(game, scratch, piece, Key.ROTATE, Key.ROTATE):
            break
        _slide(game, scratch, Key.LEFT, Key.ROTATE)
        _slide(game, scratch, Key.RIGHT, Key.ROTATE)
    features.measure(scratch.boards, game.well.height)
    out[0] = scratch.first_keys[_best_slot(scratch.boards, DT20)]


@compiled
def _slide(game: KeyboardGame, scratch: Scratch, key: Key, first_key: Key) -> None:
    copy_record(scratch.moved, scratch.turned)
    while _try_key(game, scratch, scratch.moved, key, first_key):
        pass


@compiled
def _try_key(
    game: KeyboardGame, scratch: Scratch, piece: Falling, key: Key, first_key: Key
) -> bool:
    """Imagine one step; return whether the piece moved and can still be moved."""
    if not steer(game.well, piece, key):
        return False
    _consider(game, scratch, piece, first_key)
    return fall(game.well, piece, game.level)


@compiled
def _consider(game: KeyboardGame, scratch: Scratch, piece: Falling, first_key: Key) -> None:
    shape = piece.shape_index
    slot = (shape - wide(FIRST_SHAPE[PIECE_OF[shape]])) * WIDTH + piece.left
    features.place(scratch.boards, slot, shape, piece.left, resting_row(game.well, piece))
    scratch.first_keys[slot] = first_key


@compiled
def _best_slot(boards: Afterstates, weights: NDArray[np.float64]) -> int:
    """Of equal placements the lowest slot wins, so a plan holds from one key to the next."""
    best, best_score = 0, -np.inf
    for i in range(boards.placed):
        slot = wide(boards.used_slots[i])
        score = 0.0
        for feature in range(FEATURES):
            score += weights[feature] * UNITS[feature] * boards.features[feature, slot]
        if score > best_score or (score == best_score and slot < best):
            best, best_score = slot, score
    return best
