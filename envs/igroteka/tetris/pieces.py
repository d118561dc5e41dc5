"""The seven pieces and their rotations, as tables.

A *shape* is one rotation of one piece. In a row of cells, bit c stands for column c.
"""

import numpy as np

WIDTH = 10
FULL_ROW = 2**WIDTH - 1
PIECE_CELLS = 4
SPAN = 4  # no piece is wider or taller

# Each rotation, counter-clockwise: its rows from the top, and its leftmost column while the
# piece has not been moved sideways.
_ROTATIONS = {
    "O": [("##/##", 4)],
    "I": [("####", 3), ("#/#/#/#", 5)],
    "S": [(".##/##.", 4), ("#./##/.#", 5)],
    "Z": [("##./.##", 4), (".#/##/#.", 5)],
    "T": [("###/.#.", 4), ("#./##/#.", 5), (".#./###", 4), (".#/##/.#", 4)],
    "L": [("###/#..", 4), ("#./#./##", 5), ("..#/###", 4), ("##/.#/.#", 4)],
    "J": [("###/..#", 4), ("##/#./#.", 5), ("#../###", 4), (".#/.#/##", 4)],
}

NAMES = "".join(_ROTATIONS)
PIECES = len(NAMES)

# By piece.
ROTATIONS = np.array([len(rotations) for rotations in _ROTATIONS.values()])
FIRST_SHAPE = np.cumsum(ROTATIONS) - ROTATIONS

# By shape.
PICTURES = [art.split("/") for rotations in _ROTATIONS.values() for art, _ in rotations]
SHAPES = len(PICTURES)
PIECE_OF = np.repeat(np.arange(PIECES), ROTATIONS)
HOME_COLUMN = np.array([left for rotations in _ROTATIONS.values() for _, left in rotations])
SHAPE_WIDTH = np.array([len(picture[0]) for picture in PICTURES])
SHAPE_HEIGHT = np.array([len(picture) for picture in PICTURES])
TURNED = np.array(
    [
        first + (rotation + 1) % count
        for first, count in zip(FIRST_SHAPE, ROTATIONS, strict=True)
        for rotation in range(count)
    ]
)


def _cells(picture: list[str]) -> list[list[bool]]:
    """A 4x4 grid, bottom row first."""
    rows = [row.ljust(SPAN, ".") for row in reversed(picture)]
    return [[cell == "#" for cell in row] for row in rows + ["." * SPAN] * (SPAN - len(rows))]


_CELLS = np.array([_cells(picture) for picture in PICTURES])
_ABSENT = 64  # an underside so high that it never touches the stack

SHAPE_ROWS = _CELLS @ (1 << np.arange(SPAN))  # [shape, row from the bottom]
SHAPE_WORDS = SHAPE_ROWS @ (
    1 << (16 * np.arange(SPAN))
)  # the same, as four rows of a well in one word
# By [shape, column], in bytes, like the heights of a well's columns.
UNDERSIDE = np.where(_CELLS.any(axis=1), _CELLS.argmax(axis=1), _ABSENT).astype(np.int8)
TOPSIDE = np.where(_CELLS.any(axis=1), SPAN - _CELLS[:, ::-1].argmax(axis=1), -_ABSENT)
TOPSIDE = TOPSIDE.astype(np.int8)
