"""Asking for the name that goes with a high score."""

from typing import Any

from igroteka.viewer.keys import ENTER_KEYS, RUB_OUT
from igroteka.viewer.memory import NAME_LENGTH
from igroteka.viewer.screen import Screen
from igroteka.viewer.window import Window

DEAF_FRAMES = 10  # at first, when the game's own keys are still being pressed


def ask(window: Window, screen: Screen, game: Any, offered: str) -> str:
    """The offered name, unless the screen has a prompt and the person types another."""
    name, frames, begun = offered, 0, False
    while not window.closed and (frame := screen.asking_name(game, name)) is not None:
        window.show(frame)
        keys, frames = window.read_keys().with_pads({"start": "return"}), frames + 1
        for character in keys.typed if frames > DEAF_FRAMES else "":
            if character == RUB_OUT:
                name, begun = name[:-1], True
            elif character.isprintable() and (begun or character != " "):
                name, begun = ((name if begun else "") + character)[:NAME_LENGTH], True
        if "escape" in keys.pressed:
            window.close()
        if ENTER_KEYS.intersection(keys.pressed):
            break
    return name.strip()
