"""The well: where a piece fits and lands, locking it, and clearing rows."""

import numpy as np

from igroteka.engine.chance import random_bits
from igroteka.engine.primitives import count_bits
from igroteka.engine.shuffles import read_word, write_word
from igroteka.engine.simd import convert, greater, least, load, store, total_of, where
from igroteka.kit import below, compiled, double, fraction, inlined, wide
from igroteka.tetris.pieces import (
    FULL_ROW,
    PIECE_CELLS,
    PIECES,
    SHAPE_WIDTH,
    SHAPE_WORDS,
    SPAN,
    TOPSIDE,
    UNDERSIDE,
    WIDTH,
)
from igroteka.tetris.state import MAX_HEIGHT, PADDED_WIDTH, KeyboardGame, PlacementGame, Well

_EACH_ROW = 0x0001_0001_0001_0001  # the lowest bit of each of the four rows in a word


@inlined
def deal(game: KeyboardGame | PlacementGame) -> int:
    """A scene's pieces come first; after them each piece has its own chance."""
    script = game.script
    if script.dealt < script.length:
        script.dealt += 1
        return wide(script.pieces[script.dealt - 1])
    bits, shares = random_bits(game), game.settings.piece_weights
    if shares[PIECES - 1] == 0:
        return below(bits, PIECES)
    piece = 0
    for earlier in range(PIECES - 1):
        piece += fraction(bits) >= double(shares[earlier])
    return piece


@inlined
def fits(well: Well, shape: int, left: int, bottom: int) -> bool:
    return has_room(well, wide(SHAPE_WORDS[shape]), wide(SHAPE_WIDTH[shape]), left, bottom)


@inlined
def has_room(well: Well, word: int, width: int, left: int, bottom: int) -> bool:
    outside = (left | (WIDTH - width - left) | bottom) >> 63  # any is negative
    return (outside | covered(well, word, left, bottom)) == 0


@inlined
def covered(well: Well, word: int, left: int, bottom: int) -> int:
    """The filled cells under a shape's word. Outside the well that is safe but meaningless."""
    return read_word(well.rows, bottom & (MAX_HEIGHT - 1)) & (word << (left & 63))


@inlined
def landing_row(well: Well, shape: int, left: int) -> int:
    """Where the lowest row of a shape comes to rest when it is dropped from above the well."""
    clearances = load(UNDERSIDE[shape], 0, SPAN) - load(well.columns, left, SPAN)
    return max(-wide(least(clearances)), 0)


@inlined
def gaps_under(well: Well, shape: int, left: int, bottom: int) -> int:
    """The empty cells between a shape and the tops of the columns below it."""
    underside = load(UNDERSIDE[shape], 0, SPAN)
    gaps = greater(underside + bottom - load(well.columns, left, SPAN), 0)
    return wide(total_of(where(underside < SPAN, gaps, 0)))


@inlined
def rows_with(well: Well, shape: int, left: int, bottom: int) -> int:
    """The word of the four rows from `bottom` up, with a shape laid into them."""
    return read_word(well.rows, bottom) | (wide(SHAPE_WORDS[shape]) << left)


@inlined
def count_full(rows: int) -> int:
    """Among the four rows of a word. Only a full one carries over when 1 is added."""
    return count_bits((rows + _EACH_ROW) & (_EACH_ROW << WIDTH))


@inlined
def lock(well: Well, shape: int, left: int, bottom: int) -> int:
    """Fix a shape in the well; return how many rows that clears."""
    well.filled += PIECE_CELLS
    rows, tops = rows_with(well, shape, left, bottom), load(TOPSIDE[shape], 0, SPAN) + bottom
    write_word(well.rows, bottom, rows)
    store(well.columns, left, greater(load(well.columns, left, SPAN), tops))
    return clear_full_rows(well) if count_full(rows) else 0


@compiled
def clear_full_rows(well: Well) -> int:
    top = stack_height(well)
    kept = 0
    for row in range(top):
        cells = well.rows[row]
        well.rows[row] = 0
        if cells != FULL_ROW:
            well.rows[kept] = cells
            kept += 1
    measure_columns(well, kept)
    return top - kept


@compiled
def measure_columns(well: Well, top: int) -> None:
    """Bring the heights and the count of cells up to date; the rows from `top` up are empty."""
    well.filled = 0
    for row in range(top):
        well.filled += count_bits(well.rows[row])
    for column in range(WIDTH):
        height = 0
        for row in range(top):
            height = row + 1 if (wide(well.rows[row]) >> column) & 1 else height
        well.columns[column] = height


@inlined
def stack_height(well: Well) -> int:
    height = 0
    for column in range(WIDTH):
        height = max(height, wide(well.columns[column]))
    return height


@inlined
def summed_heights(well: Well) -> int:
    return wide(total_of(convert(load(well.columns, 0, PADDED_WIDTH), np.int16)))


@inlined
def count_holes(well: Well) -> int:
    """Empty cells with a filled one somewhere above."""
    return summed_heights(well) - well.filled


@inlined
def roughness(well: Well) -> int:
    """The differences in height between neighbouring columns, summed."""
    total = 0
    for column in range(1, WIDTH):
        total += abs(wide(well.columns[column]) - wide(well.columns[column - 1]))
    return total
