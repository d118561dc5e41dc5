"""The screens of the keyboard game and of the placement game, and a person's keys."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from igroteka.kit import Frame, Guide, Keys, Options, Screen
from igroteka.tetris.pieces import FIRST_SHAPE, HOME_COLUMN, PICTURES, ROTATIONS, SPAN, WIDTH
from igroteka.tetris.render import prompts
from igroteka.tetris.render.terminal import CELLS_LEFT, WELL_LEFT, Page
from igroteka.tetris.rules.keyboard import TOP_ROW
from igroteka.tetris.rules.placement import nearest_placement, shape_of
from igroteka.tetris.state import TOP_LEVEL, Key, KeyboardGame, PlacementGame, World
from igroteka.viewer.guide import Pick

if TYPE_CHECKING:
    from igroteka.viewer.menu import Menu
    from igroteka.viewer.scoreboard import Scoreboard

HELP_LEFT = 51
MARKS_A_LINE = 20
MARK_LINES = 4

HELP = ("7: LEFT      9: RIGHT", "      8: ROTATE", "4: SPEED UP  5: DROP", "1: SHOW THE NEXT")
HELP_END = (
    *("0: ERASE THIS TEXT", "   SPACE - DROP", ""),
    *("ARROWS: LEFT, RIGHT,", "UP ROTATES, DOWN DROPS"),
)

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
# The cross does not drop: a thumb that slides sideways would throw a piece away.
PAD_KEYS = {"left": "7", "right": "9", "a": "8", "b": "5", "x": "4", "y": "1"}

_MOVES = (
    ("7, LEFT", "move left"),
    ("9, RIGHT", "move right"),
    ("8, UP", "rotate"),
    ("5, SPACE, DOWN", "drop"),
)
PLACEMENT_GUIDE = Guide(
    goal="Aim each piece and drop it. A full line vanishes. Clear as many as you can.",
    keys=(*_MOVES, ("0", "hide the help")),
    pad="stick moves, A rotates, B drops",
    picks=(),
    colour=(110, 255, 150),
    running=True,
    details=("pieces",),
)
KEYBOARD_GUIDE = replace(
    PLACEMENT_GUIDE,
    goal=(
        "Fill lines to clear them. A piece scores more when it is dropped early, "
        "at a high level, and with the next one hidden."
    ),
    keys=(*_MOVES, ("4", "speed up"), ("1", "show the next"), ("0", "hide the help")),
    pad=f"{PLACEMENT_GUIDE.pad}, X speeds up, Y shows the next",
    picks=(Pick("level", range(TOP_LEVEL + 1)),),
    score="score",
    details=("level", "lines"),
    unranked=frozenset({"level", "preview"}),  # keys change both, and the score allows for them
)


class TerminalScreen(Screen):
    pad_keys = PAD_KEYS

    def __init__(self, options: Options, world: World) -> None:
        self._help_shown = True

    def page(self, game: Any) -> Page:
        raise NotImplementedError

    def text(self, game: Any) -> str:
        return "".join(line.rstrip() + "\n" for line in self.page(game).lines)

    def draw(self, game: Any) -> Frame:
        return self.page(game).picture()

    def first(self, menu: Menu, board: Scoreboard) -> Frame:
        return prompts.title_page(menu, board).picture()

    def asking_name(self, game: Any, name: str) -> Frame:
        page = self.page(game)
        page.put(len(page.lines) - 6, 0, "YOUR NAME?", f"{name}_")
        return page.picture()

    def ended(self, frame: Frame) -> Frame | None:
        return None if self.board is None else prompts.records_page(self.board).picture()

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

    def guide(self) -> Guide:
        return KEYBOARD_GUIDE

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

    def guide(self) -> Guide:
        return PLACEMENT_GUIDE

    def follow(self, game: PlacementGame) -> None:
        if game.steps == 0:
            self._aim = None
            self._waiting.clear()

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
