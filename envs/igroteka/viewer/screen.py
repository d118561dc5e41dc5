"""What a game gives to be seen and played."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.viewer.guide import Guide
from igroteka.viewer.keys import ARROWS
from igroteka.viewer.keys import Keys as Keys

if TYPE_CHECKING:
    from igroteka.viewer.menu import Menu
    from igroteka.viewer.scoreboard import Scoreboard

Frame = NDArray[np.uint8]  # height x width x RGB


class Screen:
    """Draws a task's games and reads a person's keys. It never writes to a game."""

    people: tuple[bool, ...] = (True, True)  # whether a person sits in each seat
    board: Scoreboard | None = None  # while a person plays
    takes_every_key = False  # true while even Esc and the pause key must reach the screen
    speed = 1.0  # how fast a person's game runs; `act` may change it
    film_fps: float | None = None  # for a game whose step takes many frames to show

    pause_keys = frozenset({"p", "pause"})  # Esc closes the window, unless it is one of them
    restart_keys: frozenset[str] = frozenset()  # these two work in a pause and after the end
    quit_keys: frozenset[str] = frozenset()  # and these on the first screen too
    # The key that `act` is given for each button of a gamepad.
    pad_keys: Mapping[str, str] = MappingProxyType({**ARROWS, "a": "space"})

    def __init__(self, options: Mapping[str, Any], world: Any) -> None:
        self.options, self.world = options, world

    def draw(self, game: Any) -> Frame:
        raise NotImplementedError

    def film(self, game: Any) -> Iterable[Frame]:
        """The frames that show the last step, ending with `draw`'s.

        To hold a picture, give the same array again. A new picture needs a new array.
        """
        return [self.draw(game)]

    def text(self, game: Any) -> str:
        """The `ansi` view, for the tasks that have one."""
        raise NotImplementedError

    def act(self, game: Any, keys: Keys) -> Any | None:
        """The action for this frame's keys, or `None` to wait for more.

        In a game for two it is both seats' actions, of which `people` tells the ones that count.
        """
        raise NotImplementedError

    def guide(self) -> Guide:
        """The goal, the keys and the choices of the first screen, and the score."""
        return Guide()

    def remember(self, board: Scoreboard) -> None:
        """Told of what is kept, before each game of a person's and before the first screen."""
        self.board = board

    def follow(self, game: Any) -> None:
        """Told of a person's game after its reset and after each step."""

    def rest(self, keys: Keys) -> None:
        """Told of the keys in place of `act`, during a pause and after the end."""

    def first(self, menu: Menu, board: Scoreboard) -> Frame | None:
        """The first screen, or `None` for the usual one. `board` is that of the menu's choices."""
        return None

    def paused(self, frame: Frame) -> Frame | None:
        """What a person sees of a frame during a pause, or `None` for the usual card."""
        return None

    def ended(self, frame: Frame) -> Frame | None:
        """The same for a game's last frame."""
        return None

    def asking_name(self, game: Any, name: str) -> Frame | None:
        """The prompt for a name to go with a high score, or `None` if scores have no names."""
        return None
