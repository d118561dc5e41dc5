"""The two tasks' screens and keys."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.names import DIRECTIONS, Ending, Mode
from igroteka.bullet_hell.patterns.rows import title_of
from igroteka.bullet_hell.render import guides, overlay, panel
from igroteka.bullet_hell.render.canvas import Picture, box, frame_of, picture_of
from igroteka.bullet_hell.render.field import paint_field, sketch_ahead
from igroteka.bullet_hell.render.lettering import Align, write
from igroteka.bullet_hell.render.palette import GOLD, INK, RED, WHITE
from igroteka.bullet_hell.state import Dodge, Game, World
from igroteka.bullet_hell.tables import HEIGHT, SECOND, WIDTH
from igroteka.kit import Frame, Guide, Keys, Screen
from igroteka.viewer.keys import ARROWS, SHIFT_KEYS
from igroteka.viewer.scoreboard import Scoreboard

_MENU = [("P, Esc", "go on"), ("R", "restart"), ("M", "first screen"), ("Q", "quit")]
_FOCUS_BUTTONS = ("x", "left shoulder", "right shoulder", "left trigger", "right trigger")
_PAD_KEYS = {**ARROWS, "a": "z", "b": "x", **dict.fromkeys(_FOCUS_BUTTONS, "left shift")}
# A card is the same card wherever it is met, and however many lives are left.
_BESIDE_A_CARD = ("mode", "stage", "final", "lives", "continues", "seed", "step_limit")


def _controls(keys: Keys) -> NDArray[np.int64]:
    """By `Control`. A key that was let go within the frame counts; opposite arrows cancel."""
    down = keys.held.union(keys.pressed)
    vertical = ("up", "", "down")[1 + ("down" in down) - ("up" in down)]
    horizontal = ("left", "", "right")[1 + ("right" in down) - ("left" in down)]
    direction = DIRECTIONS.index(f"{vertical}-{horizontal}".strip("-") or "still")
    return np.array([direction, bool(down & SHIFT_KEYS), "z" in down, "x" in down], np.int64)


class _FieldScreen(Screen):
    pause_keys = Screen.pause_keys | {"escape"}
    restart_keys = frozenset({"r"})
    quit_keys = frozenset({"q"})
    pad_keys = _PAD_KEYS

    def __init__(self, options: Any, world: World) -> None:
        self._world = world

    def follow(self, game: Any) -> None:
        sketch_ahead()

    def paused(self, frame: Frame) -> Frame:
        field = _field_in(frame)
        box(field, 0, 0, WIDTH, HEIGHT, INK, 0.5)
        overlay.draw_summary(field, "Paused", GOLD, _MENU)
        return _with_field(frame, field)

    def ended(self, frame: Frame) -> Frame:
        field = _field_in(frame)
        lines = [("Enter: play again", WHITE), ("M: first screen   Q, Esc: quit", WHITE)]
        if self.board is not None and (news := self.board.remarks()):
            lines.insert(0, (news[-1], GOLD))
        box(field, 32, 352, WIDTH - 64, 10 + 18 * len(lines), INK, 0.85)
        for place, (text, colour) in enumerate(lines):
            write(field, text, WIDTH / 2, 360 + 18 * place, colour, 1.5, Align.CENTRE)
        return _with_field(frame, field)


_FIELD = np.s_[
    panel.FIELD_TOP : panel.FIELD_TOP + HEIGHT, panel.FIELD_LEFT : panel.FIELD_LEFT + WIDTH
]


def _field_in(frame: Frame) -> Picture:
    return picture_of(frame[_FIELD])


def _with_field(frame: Frame, field: Picture) -> Frame:
    frame = frame.copy()
    frame[_FIELD] = frame_of(field)
    return frame


class DodgeScreen(_FieldScreen):
    def guide(self) -> Guide:
        return guides.DODGE

    def draw(self, game: Dodge) -> Frame:
        field = paint_field(game)
        if game.over:
            rows = [
                ("Seconds", f"{game.frame / SECOND:.2f}"),
                ("Graze", f"{game.graze:,}"),
                ("Most bullets", f"{game.peak_bullets:,}"),
            ]
            heading, colour = ("Survived", GOLD) if game.survived else ("Game over", RED)
            overlay.draw_summary(field, heading, colour, rows)
        canvas = panel.framed(field)
        panel.draw_dodge_panel(canvas, game, title_of(game.attack) or f"Pattern {game.level_index}")
        return frame_of(canvas)

    def act(self, game: Dodge, keys: Keys) -> NDArray[np.int64]:
        return _controls(keys)[:2]


class GameScreen(_FieldScreen):
    """The high score and the cards' history are those that are kept of a person's games."""

    def __init__(self, options: Any, world: World) -> None:
        super().__init__(options, world)
        self._card = ("", "")  # the table and the name under which the last card is counted
        self._cards = self._captures = 0  # of the game in play, that are counted already

    def guide(self) -> Guide:
        return guides.GAME

    def follow(self, game: Game) -> None:
        super().follow(game)
        if (board := self.board) is None:
            return
        if game.steps == 0:
            self._cards = self._captures = 0
        board.peak = max(board.peak, int(game.score))  # a continue takes the score away
        if game.captures > self._captures:
            board.memory.count(*self._card, won=1)
        if game.cards > self._cards:
            self._card = _history_of(board, game)
            board.memory.count(*self._card, tried=1)
        self._cards, self._captures = int(game.cards), int(game.captures)

    @property
    def high_score(self) -> int:
        if (board := self.board) is None:
            return 0
        return int(max(0, board.peak, *(each.score for each in board.best[:1])))

    def history(self) -> tuple[int, int]:
        """How often the card in play was captured, and how often seen."""
        if self.board is None:
            return 0, 1
        tally = self.board.memory.tally(*self._card)
        return tally.won, max(tally.tried, 1)

    def draw(self, game: Game) -> Frame:
        field = paint_field(game)
        overlay.draw_overlay(field, game, self._world, self.history())
        if game.over:
            _draw_results(field, game)
        canvas = panel.framed(field)
        panel.draw_game_panel(canvas, game, self._world, self.high_score)
        return frame_of(canvas)

    def act(self, game: Game, keys: Keys) -> NDArray[np.int64]:
        return _controls(keys)


def _history_of(board: Scoreboard, game: Game) -> tuple[str, str]:
    """Practice is counted apart, as it has full power. Generated patterns share one history."""
    table = board.table_without((*_BESIDE_A_CARD, *["card"] * (not board.files)))
    practice = " (practice)" if game.settings.mode == Mode.SPELL else ""
    return table, (title_of(game.attack) or "Generated patterns") + practice


def _draw_results(field: Picture, game: Game) -> None:
    practice = game.settings.mode == Mode.SPELL
    if game.ending != Ending.NONE:
        heading = f"{Ending(game.ending).name} ending"
    elif practice:
        heading = "Captured" if game.captures else "Not captured"
    else:
        heading = "Cleared" if game.cleared else "Game over"
    rows = [
        ("Score", f"{game.score:,}"),
        ("Stages", str(game.stages)),
        ("Captures", f"{game.captures}/{game.cards}"),
        ("Deaths", str(game.deaths)),
        ("Bombs", str(game.bombs_used)),
        ("Graze", f"{game.graze:,}"),
        ("Clock", overlay.clock_text(int(game.clock))),
    ]
    if practice:
        rows = [row for row in rows if row[0] not in ("Stages", "Clock")]
    won = game.captures if practice else game.cleared
    overlay.draw_summary(field, heading, GOLD if won else RED, rows)
