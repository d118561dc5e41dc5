"""A person's keys. A choice has the same key whatever else is open."""

from igroteka.monster_land.names import PUT_DOWN, TAKE, Action
from igroteka.monster_land.rules.choices import is_open, open_actions
from igroteka.monster_land.state import Game

SHIFTED = "^"  # before the name of a key that is pressed with Shift

_STEP_KEYS = (
    ("w", "up", "[8]"),
    ("e", "page up", "[9]"),
    ("d", "right", "[6]"),
    ("c", "page down", "[3]"),
    ("x", "down", "[2]"),
    ("z", "end", "[1]"),
    ("a", "left", "[4]"),
    ("q", "home", "[7]"),
    ("s", "space", "[5]"),
)
_STEP_OF = {key: action for action, keys in enumerate(_STEP_KEYS) for key in keys}

# No choice shares a key with one that it leads to, so a key that is pressed twice acts once.
_CHOICE_KEYS = {
    Action.ENTER_BY_LAND: "1",
    Action.ENTER_BY_RIVER: "2",
    Action.PICK_UP: "1",
    Action.DRINK: "2",
    Action.READ_MAP: "3",
    Action.BUILD_BASE: "4",
    Action.FERRY: "5",
    Action.REMOVE_BASE: "0",
    Action.FIGHT: "6",
    Action.EVADE: "7",
    Action.PAY: "8",
    Action.REFUSE: "9",
    Action.RANSOM: "8",
    Action.KILL: "9",
    Action.FELL_FOR_STRENGTH: "6",
    Action.FELL_FOR_BOAT: "7",
    Action.LEAVE: "8",
    Action.THROW: "v",  # these two can follow almost any choice, so they have no digit
    Action.STOP: "b",
}
_ITEM_LETTERS = "rtyuiofghjk"  # by `Item`
KEY_OF: dict[int, str] = {
    **{int(action): key for action, key in _CHOICE_KEYS.items()},
    **{TAKE + item: letter for item, letter in enumerate(_ITEM_LETTERS)},
    **{PUT_DOWN + item: SHIFTED + letter for item, letter in enumerate(_ITEM_LETTERS)},
}


def menu(game: Game) -> dict[str, int]:
    """The key of each open action but steps and waiting."""
    actions = open_actions(game)
    return {key: action for action, key in KEY_OF.items() if is_open(actions, action)}


def action_of(game: Game, key: str, shifted: bool) -> int | None:
    """Shift matters only to an item's letter."""
    key = SHIFTED + key if shifted and key in set(_ITEM_LETTERS) else key
    action = (_STEP_OF | menu(game)).get(key)
    return action if action is not None and is_open(open_actions(game), action) else None
