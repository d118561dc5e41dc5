"""Generated arenas. No block touches another or the border, so all floor is connected."""

import numpy as np

from igroteka.engine.angles import angle_of
from igroteka.engine.chance import level_generator
from igroteka.kit import compiled, random_below
from igroteka.kombat.rules.space import build_wall, wall_at
from igroteka.kombat.state import STARTS, Arena, Game
from igroteka.kombat.tables import Item

SMALLEST, LARGEST = 12, 19  # cells a side
BLOCK_SIZES = np.array(
    [(1, 1), (2, 2), (1, 3), (3, 1), (1, 4), (4, 1), (2, 3), (3, 2), (1, 5), (5, 1)]
)
ITEMS = np.array([*Item, Item.MEDKIT, Item.AMMUNITION])


@compiled
def generate(game: Game, number: int) -> None:
    """Build the arena with this number, leaving the match's own chance as it was."""
    arena, match_rng = game.arena, game.rng
    game.rng = level_generator(number)
    arena.width = SMALLEST + random_below(game, LARGEST - SMALLEST + 1)
    arena.height = SMALLEST + random_below(game, LARGEST - SMALLEST + 1)
    for row in range(-1, arena.height + 1):
        for column in range(-1, arena.width + 1):
            if not (0 < column < arena.width - 1 and 0 < row < arena.height - 1):
                build_wall(arena, column, row)
    for _ in range(arena.width * arena.height // 8):
        _try_block(game)
    _place_starts(arena)
    for kind in ITEMS:
        _place_item(game, kind)
    game.rng = match_rng


@compiled
def _try_block(game: Game) -> None:
    arena, size = game.arena, BLOCK_SIZES[random_below(game, len(BLOCK_SIZES))]
    left = 2 + random_below(game, arena.width - size[0] - 3)
    top = 2 + random_below(game, arena.height - size[1] - 3)
    for row in range(top - 1, top + size[1] + 1):
        for column in range(left - 1, left + size[0] + 1):
            if wall_at(arena, column, row):
                return
    for row in range(top, top + size[1]):
        for column in range(left, left + size[0]):
            build_wall(arena, column, row)


@compiled
def _place_starts(arena: Arena) -> None:
    """In the corners, which no block reaches, facing the middle."""
    for corner in range(STARTS):
        start = arena.starts[corner]
        start.x = arena.width - 1.5 if corner & 1 else 1.5
        start.y = arena.height - 1.5 if corner & 2 else 1.5
        start.heading = angle_of(arena.width / 2 - start.x, arena.height / 2 - start.y)


@compiled
def _place_item(game: Game, kind: int) -> None:
    arena, items, taken = game.arena, game.arena.items, True
    while taken:
        column, row = random_below(game, arena.width), random_below(game, arena.height)
        x, y = column + 0.5, row + 0.5
        taken = wall_at(arena, column, row)
        for i in range(STARTS):
            taken |= arena.starts[i].x == x and arena.starts[i].y == y
        for i in range(arena.item_count):
            taken |= items.x[i] == x and items.y[i] == y
    items.x[arena.item_count], items.y[arena.item_count] = x, y
    items.kind[arena.item_count] = kind
    arena.item_count += 1
