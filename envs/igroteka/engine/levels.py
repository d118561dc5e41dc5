"""Choosing an episode's level: a numbered generated one, a built-in one, or a user's file."""

import dataclasses
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.chance import random_below
from igroteka.engine.compiler import compiled
from igroteka.engine.options import Integer, Need, Option
from igroteka.support.mistakes import BadType, BadValue, suggestion
from igroteka.support.values import as_known

ALL_LEVELS = 2**31 - 1
FROM_MENU = -1  # a `Library` setting: any of the levels that the env was made with
GENERATED = "random"

NUMBERING = {
    "num_levels": Integer(
        None, "size of the set of generated levels", 0, ALL_LEVELS, True, per_episode=True
    ),
    "start_level": Integer(0, "number of the set's first level", 0, ALL_LEVELS, per_episode=True),
}


def numbering(*needs: Need) -> dict[str, Option]:
    """For a game that has other levels than generated ones."""
    return {name: dataclasses.replace(kind, needs=needs) for name, kind in NUMBERING.items()}


@compiled
def draw_level_number(game: Any) -> int:
    """For a game whose settings have the `NUMBERING` options."""
    count = game.settings.num_levels if game.settings.num_levels else ALL_LEVELS
    return int(game.settings.start_level + random_below(game, count))


@compiled
def choose_from_library(game: Any, setting: int, menu: NDArray[np.int64]) -> tuple[int, int]:
    """A level's position among the loaded ones, and in the menu; -1 if it is not on the menu."""
    if setting == FROM_MENU:
        place = random_below(game, len(menu))
        return int(menu[place]), place
    for place in range(len(menu)):
        if menu[place] == setting:
            return setting, place
    return setting, -1


@dataclass(frozen=True)
class Library(Option):
    """Built-in names, paths, or a list of them. Compiled code gets a position in `loaded`.

    Every built-in is always loaded, so that `set_options` can choose any of them.
    """

    names: tuple[str, ...]
    menu: tuple[str, ...] | None = None  # what the env was made with, once there is one

    @property
    def allowed(self) -> str:
        if self.menu is not None:
            return f"one of the loaded {', '.join(self.loaded)}"
        return f"one of {', '.join(self.names)}, a file's path, or a list of those"

    @property
    def loaded(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.names, *(self.menu or ()))))

    def positions(self) -> NDArray[np.int64]:
        """The menu, as compiled code draws from it."""
        return np.array([self.loaded.index(name) for name in self.menu or ()], np.int64)

    def given(self, value: Any) -> "Library":
        return dataclasses.replace(self, menu=(value,) if isinstance(value, str) else tuple(value))

    def check(self, name: str, value: Any) -> str | list[str]:
        if not isinstance(value, list | tuple):
            return self._check_one(name, value)
        entries = [self._check_one(name, entry) for entry in value]
        if not entries or (self.menu is not None and tuple(entries) != self.menu):
            raise BadValue(self.complaint(name, value))
        return entries

    def encode(self, value: Any) -> int:
        return self.loaded.index(value) if isinstance(value, str) else FROM_MENU

    def _check_one(self, name: str, value: Any) -> str:
        if not isinstance(value, str | os.PathLike):
            raise BadType(self.complaint(name, value))
        entry = str(os.fspath(value))
        looks_like_path = os.path.exists(entry) or any(mark in entry for mark in "./\\")
        entry = entry if looks_like_path else as_known(entry, self.names)
        if entry not in self.loaded and (self.menu is not None or not looks_like_path):
            raise BadValue(self.complaint(name, value) + suggestion(entry, self.loaded))
        return entry
