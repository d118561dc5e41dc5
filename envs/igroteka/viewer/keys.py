"""What a person has pressed and typed, and the names of keys."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

ENTER_KEYS = frozenset({"return", "enter"})
MENU_KEY = "m"  # back to the first screen, in a pause and after the end
SHIFT_KEYS = frozenset({"left shift", "right shift"})
ARROWS = {name: name for name in ("up", "down", "left", "right")}  # a gamepad's cross, as keys
RUB_OUT = "\b"  # Backspace, in typed text

# By SDL's scancode, which is a key's position: the keys whose meaning changes with the layout, as
# a US keyboard labels them; and Pause, which pygame calls "break".
NAME_AT = {
    **dict(enumerate("abcdefghijklmnopqrstuvwxyz1234567890", 4)),
    **dict(enumerate("-=[]\\#;'`,./", 45)),
    72: "pause",
}


def digit_of(key: str) -> int | None:
    """Of a key in the top row or on the keypad."""
    label = key.strip("[]")
    return int(label) if label.isdecimal() else None


@dataclass
class Keys:
    """The keyboard, by pygame's names for keys: "a", "left", "space", "[7]" on the keypad.

    A letter, a digit or a sign stands for its place on a US keyboard, whatever the layout.
    """

    pressed: list[str] = field(default_factory=list)  # since the last frame, in order
    held: set[str] = field(default_factory=set)
    typed: str = ""  # in the person's own layout
    pads: list[Keys] = field(default_factory=list)  # each gamepad's buttons: "a", "left", "start"

    def press(self, name: str) -> None:
        if name not in self.held:
            self.pressed.append(name)
            self.held.add(name)

    def with_pads(self, key_of: Mapping[str, str]) -> Keys:
        """These keys, and those that the buttons of any gamepad stand for."""
        pressed = [key_of[name] for pad in self.pads for name in pad.pressed if name in key_of]
        held = {key_of[name] for pad in self.pads for name in pad.held if name in key_of}
        return Keys(self.pressed + pressed, self.held | held, self.typed, self.pads)
