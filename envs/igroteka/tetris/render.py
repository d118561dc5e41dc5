"""The terminal of the original, as text and as a green screen, and a person's keys."""

from collections import deque
from typing import Any

import numpy as np

from igroteka.kit import Frame, Keys, Options, Screen
from igroteka.tetris.pieces import FIRST_SHAPE, HOME_COLUMN, PICTURES, ROTATIONS, SPAN, WIDTH
from igroteka.tetris.rules.keyboard import TOP_ROW
from igroteka.tetris.rules.placement import nearest_placement, shape_of
from igroteka.tetris.state import Key, KeyboardGame, PlacementGame, Well, World
from igroteka.viewer.text import CELL_HEIGHT, CELL_WIDTH, ink

COLUMNS = 74
WELL_LEFT = 24  # the terminal column where the left wall begins
CELLS_LEFT = WELL_LEFT + 2
HELP_LEFT = 51
MARKS_A_LINE = 20
MARK_LINES = 4

PALETTE = np.array([(6, 12, 8), (58, 190, 96), (110, 255, 150)], np.uint8)  # dark, glow, beam

HELP = ("7: LEFT      9: RIGHT", "      8: ROTATE", "4: SPEED UP  5: DROP", "1: SHOW THE NEXT")
HELP_END = ("0: ERASE THIS TEXT", "   SPACE - DROP")

_KEYS_FOR = {
    Key.LEFT: ("7", "[7]", "left"),
    Key.RIGHT: ("9", "[9]", "right"),
    Key.ROTATE: ("8", "[8]", "up"),
    Key.DROP: ("5", "[5]", "space", "down"),
    Key.SPEED_UP: ("4", "[4]"),
    Key.TOGGLE_NEXT: ("1", "[1]"),
}
KEY_OF = {name: key for key, names in _KEYS_FOR.items() for name in names}
HELP_KEYS = ("0", "[0]")
REPEAT_DELAY = 4  # frames until a held left or right key repeats


class Page:
    """A terminal's characters."""

    def __init__(self, rows: int) -> None:
        self.lines = [" " * COLUMNS] * rows

    def put(self, row: int, column: int, *lines: str) -> None:
        for at, text in enumerate(lines, row):
            old = self.lines[at]
            self.lines[at] = old[:column] + text + old[column + len(text) :]

    def put_well(self, row: int, well: Well) -> None:
        rows = [
            "".join("[]" if cells >> column & 1 else " ." for column in range(WIDTH))
            for cells in well.rows[: well.height][::-1].tolist()
        ]
        self.put(row, WELL_LEFT, *(f"<!{cells}!>" for cells in [*rows, "==" * WIDTH]))
        self.put(row + well.height + 1, CELLS_LEFT, "\\/" * WIDTH)

    def put_shape(self, row: int, column: int, shape: int) -> None:
        for down, cells in enumerate(PICTURES[shape]):
            for across, cell in enumerate(cells):
                if cell == "#":
                    self.put(row + down, column + 2 * across, "[]")


class TerminalScreen(Screen):
    def __init__(self, options: Options, world: World) -> None:
        self._help_shown = True

    def page(self, game: Any) -> Page:
        raise NotImplementedError

    def text(self, game: Any) -> str:
        return "".join(line.rstrip() + "\n" for line in self.page(game).lines)

    def draw(self, game: Any) -> Frame:
        """Characters in cells of 8x16, each row of dots a bright scan line and a dimmer one."""
        lines = self.page(game).lines
        cells = ink(lines).reshape(len(lines) * CELL_HEIGHT, COLUMNS, CELL_WIDTH)
        dots = cells[:, :, [0, 0, 1, 2, 3, 4, 4, 5]].reshape(len(cells), -1).view(np.uint8)
        shades = np.stack([2 * dots, dots], axis=1).reshape(2 * len(dots), -1)
        return PALETTE.take(np.pad(shades, 16), axis=0)

    def read_keys(self, keys: Keys) -> list[Key]:
        for name in keys.pressed:
            self._help_shown ^= name in HELP_KEYS
        return [KEY_OF[name] for name in keys.pressed if name in KEY_OF]

    def put_notes(self, page: Page, game: Any, help_lines: tuple[str, ...]) -> None:
        if self._help_shown:
            page.put(1, HELP_LEFT, *help_lines, *HELP_END)
        if game.over:
            page.put(len(page.lines) - 3, 0, "GAME OVER")


