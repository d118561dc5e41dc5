import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pygame
import pytest

from igroteka.bullet_hell.names import DIRECTIONS
from igroteka.viewer import play, text
from igroteka.viewer.window import Window


class ScriptedWindow(Window):
    """Posts a key's events to pygame's queue on each frame after the first."""

    script = ()

    def show(self, frame):
        self.fps = 1e6
        if self._handle is not None and (name := next(self.script)):
            for kind in (pygame.KEYDOWN, pygame.KEYUP):
                key = pygame.key.key_code(name)
                pygame.event.post(pygame.event.Event(kind, key=key, window=self._handle))
        super().show(frame)


def test_a_person_plays_pauses_loses_starts_again_and_quits(monkeypatch):
    keys = ["left", "p", "space", None, "p", "space", "space"]
    keys += ["return", "return", "up", "escape"]  # the first Enter takes the name
    monkeypatch.setattr(ScriptedWindow, "script", iter(keys))
    monkeypatch.setattr(play, "Window", ScriptedWindow)
    log = []
    play.play(
        gym.make("igroteka/Tetris-v0", render_mode="rgb_array", step_limit=3),
        seed=7,
        on_reset=lambda seed, _: log.append("first" if seed == 7 else "next"),
        on_step=lambda action, *_: log.append(action),
    )
    assert log == ["first", 0, 1, 4, "next", 3]


def test_escape_opens_the_bullet_hells_menu(monkeypatch):
    keys = ["up", "q", "escape", "down", "escape", "r", "escape", "r", "left", "escape", "q"]
    monkeypatch.setattr(ScriptedWindow, "script", iter(keys))
    monkeypatch.setattr(play, "Window", ScriptedWindow)
    log = []
    play.play(
        gym.make("igroteka/BulletHellDodge-v0", render_mode="rgb_array"),
        seed=7,
        on_reset=lambda *_: log.append("reset"),
        on_step=lambda action, *_: log.append(DIRECTIONS[action[0]]),
    )
    assert log == ["reset", "still", "up", "still", "still", "reset", "left"]


@pytest.mark.parametrize(
    ("position", "size", "expected"),
    [
        ((300, 300), (400, 200), (200, 250, 400, 200)),
        ((600, 40), (400, 200), (400, 32, 400, 200)),
        ((300, 300), (1600, 400), (0, 216, 800, 200)),
    ],
)
def test_a_resized_window_stays_on_the_display(position, size, expected, monkeypatch):
    monkeypatch.setattr(pygame.display, "get_desktop_sizes", lambda: [(800, 600)])
    window, small = Window("", 1e6), np.zeros((100, 200, 3), np.uint8)
    window.show(small)
    window._handle.position = position
    window.show(np.zeros((*size[::-1], 3), np.uint8))
    assert (*window._handle.position, *window._handle.size) == expected
    window.show(small)
    assert window._handle.size == (200, 100)
    window.close()


def test_no_display_is_a_clear_error():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    variables = {name: value for name, value in os.environ.items() if name not in hidden}
    program = "from igroteka.viewer.window import Window; Window('', 1)"
    run = subprocess.run([sys.executable, "-c", program], env=variables, capture_output=True)
    assert b"NoDisplay: cannot open a window" in run.stderr or sys.platform != "linux"


def test_plain_pygame_is_a_clear_error(monkeypatch):
    monkeypatch.delattr(pygame, "IS_CE")
    with pytest.raises(ImportError, match="pip uninstall pygame pygame-ce, then"):
        Window("", 1)


def test_text_is_cut_off_at_the_edges():
    whole, cut = np.zeros((20, 40, 3), np.uint8), np.zeros((5, 9, 3), np.uint8)
    text.write(whole, "Hi ж", 0, 0, (9, 9, 9))
    text.write(cut, "Hi ж", -2, -1, (9, 9, 9))
    assert np.array_equal(cut, whole[1:6, 2:11])
    assert np.array_equal(text.ink(["λ"]), text.ink(["?"]))


def test_every_russian_letter_has_a_shape_of_its_own_and_accents_are_dropped():
    letters = "?ё" + "".join(map(chr, range(0x430, 0x450)))
    assert len({text.ink([letter]).tobytes() for letter in letters}) == 34
    assert np.array_equal(text.ink(["é"]), text.ink(["E"]))
