"""A person at the keyboard."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym

from igroteka.viewer.text import with_banner
from igroteka.viewer.window import Window

PAUSE_KEYS = {"p", "pause"}
AGAIN_KEYS = {"return", "enter"}
MIN_FPS = 20  # turn-based games still answer a key at once


def play(
    env: gym.Env[Any, Any],
    seed: int | None = None,
    scale: int = 1,
    on_reset: Callable[[int, Any], None] | None = None,
    on_step: Callable[..., None] | None = None,
) -> dict[str, Any]:
    """Play until the window is closed; return the stats of the last episode.

    `on_reset(seed, observation)` is told of each episode, and `on_step(action, *results)` of
    each step.
    """
    native: Any = env.unwrapped
    screen = native.display.screen
    window = Window(native.task.id, max(native.display.fps, MIN_FPS), scale)

    def play_episode(seed: int | None) -> None:
        observation, _ = env.reset(seed=seed)
        if on_reset is not None:
            on_reset(native.episode_seeds(), observation)
        game = native.batch.games[0]
        paused = ended = False
        while not window.closed:
            frame = screen.draw(game)
            if paused or ended:
                frame = with_banner(frame, "PAUSED - P: GO ON" if paused else "ENTER: PLAY AGAIN")
            window.show(frame)
            keys = window.read_keys()
            if ended or window.closed:
                if AGAIN_KEYS.intersection(keys.pressed):
                    return
            elif PAUSE_KEYS.intersection(keys.pressed):
                paused = not paused
            elif not paused and (action := screen.act(game, keys)) is not None:
                results = env.step(action)
                ended = results[2] or results[3]
                if on_step is not None:
                    on_step(action, *results)

    try:
        while not window.closed:
            play_episode(seed)
            seed = None
    finally:
        window.close()
    stats: dict[str, Any] = native.episode_stats()
    return stats
