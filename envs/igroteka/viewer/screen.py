"""What a game gives to be seen and played."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Frame = NDArray[np.uint8]  # height x width x RGB


@dataclass
class Keys:
    """The keyboard, by pygame's names for keys: "a", "left", "space", "[7]" on the keypad."""

    pressed: list[str] = field(default_factory=list)  # since the last frame, in order
    held: set[str] = field(default_factory=set)


class Screen:
    """Draws a task's games and reads a person's keys. It never writes to a game."""

    people: tuple[bool, ...] = (True, True)  # whether a person sits in each seat
    takes_every_key = False  # true while even the pause key must reach `act`
    speed = 1.0  # how fast a person's game runs; `act` may change it
    film_fps: float | None = None  # for a game whose step takes many frames to show

    pause_keys = frozenset({"p", "pause"})  # Esc closes the window, unless it is one of them
    restart_keys: frozenset[str] = frozenset()  # these two work in a pause and after the end
    quit_keys: frozenset[str] = frozenset()

    def __init__(self, options: Mapping[str, Any], world: Any) -> None:
        self.options, self.world = options, world

    def draw(self, game: Any) -> Frame:
        raise NotImplementedError

    def film(self, game: Any) -> Iterable[Frame]:
        """The frames that show the last step, ending with `draw`'s."""
        return [self.draw(game)]

    def text(self, game: Any) -> str:
        """The `ansi` view, for the tasks that have one."""
        raise NotImplementedError

    def act(self, game: Any, keys: Keys) -> Any | None:
        """The action for this frame's keys, or `None` to wait for more.

        In a game for two it is both seats' actions, of which `people` tells the ones that count.
        """
        raise NotImplementedError

    def follow(self, game: Any) -> None:
        """Told of a person's game after its reset and after each step."""

    def paused(self, frame: Frame) -> Frame | None:
        """What a person sees of a frame during a pause, or `None` for the usual banner."""
        return None

    def ended(self, frame: Frame) -> Frame | None:
        """The same for a game's last frame."""
        return None
