"""Ctrl-C, and the other polite ways to end a process, which all do what it does."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

# A scheduler or a container, a terminal that closes, and Ctrl-Break on Windows.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
ENDINGS = tuple(getattr(signal, name) for name in _NAMES if hasattr(signal, name))


class _Requests:
    """Only a second Ctrl-C insists. The others often come twice: to a process, and to its group."""

    def __init__(self) -> None:
        self.came = threading.Event()
        self.deferred = False
        self._pressed = False

    def __call__(self, number: int, _: object) -> None:
        insists = self._pressed and number == signal.SIGINT
        acts = insists or not (self.deferred or self.came.is_set())
        self._pressed |= number == signal.SIGINT
        self.came.set()
        if acts:
            raise KeyboardInterrupt


@contextlib.contextmanager
def polite_endings() -> Iterator[_Requests]:
    """Inside, each raises `KeyboardInterrupt`, unless it is ignored, as under `nohup`."""
    held = [each for each in map(signal.getsignal, ENDINGS) if isinstance(each, _Requests)]
    if held or threading.current_thread() is not threading.main_thread():
        yield held[0] if held else _Requests()
        return
    with handled_endings(requests := _Requests()):
        yield requests


@contextlib.contextmanager
def handled_endings(handler: Callable[[int, Any], None]) -> Iterator[None]:
    usual = handle_endings(handler)
    try:
        yield
    finally:
        for number, before in usual.items():
            signal.signal(number, before)


def handle_endings(handler: Callable[[int, Any], None]) -> dict[int, Any]:
    """Returns the handlers that it replaced."""
    taken = [each for each in ENDINGS if signal.getsignal(each) not in (signal.SIG_IGN, None)]
    return {number: signal.signal(number, handler) for number in taken}


@contextlib.contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """An ending sets the event, and is raised when the block ends. A second Ctrl-C acts at once."""
    with polite_endings() as requests:
        requests.deferred = True
        try:
            yield requests.came
        finally:
            requests.deferred = False
        if requests.came.is_set():
            raise KeyboardInterrupt
