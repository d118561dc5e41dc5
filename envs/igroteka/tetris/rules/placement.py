"""The research literature's game: each piece is dropped straight from above the well."""

from igroteka.kit import compiled, inlined, wide
from igroteka.tetris.pieces import FIRST_SHAPE, ROTATIONS, SHAPE_HEIGHT, SHAPE_WIDTH, WIDTH
from igroteka.tetris.rules.well import deal, landing_row, lock
from igroteka.tetris.state import NOWHERE, PLACEMENTS, PlacementGame


@compiled
def start(game: PlacementGame, height: int) -> None:
    game.well.height = height
    bring_next_piece(game)


@compiled
def play(game: PlacementGame, placement: int) -> None:
    placement = nearest_placement(game.piece, placement)
    bottom = wide(game.landings[placement])
    if bottom == NOWHERE:
        game.over = True
        return
    game.lines += lock(game.well, shape_of(game.piece, placement), placement % WIDTH, bottom)
    game.pieces += 1
    bring_next_piece(game)


@inlined
def nearest_placement(piece: int, placement: int) -> int:
    """Bring a placement that the piece does not have into range."""
    rotation = placement // WIDTH % wide(ROTATIONS[piece])
    last_column = WIDTH - wide(SHAPE_WIDTH[FIRST_SHAPE[piece] + rotation])
    return rotation * WIDTH + min(placement % WIDTH, last_column)


@inlined
def shape_of(piece: int, placement: int) -> int:
    return wide(FIRST_SHAPE[piece]) + placement // WIDTH


@compiled
def bring_next_piece(game: PlacementGame) -> None:
    game.piece = deal(game)
    find_landings(game)


@inlined
def find_landings(game: PlacementGame) -> None:
    """One that sticks out is fatal, whatever it would clear. With no other, the game is over."""
    for placement in range(PLACEMENTS):
        game.landings[placement] = NOWHERE
    safe = False
    for rotation in range(wide(ROTATIONS[game.piece])):
        shape = shape_of(game.piece, rotation * WIDTH)
        highest = game.well.height - wide(SHAPE_HEIGHT[shape])
        for left in range(WIDTH):
            bottom = landing_row(game.well, shape, left)
            inside = (bottom <= highest) & (left + wide(SHAPE_WIDTH[shape]) <= WIDTH)
            game.landings[rotation * WIDTH + left] = bottom if inside else NOWHERE
            safe |= inside
    game.over = not safe
