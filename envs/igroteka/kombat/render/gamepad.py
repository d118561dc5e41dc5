"""A gamepad's buttons, as the keyboard's commands."""

from igroteka.kit import Keys
from igroteka.kombat.render.keyboard import WEAPON_COMMANDS
from igroteka.kombat.rules.weapons import is_loaded
from igroteka.kombat.state import Player
from igroteka.kombat.tables import WEAPONS

_COMMANDS = {
    "up": "forward",
    "down": "back",
    "left": "left",
    "right": "right",
    "a": "fire",
    "right trigger": "fire",
    "b": "strafe",
    "left trigger": "strafe",
}
_WEAPON_STEPS = {"left shoulder": -1, "right shoulder": 1}


def wishes_of(pad: Keys, player: Player) -> list[str]:
    """A shoulder button goes round the weapons that are loaded."""
    wishes = [_COMMANDS[name] for name in (*pad.held, *pad.pressed) if name in _COMMANDS]
    for step in filter(None, map(_WEAPON_STEPS.get, pad.pressed)):
        ring = ((int(player.weapon) + step * far) % WEAPONS for far in range(1, WEAPONS + 1))
        wishes.append(WEAPON_COMMANDS[next(each for each in ring if is_loaded(player, each))])
    return wishes
