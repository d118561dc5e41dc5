"""The two first-person views, side by side."""

from collections.abc import Callable

import numpy as np

from igroteka.engine.threads import thread_worlds
from igroteka.kit import Frame
from igroteka.kombat.pixels.view import window_kernel
from igroteka.kombat.render.layout import HALF_LEFTS, HALF_WIDTH, VIEW_HEIGHT, WHITE
from igroteka.kombat.state import Game, World

_SIGHT_GAP, _SIGHT_END = 3, 7  # pixels from the middle


class Halves:
    height = VIEW_HEIGHT

    def __init__(self, world: World) -> None:
        self._world = thread_worlds(world, 1)[0]
        self._view = np.empty((VIEW_HEIGHT, HALF_WIDTH, 3), np.uint8)
        self._paint: Callable[..., int] | None = None

    def draw(self, game: Game, frame: Frame) -> None:
        for seat, left in enumerate(HALF_LEFTS):
            arguments = (game, self._world, seat, self._view)
            self._paint = self._paint or window_kernel().bind(arguments)
            self._paint(*arguments)
            if not game.players[seat].dead_for:
                _draw_sights(self._view)
            frame[:, left : left + HALF_WIDTH] = self._view


def _draw_sights(view: Frame) -> None:
    x, y = HALF_WIDTH // 2, VIEW_HEIGHT // 2
    for near, far in ((-_SIGHT_END, -_SIGHT_GAP), (_SIGHT_GAP, _SIGHT_END)):
        view[y - 1 : y + 1, x + near : x + far] = view[y + near : y + far, x - 1 : x + 1] = WHITE
