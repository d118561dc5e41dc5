"""An environment's render modes. Nothing is loaded or opened until it is first drawn."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from igroteka.viewer.plain import PlainScreen
from igroteka.viewer.screen import Frame, Screen
from igroteka.viewer.window import Window

if TYPE_CHECKING:
    from igroteka.engine.batch import Batch

MOST_GAMES_IN_WINDOW = 4


class Display:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._mode = batch.options["render_mode"]
        self._window: Window | None = None
        self._real_fps = fps = batch.task.fps / batch.frame_skip
        self.metadata: dict[str, Any] = {  # the env's, in which users set the window's pace
            "render_modes": list(batch.task.render_modes),
            "render_fps": int(fps) if fps.is_integer() else fps,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy opens a window of its own."""
        return Display, (self._batch,), {"metadata": self.metadata}

    @property
    def fps(self) -> float:
        return float(self.metadata["render_fps"])

    @cached_property
    def screen(self) -> Screen:
        batch, screen = self._batch, self._batch.task.screen
        if isinstance(screen, type) and issubclass(screen, Screen):
            return screen(batch.game_options, batch.world)
        return PlainScreen(batch.task)

    @property
    def film_fps(self) -> float:
        return max(self.screen.film_fps or 0, self._real_fps) * (self.fps / self._real_fps)

    def render(self) -> tuple[Any, ...]:
        """A frame, a text or `None` for each game."""
        games = self._batch.games
        if self._mode is None:
            gym.logger.warn("render() draws nothing: the environment was made with no render_mode")
            return (None,) * len(games)
        self._batch.require_started()
        if self._mode == "human":
            self.refresh()
            return (None,) * len(games)
        return tuple(map(self.screen.text if self._mode == "ansi" else self.screen.draw, games))

    def refresh(self) -> None:
        """In `human` mode, show the first games in the window, unless the person has closed it."""
        if self._mode != "human":
            return
        if self._window is None:
            self._window = Window(self._batch.task.id, self.fps)
        if self._window.closed:
            return
        games = self._batch.games[:MOST_GAMES_IN_WINDOW]
        if len(games) > 1:
            self._window.fps = self.fps
            self._window.show(_tile([self.screen.draw(game) for game in games]))
            return
        self._window.fps = self.film_fps
        for frame in self.screen.film(games[0]):
            self._window.show(frame)

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None


def _tile(frames: list[Frame]) -> Frame:
    columns = math.ceil(math.sqrt(len(frames)))
    frames = frames + [np.zeros_like(frames[0])] * (-len(frames) % columns)
    return np.vstack([np.hstack(frames[i : i + columns]) for i in range(0, len(frames), columns)])
