"""A slow and plain Tetris on grids of booleans, top row first, to hold the kernels against."""

from itertools import pairwise

import numpy as np

# Each rotation: its rows, and its leftmost column before any sideways move.
PIECES = {
    "O": "##/## 4",
    "I": "#### 3, #/#/#/# 5",
    "S": ".##/##. 4, #./##/.# 5",
    "Z": "##./.## 4, .#/##/#. 5",
    "T": "###/.#. 4, #./##/#. 5, .#./### 4, .#/##/.# 4",
    "L": "###/#.. 4, #./#./## 5, ..#/### 4, ##/.#/.# 4",
    "J": "###/..# 4, ##/#./#. 5, #../### 4, .#/.#/## 4",
}


def grid(rows):
    return np.array([[cell == "#" for cell in row] for row in rows])


def board_of(*rows, height=20):
    """A well with these rows at its bottom."""
    return grid(["." * 10] * (height - len(rows)) + list(rows))


def rotations(piece):
    parts = [part.split() for part in PIECES[piece].split(", ")]
    return [(grid(art.split("/")), int(left)) for art, left in parts]


def fits(board, shape, top, left):
    height, width = shape.shape
    if left < 0 or left + width > 10 or top + height > len(board):
        return False
    return not (board[top : top + height, left : left + width] & shape).any()


def lock(board, shape, top, left):
    """The board after clearing, and which rows were full."""
    board = board.copy()
    board[top : top + shape.shape[0], left : left + shape.shape[1]] |= shape
    full = board.all(axis=1)
    return np.vstack([np.zeros((full.sum(), 10), bool), board[~full]]), full


def place(board, piece, action):
    """(board, lines, features), or None if the placement does not exist or is fatal."""
    rotation, left = divmod(action, 10)
    if rotation >= len(rotations(piece)):
        return None
    shape = rotations(piece)[rotation][0]
    tall = np.vstack([np.zeros((4, 10), bool), board])
    top = -1
    while fits(tall, shape, top + 1, left):
        top += 1
    if top < 4:
        return None
    top -= 4
    after, full = lock(board, shape, top, left)
    landing = len(board) - top - len(shape) + (len(shape) - 1) / 2
    eroded = full.sum() * shape[full[top : top + len(shape)]].sum()
    return after, full.sum(), [landing, eroded, *board_features(after)]


def outlook(heights, piece, rotation, shift):
    """In eighths: [fit, depth or contact; turns; steps sideways]."""
    marks = np.zeros((3, 4, 10))
    walled = [99, *heights, 99]
    for turns, steps in np.ndindex(4, 10):
        shape, home = rotations(piece)[(rotation + turns) % len(rotations(piece))]
        left, width = home + shift + steps - 5, shape.shape[1]
        if 0 <= left <= 10 - width:
            rows = [np.flatnonzero(column) for column in shape[::-1].T]
            floors = [heights[left + i] - cells[0] for i, cells in enumerate(rows)]
            bottom = max(floors)
            gaps = sum(bottom - floor for floor in floors)
            flanks = (walled[left], rows[0]), (walled[left + width + 1], rows[-1])
            marks[:, turns, steps] = (
                {0: 8, 1: 2, 2: 1}.get(gaps, 0),
                max(0, 8 - (bottom - min(heights))),
                sum(np.clip(beside - bottom, 0, cells[-1] + 1) for beside, cells in flanks),
            )
    return marks


def board_features(board):
    height = len(board)
    walled = np.pad(board, ((0, 0), (1, 1)), constant_values=True)
    capped = np.vstack([np.zeros(10, bool), board, np.ones(10, bool)])
    holes = np.maximum.accumulate(board) & ~board
    wells = 0
    for column in range(10):
        row = 0
        while row < height:
            depth = 0
            if walled[row, column] and walled[row, column + 2]:
                while row + depth < height and not board[row + depth, column]:
                    depth += 1
            wells += depth * (depth + 1) // 2
            row += max(depth, 1)
    hole_below = np.maximum.accumulate(holes[::-1])[::-1]
    heights = np.maximum.accumulate(board).sum(axis=0)
    return [
        (walled[:, 1:] != walled[:, :-1]).sum(),
        (capped[1:] != capped[:-1]).sum(),
        holes.sum(),
        wells,
        (board & hole_below).sum(),
        holes.any(axis=1).sum(),
        len({a - b for a, b in pairwise(heights) if abs(a - b) <= 2}),
    ]


class Keyboard:
    def __init__(self, board, pieces, level):
        self.board, self.queue, self.level = board, list(pieces), level
        self.lines = self.score = self.pieces = 0
        self.preview = False
        self.spawn()

    def spawn(self):
        self.turns = rotations(self.queue.pop(0))
        self.rotation = self.shift = self.top = self.clock = 0
        self.blind = not self.preview
        self.over = not self.fits()

    def where(self, turn=0, shift=0, fall=0):
        shape, left = self.turns[(self.rotation + turn) % len(self.turns)]
        return shape, self.top + fall, left + self.shift + shift

    def fits(self, **move):
        return fits(self.board, *self.where(**move))

    def press(self, key):
        shift = {"left": -1, "right": 1}.get(key, 0)
        if self.fits(shift=shift):
            self.shift += shift
        if key == "rotate" and self.fits(turn=1):
            self.rotation += 1
        if key == "speed_up":
            self.level = min(self.level + 1, 9)
        if key == "toggle_next":
            self.preview, self.blind = not self.preview, False
        self.clock += 1
        due = self.clock >= 10 - self.level
        if key == "drop" or (due and not self.fits(fall=1)):
            self.settle()
        elif due:
            self.top, self.clock = self.top + 1, 0

    def settle(self):
        self.score += 19 - self.top + (3 * (self.level + 1) if self.level else 0) + 5 * self.blind
        while self.fits(fall=1):
            self.top += 1
        self.board, full = lock(self.board, *self.where())
        self.lines += full.sum()
        self.pieces += 1
        self.level = min(max(self.level, (self.lines - 1) // 10), 9)
        self.spawn()

    def cells(self):
        cells = self.board.astype(np.uint8)
        if not self.over:
            shape, top, left = self.where()
            cells[top : top + len(shape), left : left + shape.shape[1]][shape] = 2
        return cells
