"""With SDL's virtual gamepad, whose events take the way of a real one's."""

import ctypes
import sys

import gymnasium as gym
import pygame
import pytest
from tests.viewer.player import script

from igroteka.bullet_hell.names import DIRECTIONS
from igroteka.tetris.state import Key
from igroteka.viewer.play import play

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="SDL is not reached through pygame")

A, B, X, START = 0, 1, 2, 6
ACROSS, DOWN = 0, 1


class Pad:
    """Its methods are steps of a script, or make them."""

    def __init__(self):
        self._sdl = ctypes.CDLL(pygame.base.__file__)
        self._sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
        self._index = None

    def plug(self):
        self._index = self._sdl.SDL_JoystickAttachVirtual(1, 6, 15, 0)  # 6 axes, 15 buttons
        self._device = ctypes.c_void_p(self._sdl.SDL_JoystickOpen(self._index))

    def unplug(self):
        if self._index is not None:
            self._sdl.SDL_JoystickDetachVirtual(self._index)
            self._sdl.SDL_JoystickClose(self._device)
            self._index = None

    def hold(self, button, down=1):
        return lambda: self._sdl.SDL_JoystickSetVirtualButton(self._device, button, down)

    def tap(self, button):
        return self.hold(button), self.hold(button, 0)

    def tilt(self, axis, value):
        return lambda: self._sdl.SDL_JoystickSetVirtualAxis(self._device, axis, value)


@pytest.fixture
def pad():
    pad = Pad()
    yield pad
    pad.unplug()


def played(task, **settings):
    actions, env = [], gym.make(f"igroteka/{task}-v0", render_mode="rgb_array")
    play(env, seed=0, on_step=lambda action, *_: actions.append(action), **settings)
    return actions


@pytest.mark.parametrize("name", ["tetris"])
def test_a_gamepad_begins_plays_and_pauses_tetris(name, monkeypatch, pad):
    paused = (*pad.tap(START), *pad.tap(A), *pad.tap(START))
    moves = (pad.tilt(ACROSS, -30_000), pad.tilt(ACROSS, 0), *pad.tap(A), *paused, *pad.tap(B))
    script(monkeypatch, pad.plug, *pad.tap(START), *moves)
    actions = played("Tetris", first_screen=True)
    assert [action for action in actions if action] == [Key.LEFT, Key.ROTATE, Key.DROP]


@pytest.mark.parametrize("name", ["bullet-hell"])
def test_a_trembling_stick_is_steady_and_an_unplugged_pad_lets_go(name, monkeypatch, pad):
    tilts = [pad.tilt(DOWN, -value) for value in (14_000, 17_000, 14_000, 10_000, 30_000)]
    script(monkeypatch, pad.plug, *tilts, pad.hold(A), pad.hold(X), pad.unplug)
    actions = played("BulletHell")[1:]
    directions = [DIRECTIONS[action[0]] for action in actions]
    assert directions == ["still", "up", "up", "still", "up", "up", "up", "still"]
    assert [action[1:].tolist() for action in actions[-3:]] == [[0, 1, 0], [1, 1, 0], [0, 0, 0]]
