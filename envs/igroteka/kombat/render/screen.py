"""The whole window: the picture, the words over it, and what the keys do."""

from __future__ import annotations

import math
import warnings
from types import MappingProxyType
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.state import SEATS
from igroteka.kit import LEFT, RIGHT, Frame, Guide, Keys, Options, Screen
from igroteka.kombat.render import gamepad, keyboard, layout, status
from igroteka.kombat.render.guide import guide_of, short_name
from igroteka.kombat.render.keyboard import REBIND_KEYS, RESTORE_KEY, SPEED_KEYS, Rebinding
from igroteka.kombat.render.layout import HALF_LEFTS, HALF_MIDDLES, HALF_WIDTH, WIDTH, announce
from igroteka.kombat.rules.match import ticks_left
from igroteka.kombat.state import Game, Player, World
from igroteka.kombat.tables import SECOND, Control, Stun
from igroteka.viewer.text import CELL_HEIGHT, CELL_WIDTH, write, write_centred

if TYPE_CHECKING:
    from igroteka.viewer.scoreboard import Scoreboard

SPEEDS = (0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0)

_MARGIN = 4
_LINE = 3 * CELL_HEIGHT  # from one line of a message to the next
_CLOCK_WIDTH = 100
_DIMMING = 4  # times darker, behind a message


class Picture(Protocol):
    height: int

    def draw(self, game: Game, frame: Frame) -> None: ...


def _make_picture(view: str, world: World) -> Picture:
    # Importing these builds the art, which an env that is never drawn should not wait for.
    from igroteka.kombat.render.halves import Halves
    from igroteka.kombat.render.plan import Plan

    return Plan() if view == "map" else Halves(world)


