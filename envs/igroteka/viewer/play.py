"""A person at the keyboard."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from igroteka.viewer.screen import Frame, Screen
from igroteka.viewer.text import with_banner
from igroteka.viewer.window import Window

PAUSE_KEYS = Screen.pause_keys
AGAIN_KEYS = {"return", "enter"}
MIN_FPS = 15  # turn-based games still answer a key at once

Policy = Callable[..., Any]


def play(
    env: Any,
    seed: int | None = None,
    scale: int = 1,
    on_reset: Callable[[int, Any], None] | None = None,
    on_step: Callable[..., None] | None = None,
    policies: Sequence[Policy | None] = (),
) -> dict[str, Any]:
    """Play until the window is closed; return the last episode's stats, the left seat's of two.

    `env` is a single env, or one match of `two_player_vec` with autoreset disabled; then each of
    `policies` plays a seat, and `None` leaves it to a person. `on_reset(seed, observation)` is told
    of each episode, and `on_step(action, *results)` of each step.
    """
    batch, display = env.unwrapped.batch, env.unwrapped.display
    screen = display.screen
    if policies:
        screen.people = tuple(policy is None for policy in policies)
    fps = display.fps if batch.task.real_time else max(display.fps, MIN_FPS)
    window = Window(batch.task.id, fps, scale)
    window.escape_closes = "escape" not in screen.pause_keys

    warmed: list[Any] = []

    def play_episode(seed: int | None) -> None:
        observation, _ = env.reset(seed=seed)
        if on_reset is not None:
            on_reset(int(batch.seeds()[0]), observation)
        game = batch.games[0]
        screen.follow(game)
        if not warmed:  # compiling later would freeze the window
            warmed.extend(
                policy(observation, batch.masks(), np.ones(2, bool))
                for policy in policies
                if policy
            )
        paused = ended = False
        while not window.closed:
            frame = screen.draw(game)
            window.fps = fps * screen.speed
            window.show(_halted(screen, frame, ended) if paused or ended else frame)
            keys = window.read_keys()
            pressed = set(keys.pressed)
            halted = paused or ended
            if window.closed or (halted and pressed & screen.quit_keys):
                window.close()
            elif (halted and pressed & screen.restart_keys) or (ended and pressed & AGAIN_KEYS):
                return
            elif ended:
                if "escape" in pressed:
                    window.close()
            elif pressed & screen.pause_keys and not screen.takes_every_key:
                paused = not paused
            elif not paused and (action := screen.act(game, keys)) is not None:
                for seat, policy in enumerate(policies):
                    if policy is not None:
                        starts = np.full(2, game.steps == 0)
                        action[seat] = policy(observation, batch.masks(), starts)[seat]
                results = env.step(action)
                observation, ended = results[0], batch.finished()[0]
                screen.follow(game)
                if on_step is not None:
                    on_step(action, *results)
                if screen.film_fps:
                    _show_film(window, screen, game)

    try:
        while not window.closed:
            play_episode(seed)
            seed = None
    finally:
        window.close()
    stats = batch.stats()[0]
    return {name: stats[name].item() for name in stats.dtype.names}


def _show_film(window: Window, screen: Screen, game: Any) -> None:
    """Any key skips it."""
    for frame in screen.film(game):
        window.show(frame)
        if window.closed or window.read_keys().pressed:
            return


def _halted(screen: Screen, frame: Frame, ended: bool) -> Frame:
    own = screen.ended(frame) if ended else screen.paused(frame)
    if own is not None:
        return own
    return with_banner(frame, "ENTER: PLAY AGAIN" if ended else "PAUSED - P: GO ON")
