"""A pygame window that shows frames at a steady rate and collects keys."""

import os
import sys
import time
import weakref
from typing import Any

import numpy as np

from igroteka.support.extras import MissingExtra, lent_environment, require
from igroteka.support.mistakes import Mistake
from igroteka.viewer.gamepads import Gamepads
from igroteka.viewer.keys import NAME_AT, RUB_OUT, Keys
from igroteka.viewer.screen import Frame

_TITLE_BAR = 32  # pixels; a window's position is that of its picture

_open_windows: "weakref.WeakSet[Window]" = weakref.WeakSet()  # pygame has one queue for them all


class NoDisplay(Mistake, RuntimeError):
    """There is no screen to open a window on."""


class Window:
    def __init__(self, title: str, fps: float, scale: int = 1, for_play: bool = False) -> None:
        """A window `for_play` hears gamepads, and leaves Esc to its caller."""
        self.fps, self.scale = fps, scale
        self.closed = False
        self._pygame = _start_pygame()
        self._escape_closes = not for_play
        self._gamepads = Gamepads(self._pygame) if for_play else None
        self._title = title
        self._handle: Any = None
        self._size = self._given = (0, 0)  # the last that was asked for, and what fitted of it
        self._keys = Keys()
        self._due = 0.0

    def show(self, frame: Frame) -> None:
        """Draw a frame, wait until the next is due, and take in what the person did meanwhile."""
        if self.closed:
            return
        pygame = self._pygame
        height, width = frame.shape[:2]
        self._fit((width * self.scale, height * self.scale))
        picture = pygame.image.frombuffer(np.ascontiguousarray(frame), (width, height), "RGB")
        surface = self._handle.get_surface()
        place = picture.get_rect().fit(surface.get_rect())
        if place.size != surface.get_size():
            surface.fill("black")
        if place.size == picture.get_size():
            surface.blit(picture, place)
        else:  # converting before scaling leaves fewer pixels to convert
            pygame.transform.scale(picture.convert(surface), place.size, surface.subsurface(place))
        self._handle.flip()
        self._wait()
        for event in pygame.event.get():
            for window in list(_open_windows):
                if event.type == pygame.QUIT or getattr(event, "window", None) is window._handle:
                    window._take(event)
                elif window._gamepads is not None:
                    window._gamepads.take(event)

    def read_keys(self) -> Keys:
        """The keys pressed since the last call, and those held now."""
        keys, self._keys = self._keys, Keys(held=set(self._keys.held))
        keys.pads = self._gamepads.read() if self._gamepads else []
        return keys

    def close(self) -> None:
        self.closed = True
        _open_windows.discard(self)
        if self._handle is not None:
            self._handle.destroy()
            self._handle = None

    def _fit(self, size: tuple[int, int]) -> None:
        """Open at this size or change to it, unless the person has given the window another."""
        if self._handle is None:
            self._handle = self._pygame.Window(self._title, size, resizable=True)
            self._given = size
            _open_windows.add(self)
        elif size != self._size and self._given == tuple(self._handle.size):
            self._resize(size)
        self._size = size

    def _resize(self, size: tuple[int, int]) -> None:
        """About the window's centre, and within the first display if it is on that one.

        pygame does not tell where the other displays lie.
        """
        pygame, handle = self._pygame, self._handle
        place = pygame.Rect((0, 0), size)
        place.center = pygame.Rect(handle.position, handle.size).center
        (width, height), *others = pygame.display.get_desktop_sizes()
        room = pygame.Rect(0, _TITLE_BAR, width, height - _TITLE_BAR)
        if not others or room.collidepoint(place.center):
            fits = place.width <= room.width and place.height <= room.height
            place = place.clamp(room) if fits else place.fit(room)
        handle.size = self._given = place.size
        handle.position = place.topleft

    def _wait(self) -> None:
        """Keep to a schedule, so that short delays do not add up; start anew after a long one."""
        now = time.perf_counter()
        self._due = max(self._due + 1 / self.fps, now)
        time.sleep(self._due - now)

    def _take(self, event: Any) -> None:
        pygame = self._pygame
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.close()
        elif event.type == pygame.KEYUP:
            self._keys.held.discard(self._key_name(event))
        elif event.type == pygame.TEXTINPUT:
            self._keys.typed += event.text
        elif event.type == pygame.KEYDOWN:
            name = self._key_name(event)
            if name == "escape" and self._escape_closes:
                self.close()
            self._keys.press(name)
            self._keys.typed += RUB_OUT * (name == "backspace")

    def _key_name(self, event: Any) -> str:
        return NAME_AT.get(getattr(event, "scancode", 0)) or str(self._pygame.key.name(event.key))


def _start_pygame() -> Any:
    pygame = require("pygame", "render")
    if not getattr(pygame, "IS_CE", False):
        raise MissingExtra(
            "plain pygame is installed over pygame-ce, which windows need: "
            "pip uninstall pygame pygame-ce, then pip install pygame-ce"
        )
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")))
    if sys.platform == "linux" and not named:
        raise NoDisplay("cannot open a window: there is no display")
    try:
        # Otherwise SDL turns Ctrl-C and SIGTERM into events, and the process outlives them.
        with lent_environment(SDL_NO_SIGNAL_HANDLERS="1"):
            pygame.display.init()
    except pygame.error as error:
        raise NoDisplay(f"cannot open a window: {error}") from None
    unseen = pygame.display.get_driver() in ("offscreen", "dummy")
    if unseen and not os.environ.get("SDL_VIDEODRIVER"):
        pygame.display.quit()
        raise NoDisplay("cannot open a window: there is no display")
    return pygame
