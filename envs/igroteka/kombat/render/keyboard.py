"""Two people's keys on one keyboard, and rebinding them."""

from collections.abc import Iterable, Sequence

from igroteka.kit import LEFT, RIGHT, Keys, Screen
from igroteka.kombat.tables import BACK, FORWARD, TO_LEFT, TO_RIGHT, Control, Weapon
from igroteka.viewer.keys import ENTER_KEYS, MENU_KEY

WEAPON_COMMANDS = tuple(weapon.name.lower().replace("_", " ") for weapon in Weapon)
COMMANDS = ("forward", "back", "left", "right", "strafe", "fire", *WEAPON_COMMANDS)

Bindings = dict[str, str]  # a key's name to its command

_LEFT_KEYS = ("y", "v", "t", "u", "x", "z", *"1234567")
_RIGHT_KEYS = (
    *("up", "down", "left", "right", "right alt", "right ctrl"),
    *("backspace", "insert", "home", "page up", "delete", "end", "page down"),
)
_RIGHT_TWINS = {  # other keys with the same label, as on the keypad
    "up": ("[8]",),
    "down": ("[2]", "[5]"),
    "left": ("[4]",),
    "right": ("[6]",),
    "right alt": ("left alt", "alt gr"),
    "right ctrl": ("left ctrl",),
    "insert": ("[0]",),
    "home": ("[7]",),
    "page up": ("[9]",),
    "delete": ("[.]",),
    "end": ("[1]",),
    "page down": ("[3]",),
}

RESTORE_KEY = "f5"
REBIND_KEYS = {"f1": LEFT, "f2": RIGHT}
SPEED_KEYS = {"+": 1, "=": 1, "[+]": 1, "-": -1, "[-]": -1}
WINDOW_KEYS = {"escape", MENU_KEY, *Screen.pause_keys, *ENTER_KEYS}
WINDOW_KEYS |= {RESTORE_KEY, *REBIND_KEYS, *SPEED_KEYS}


def original_bindings() -> list[Bindings]:
    left, right = (dict(zip(keys, COMMANDS, strict=True)) for keys in (_LEFT_KEYS, _RIGHT_KEYS))
    return [left, right | {twin: right[key] for key in _RIGHT_TWINS for twin in _RIGHT_TWINS[key]}]


def key_for(bindings: Bindings, command: str) -> str:
    return next(key for key, bound in bindings.items() if bound == command)


def are_sound(seats: Sequence[Bindings]) -> bool:
    """Whether each of two players has a key for every command, and no key has two uses."""
    whole = len(seats) == 2 and all(set(own.values()) == set(COMMANDS) for own in seats)
    keys = [*WINDOW_KEYS, *(key for own in seats for key in own)]
    return whole and len(set(keys)) == len(keys)


def wishes_of(bindings: Bindings, keys: Keys) -> list[str]:
    """A key counts even if it is already up again."""
    return [bindings[key] for key in (*sorted(keys.held), *keys.pressed) if key in bindings]


def action_of(wishes: list[str]) -> list[int]:
    """Of several weapons, the last wins."""
    action = [0] * len(Control)
    action[Control.MOVE] = _one_of(wishes, forward=FORWARD, back=BACK)
    action[Control.TURN] = _one_of(wishes, left=TO_LEFT, right=TO_RIGHT)
    action[Control.STRAFE], action[Control.FIRE] = int("strafe" in wishes), int("fire" in wishes)
    for wish in wishes:
        if wish in WEAPON_COMMANDS:
            action[Control.WEAPON] = 1 + WEAPON_COMMANDS.index(wish)
    return action


def _one_of(wishes: list[str], **opposites: int) -> int:
    """Opposite keys cancel out."""
    chosen = [value for command, value in opposites.items() if command in wishes]
    return chosen[0] if len(chosen) == 1 else 0


class Rebinding:
    """Asks one player for a key for each command in turn."""

    def __init__(self, seat: int, others: Iterable[str]) -> None:
        self.seat = seat
        self.chosen: Bindings = {}
        self.refusal = ""
        self._others = set(others)

    @property
    def done(self) -> bool:
        return len(self.chosen) == len(COMMANDS)

    @property
    def command(self) -> str:
        return COMMANDS[len(self.chosen)]

    def offer(self, key: str) -> None:
        if not key:
            self.refusal = "that key has no name"
        elif key in WINDOW_KEYS:
            self.refusal = f"the window uses {key}"
        elif key in self._others:
            self.refusal = f"the other player uses {key}"
        elif key in self.chosen:
            self.refusal = f"{key} is already {self.chosen[key]}"
        else:
            self.chosen[key], self.refusal = self.command, ""