class SplitScreen(Screen):
    pad_keys = MappingProxyType({})  # each pad has a seat, so `act` reads them itself

    def __init__(self, options: Options, world: World) -> None:
        self.bindings = keyboard.original_bindings()
        self._picture = _make_picture(options["render_view"], world)
        self._rebinding: Rebinding | None = None
        self._played = False  # a film needs no list of keys

    def draw(self, game: Game) -> Frame:
        bar_top = self._picture.height
        footer_top = bar_top + layout.BAR_HEIGHT
        frame = np.zeros((footer_top + layout.FOOTER_HEIGHT, WIDTH, 3), np.uint8)
        picture = frame[:bar_top]
        self._picture.draw(game, picture)
        for seat, left in enumerate(HALF_LEFTS):
            frame[bar_top:footer_top, left : left + HALF_WIDTH] = status.draw_bar(game, seat)
            _write_notices(picture, game.players[seat], HALF_MIDDLES[seat])
        _write_clock(picture, game)
        if self._rebinding is not None:
            _write_prompt(picture, self._rebinding)
        elif game.over:
            _write_result(picture, game)
        self._write_footer(frame[footer_top:])
        return frame

    def guide(self) -> Guide:
        return guide_of(self.bindings)

    def remember(self, board: Scoreboard) -> None:
        super().remember(board)
        if (kept := board.memory.kept.keys.get(board.task.id)) is None:
            return
        if keyboard.are_sound(kept):
            self.bindings = list(map(dict, kept))
        else:
            warnings.warn(
                "the saved keys of kombat are not used: a command has none, or a key has two uses. "
                "F1 or F2 sets them anew",
                stacklevel=1,
            )

    def act(self, game: Game, keys: Keys) -> NDArray[np.int64] | None:
        self._played = True
        waiting = self.takes_every_key
        self.rest(keys)
        if waiting or self.takes_every_key:
            return None
        seats = [seat for seat in (LEFT, RIGHT) if self.people[seat]]
        action = np.zeros((2, len(Control)), np.int64)
        for place, seat in enumerate(seats):  # a lone person has all keys and all gamepads
            own = self.bindings[seat] if seats[1:] else self.bindings[LEFT] | self.bindings[RIGHT]
            wishes = keyboard.wishes_of(own, keys)
            for pad in keys.pads[place :: len(seats)]:
                wishes += gamepad.wishes_of(pad, game.players[seat])
            action[seat] = keyboard.action_of(wishes)
        return action

    def rest(self, keys: Keys) -> None:
        for key in keys.pressed:
            if self._rebinding is None:
                self._press(key)
            else:
                self._rebind(self._rebinding, key)
        self.takes_every_key = self._rebinding is not None

    def _press(self, key: str) -> None:
        if key in REBIND_KEYS:
            self._rebinding = Rebinding(REBIND_KEYS[key], self.bindings[1 - REBIND_KEYS[key]])
        elif key in SPEED_KEYS:
            nearest = int(np.abs(np.array(SPEEDS) - self.speed).argmin())
            self.speed = SPEEDS[min(max(nearest + SPEED_KEYS[key], 0), len(SPEEDS) - 1)]

    def _rebind(self, rebinding: Rebinding, key: str) -> None:
        if key == "escape" or REBIND_KEYS.get(key) == rebinding.seat:
            self._rebinding = None
        elif key == RESTORE_KEY:
            self._adopt(keyboard.original_bindings())
        else:
            rebinding.offer(key)
            if rebinding.done:
                self.bindings[rebinding.seat] = rebinding.chosen
                self._adopt(self.bindings)

    def _adopt(self, bindings: list[keyboard.Bindings]) -> None:
        self.bindings, self._rebinding = bindings, None
        if self.board is not None:
            self.board.memory.set_keys(self.board.task.id, bindings)
            self.board.memory.save()

    def _write_footer(self, footer: Frame) -> None:
        write_centred(footer, f"speed {self.speed:.0%}", WIDTH // 2, _MARGIN, layout.GREY)
        if not self._played:
            return
        for key, seat in REBIND_KEYS.items():
            *moves, strafe, fire = (
                short_name(keyboard.key_for(self.bindings[seat], command))
                for command in keyboard.COMMANDS[: -len(keyboard.WEAPON_COMMANDS)]
            )
            text = f"{' '.join(moves)}: move   {strafe}: strafe   {fire}: fire   {key}: rebind"
            text = text[: (WIDTH - _CLOCK_WIDTH) // 2 // CELL_WIDTH]
            x = _MARGIN if seat == LEFT else WIDTH - _MARGIN - len(text) * CELL_WIDTH
            write(footer, text, x, _MARGIN, layout.GREY)


def _seconds(ticks: int) -> int:
    return math.ceil(ticks / SECOND)


def _write_notices(picture: Frame, player: Player, x: int) -> None:
    notices = []
    if player.dead_for:
        notices.append(("fragged", layout.WHITE))
    if player.stun != Stun.NONE:
        notices.append((f"{Stun(player.stun).name} {_seconds(player.stunned_for)}", layout.YELLOW))
    if player.quad:
        notices.append((f"quad damage {_seconds(player.quad)}", layout.VIOLET))
    if player.magic:
        notices.append(("magic", layout.WHITE))
    for line, (text, colour) in enumerate(notices):
        announce(picture, text, x, 2 * _MARGIN + line * _LINE, colour, 2)


def _write_clock(picture: Frame, game: Game) -> None:
    minutes, seconds = divmod(_seconds(ticks_left(game)), 60)
    text = f"{minutes}:{seconds:02}"
    half = len(text) * CELL_WIDTH + 2 * _MARGIN
    picture[: layout.CLOCK_HEIGHT, WIDTH // 2 - half : WIDTH // 2 + half] = layout.BLACK
    announce(picture, text, WIDTH // 2, _MARGIN, layout.WHITE, 2)


def _write_result(picture: Frame, game: Game) -> None:
    """Above the middle, where the window puts its card."""
    left, right = game.tallies[LEFT].frags, game.tallies[RIGHT].frags
    winner = int(right > left)
    text = "a draw" if left == right else f"{SEATS[winner]} wins"
    colour = layout.WHITE if left == right else layout.SEAT_COLOURS[winner]
    top = len(picture) // 7
    picture[top : top + 3 * _LINE] //= _DIMMING
    announce(picture, f"{text} {left}:{right}", WIDTH // 2, top + 2 * CELL_HEIGHT, colour, 6)


def _write_prompt(picture: Frame, rebinding: Rebinding) -> None:
    seat = rebinding.seat
    picture[:, HALF_LEFTS[seat] : HALF_LEFTS[seat] + HALF_WIDTH] //= _DIMMING
    step = f"{len(rebinding.chosen) + 1} of {len(keyboard.COMMANDS)}"
    lines = (
        (f"{SEATS[seat]} player, key {step}", layout.SEAT_COLOURS[seat], 2),
        ("press the key for", layout.WHITE, 2),
        (rebinding.command, layout.YELLOW, 3),
        (rebinding.refusal, layout.RED, 2),
        ("esc: keep the old keys", layout.GREY, 2),
        (f"{RESTORE_KEY}: the original keys of both", layout.GREY, 2),
    )
    for line, (text, colour, scale) in enumerate(lines):
        if text:
            y = len(picture) // 5 + line * (_LINE + 3 * _MARGIN)
            announce(picture, text, HALF_MIDDLES[seat], y, colour, scale)
