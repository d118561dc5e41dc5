"""Gamepads, by SDL's standard layout. The left stick counts as the cross, a trigger as a button."""

import importlib
from contextlib import suppress
from typing import Any

from igroteka.viewer.keys import Keys

# By SDL's numbers.
_BUTTONS = (
    *("a", "b", "x", "y", "back", "guide", "start", "left stick", "right stick"),
    *("left shoulder", "right shoulder", "up", "down", "left", "right"),
)
_AXES = {
    0: {-1: "left", 1: "right"},
    1: {-1: "up", 1: "down"},
    4: {1: "left trigger"},
    5: {1: "right trigger"},
}
_PRESSES_AT, _LETS_GO_AT = 16_000, 12_000  # of 32,767; apart, so that a trembling stick is steady


class _Pad:
    def __init__(self, device: Any) -> None:
        self._device = device  # SDL reports only a pad that is kept open
        self._down: dict[object, str] = {}  # by the button or the half of an axis
        self.keys = Keys()

    def set_button(self, button: int, down: bool) -> None:
        if button < len(_BUTTONS):
            self._set(button, _BUTTONS[button], down)

    def set_axis(self, axis: int, value: int) -> None:
        for sign, name in _AXES.get(axis, {}).items():
            needed = _LETS_GO_AT if (axis, sign) in self._down else _PRESSES_AT
            self._set((axis, sign), name, sign * value >= needed)

    def _set(self, source: object, name: str, down: bool) -> None:
        if down:
            self._down[source] = name
            self.keys.press(name)
        else:
            self._down.pop(source, None)
            self.keys.held = set(self._down.values())


class Gamepads:
    """All that are plugged in, now or later, in the order of their coming."""

    def __init__(self, pygame: Any) -> None:
        self._pygame = pygame
        self._controller = importlib.import_module("pygame._sdl2.controller")
        self._pads: dict[int, _Pad] = {}
        with suppress(pygame.error):  # a machine with no such devices still has its keyboard
            self._controller.init()
            for index in range(self._controller.get_count()):
                self._open(index)

    def take(self, event: Any) -> None:
        pygame = self._pygame
        if event.type == pygame.CONTROLLERDEVICEADDED:
            self._open(event.device_index)
        elif (pad := self._pads.get(getattr(event, "instance_id", -1))) is None:
            return
        elif event.type == pygame.CONTROLLERDEVICEREMOVED:
            del self._pads[event.instance_id]
        elif event.type == pygame.CONTROLLERAXISMOTION:
            pad.set_axis(event.axis, event.value)
        elif event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
            pad.set_button(event.button, event.type == pygame.CONTROLLERBUTTONDOWN)

    def read(self) -> list[Keys]:
        """Each pad's buttons: those pressed since the last call, and those held now."""
        read = [pad.keys for pad in self._pads.values()]
        for pad in self._pads.values():
            pad.keys = Keys(held=set(pad.keys.held))
        return read

    def _open(self, index: int) -> None:
        with suppress(self._pygame.error):  # it is unknown to SDL, or already gone
            device = self._controller.Controller(index)
            self._pads.setdefault(device.as_joystick().get_instance_id(), _Pad(device))