class KeyboardScreen(TerminalScreen):
    def __init__(self, options: Options, world: World) -> None:
        super().__init__(options, world)
        self._waiting: deque[Key] = deque(maxlen=8)  # the game takes one key a step
        self._frames_held = 0

    def page(self, game: KeyboardGame) -> Page:
        page = Page(game.well.height + 2)
        page.put_well(0, game.well)
        if not game.over:
            piece = game.falling
            page.put_shape(TOP_ROW - piece.top, CELLS_LEFT + 2 * piece.left, piece.shape_index)
        thousands, score = divmod(int(game.score), 1000)
        page.put(0, 0, f"FULL LINES: {game.lines:>4}", f"LEVEL:      {game.level:>4}")
        page.put(2, 0, f"  SCORE:    {score:>4}", *_thousand_marks(thousands))
        if game.preview:
            page.put_shape(10, WELL_LEFT - 2 * SPAN - 2, FIRST_SHAPE[game.next_piece])
        self.put_notes(page, game, HELP)
        return page

    def act(self, game: KeyboardGame, keys: Keys) -> int:
        if game.steps == 0:
            self._waiting.clear()
        self._waiting.extend(self.read_keys(keys))
        sliding = {KEY_OF.get(name) for name in keys.held} & {Key.LEFT, Key.RIGHT}
        self._frames_held = self._frames_held + 1 if sliding and not keys.pressed else 0
        if self._waiting:
            return int(self._waiting.popleft())
        if len(sliding) == 1 and self._frames_held >= REPEAT_DELAY:
            return int(Key.LEFT if Key.LEFT in sliding else Key.RIGHT)
        return int(Key.NOOP)


class PlacementScreen(TerminalScreen):
    """The piece waits above the well, where a person aims it."""

    def __init__(self, options: Options, world: World) -> None:
        super().__init__(options, world)
        self._aim: int | None = None
        self._waiting: deque[Key] = deque()

    def page(self, game: PlacementGame) -> Page:
        page = Page(SPAN + game.well.height + 2)
        page.put_well(SPAN, game.well)
        placement = self._placement(game)
        shape = shape_of(game.piece, placement)
        page.put_shape(SPAN - len(PICTURES[shape]), CELLS_LEFT + 2 * (placement % WIDTH), shape)
        page.put(0, 0, f"FULL LINES: {game.lines:>7}", f"PIECES:     {game.pieces:>7}")
        self.put_notes(page, game, (*HELP[:2], "      5: DROP"))
        return page

    def act(self, game: PlacementGame, keys: Keys) -> int | None:
        self._waiting.extend(self.read_keys(keys))
        while self._waiting:
            key = self._waiting.popleft()
            placement = self._placement(game)
            if key == Key.DROP:
                self._aim = None
                return placement
            rotation, left = divmod(placement, WIDTH)
            rotation = (rotation + (key == Key.ROTATE)) % int(ROTATIONS[game.piece])
            left = min(max(left + (key == Key.RIGHT) - (key == Key.LEFT), 0), WIDTH - 1)
            self._aim = nearest_placement(game.piece, rotation * WIDTH + left)
        return None

    def _placement(self, game: PlacementGame) -> int:
        return int(HOME_COLUMN[FIRST_SHAPE[game.piece]]) if self._aim is None else self._aim


def _thousand_marks(thousands: int) -> list[str]:
    """A mark for each thousand points; their count, once they would run into the preview."""
    if thousands > MARKS_A_LINE * MARK_LINES:
        return [f"  * X {thousands}"]
    marks = "*" * thousands
    return ["  " + marks[at : at + MARKS_A_LINE] for at in range(0, thousands, MARKS_A_LINE)]
