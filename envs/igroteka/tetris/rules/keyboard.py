"""The original game: keys, gravity, levels and the score."""

from igroteka.engine.jit import compiled, inlined
from igroteka.engine.primitives import wide
from igroteka.tetris.pieces import FIRST_SHAPE, HOME_COLUMN, SHAPE_HEIGHT, TURNED
from igroteka.tetris.rules.well import deal, fits, landing_row, lock
from igroteka.tetris.state import KEYBOARD_HEIGHT, TOP_LEVEL, Falling, Key, KeyboardGame, Well

TOP_ROW = KEYBOARD_HEIGHT - 1
SLOWEST_FALL = 10  # steps a row at level 0; each level takes one off
LINES_A_LEVEL = 10
PIECE_POINTS = 19  # less one for each row that the piece falls by itself
LEVEL_POINTS = 3
BLIND_POINTS = 5  # for a piece played with the preview off


@compiled
def start(game: KeyboardGame) -> None:
    game.well.height = KEYBOARD_HEIGHT
    game.level = game.settings.level
    game.preview = game.settings.preview
    game.next_piece = deal(game)
    bring_next_piece(game)


@inlined
def play(game: KeyboardGame, key: int) -> None:
    """One twentieth of a second: the key acts, then gravity."""
    steer(game.well, game.falling, key)
    game.level = min(game.level + (key == Key.SPEED_UP), TOP_LEVEL)
    game.preview ^= key == Key.TOGGLE_NEXT
    game.previewed |= game.preview
    if key == Key.DROP or not fall(game.well, game.falling, game.level):
        settle(game)


@inlined
def steer(well: Well, piece: Falling, key: int) -> bool:
    """Move or turn the piece if it then fits, and say so. A turn keeps its top row."""
    # Arithmetic in place of branches: a learning agent's keys cannot be predicted.
    shape = wide(TURNED[piece.shape_index]) if key == Key.ROTATE else piece.shape_index
    left = piece.left + (key == Key.RIGHT) - (key == Key.LEFT)
    left += wide(HOME_COLUMN[shape]) - wide(HOME_COLUMN[piece.shape_index])
    moved = fits(well, shape, left, piece.top + 1 - wide(SHAPE_HEIGHT[shape]))
    piece.shape_index = shape if moved else piece.shape_index
    piece.left = left if moved else piece.left
    return moved


@inlined
def fall(well: Well, piece: Falling, level: int) -> bool:
    """Let gravity act for a step. False means that it could not move the piece, which locks."""
    waits = piece.waited + 1 < SLOWEST_FALL - level
    free = fits(well, piece.shape_index, piece.left, bottom_row(piece) - 1)
    piece.waited = (piece.waited + 1) * waits
    piece.top -= free & (not waits)
    return waits | free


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
    return points if game.previewed else points + BLIND_POINTS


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
