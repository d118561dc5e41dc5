"""A page of characters, and its picture on a green screen."""

import numpy as np

from igroteka.kit import Frame
from igroteka.tetris.pieces import PICTURES, WIDTH
from igroteka.tetris.state import Well
from igroteka.viewer.text import CELL_HEIGHT, CELL_WIDTH, ink

COLUMNS = 74
WELL_LEFT = 24  # the terminal column where the left wall begins
CELLS_LEFT = WELL_LEFT + 2

PALETTE = np.array([(6, 12, 8), (58, 190, 96), (110, 255, 150)], np.uint8)  # dark, glow, beam


class Page:
    """A terminal's characters."""

    def __init__(self, rows: int) -> None:
        self.lines = [" " * COLUMNS] * rows

    def put(self, row: int, column: int, *lines: str) -> None:
        for at, text in enumerate(lines, row):
            old = self.lines[at]
            self.lines[at] = (old[:column] + text + old[column + len(text) :])[:COLUMNS]

    def put_centred(self, row: int, *lines: str) -> None:
        self.put(row, 0, *(line.center(COLUMNS) for line in lines))

    def put_well(self, row: int, well: Well) -> None:
        rows = [
            "".join("[]" if (cells >> column) & 1 else " ." for column in range(WIDTH))
            for cells in well.rows[: well.height][::-1].tolist()
        ]
        self.put(row, WELL_LEFT, *(f"<!{cells}!>" for cells in [*rows, "==" * WIDTH]))
        self.put(row + well.height + 1, CELLS_LEFT, "\\/" * WIDTH)

    def put_shape(self, row: int, column: int, shape: int) -> None:
        for down, cells in enumerate(PICTURES[shape]):
            for across, cell in enumerate(cells):
                if cell == "#":
                    self.put(row + down, column + 2 * across, "[]")

    def picture(self) -> Frame:
        """Characters in cells of 8x16, each row of dots a bright scan line and a dimmer one."""
        cells = ink(self.lines).reshape(len(self.lines) * CELL_HEIGHT, COLUMNS, CELL_WIDTH)
        dots = cells[:, :, [0, 0, 1, 2, 3, 4, 4, 5]].reshape(len(cells), -1).view(np.uint8)
        shades = np.stack([2 * dots, dots], axis=1).reshape(2 * len(dots), -1)
        return PALETTE.take(np.pad(shades, 16), axis=0)
