"""The choices on the first screen, and what keys do to them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from igroteka.engine.options import Options
from igroteka.viewer.guide import Guide, Pick, spoken
from igroteka.viewer.keys import ARROWS, ENTER_KEYS, Keys, digit_of

FPS = 30
MOST_ROWS = 6

_OPPONENT = "versus"
_NOTES = {
    None: "Two people share this window.",
    "random": "A bot that acts at random.",
    "pretrained": "A trained network that comes with the game.",
}
_PAD = {**ARROWS, "a": "return", "start": "return"}
_REPEAT_DELAY, _REPEAT_EVERY = 12, 3  # frames


class Menu:
    def __init__(
        self, guide: Guide, options: Options, opponents: Sequence[str], opponent: str | None
    ) -> None:
        """`options` and `opponent` are the present ones; `None` is another person."""
        self._guide = guide
        self._values = {**options, _OPPONENT: opponent}
        notes = {name: _note_on(name, guide, opponents) for name in (None, *opponents, opponent)}
        picks = [Pick(_OPPONENT, notes, "opponent")] if opponents else []
        self._picks = [self._with_present(pick) for pick in (*picks, *(guide.picks or ()))]
        self._frames_held = 0
        self.row = 0

    @property
    def rows(self) -> list[Pick]:
        idle = self._guide.idle(self._values)
        return [pick for pick in self._picks if pick.option not in idle][:MOST_ROWS]

    @property
    def chosen(self) -> dict[str, Any]:
        """The options that are on the screen."""
        names = [pick.option for pick in self.rows if pick.option != _OPPONENT]
        return {name: self._values[name] for name in names}

    @property
    def opponent(self) -> str | None:
        opponent: str | None = self._values[_OPPONENT]
        return opponent

    def shown(self, pick: Pick) -> str:
        value = self._values[pick.option]
        return "a person" if pick.option == _OPPONENT and value is None else spoken(value)

    def note(self) -> str:
        """On the value under the cursor."""
        if not self.rows or not isinstance((pick := self.rows[self.row]).values, Mapping):
            return ""
        value = self._values[pick.option]
        return next((note for each, note in pick.values.items() if each == value), "")

    def take(self, keys: Keys) -> bool:
        """Returns whether the person has asked to begin."""
        keys = keys.with_pads(_PAD)
        for key in (*keys.pressed, *self._repeated(keys)):
            if key in ENTER_KEYS or key == "space":
                return True
            if self.rows:
                self._press(key)
        return False

    def _repeated(self, keys: Keys) -> list[str]:
        """A held arrow runs through a long list."""
        held = sorted(keys.held & {"left", "right"})
        self._frames_held = self._frames_held + 1 if held and not keys.pressed else 0
        due = self._frames_held >= _REPEAT_DELAY and self._frames_held % _REPEAT_EVERY == 0
        return held if due else []

    def _press(self, key: str) -> None:
        pick = self.rows[self.row]
        values = list(pick.values)
        place = values.index(self._values[pick.option]) + (key == "right") - (key == "left")
        digit = digit_of(key)
        typed = [value for value in values if digit is not None and spoken(value) == str(digit)]
        self._values[pick.option] = typed[0] if typed else values[place % len(values)]
        self.row = (self.row + (key == "down") - (key == "up")) % len(self.rows)

    def _with_present(self, pick: Pick) -> Pick:
        """A flag may have given a value that is not on offer, such as a file."""
        present = self._values[pick.option]
        return (
            pick if present in list(pick.values) else replace(pick, values=[*pick.values, present])
        )


def _note_on(opponent: str | None, guide: Guide, offered: Sequence[str]) -> str:
    other = "One of the game's bots." if opponent in offered else "The policy that you named."
    return guide.bots.get(opponent or "") or _NOTES.get(opponent, other)
