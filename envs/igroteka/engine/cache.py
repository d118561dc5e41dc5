"""Compiling a kernel on first use, and keeping it on disk.

numba's cache watches only the file that defines a kernel, and all closures of one function share
an index. So a kernel is renamed after its game, the functions that it closes over, and a hash of
the game's and the engine's sources: that gives hits across processes and a miss after any edit.
"""

import contextlib
import functools
import gc
import hashlib
import inspect
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numba
from numba.core import config, event

from igroteka.engine.jit import FLAGS


class Kernel:
    def __init__(self, loop: Callable[..., int], rule: Callable[..., Any]) -> None:
        """`rule` is any function of the game that `loop` plays."""
        self._loop = loop
        closed_over = [cell.cell_contents for cell in loop.__closure__ or ()]
        self._game = _game_folder(Path(inspect.getfile(rule)))
        self._version = _digest(_sources(self._game), _sources(Path(__file__).parent))
        variant = _digest(*map(_describe, closed_over), str(config.BOUNDSCHECK))
        loop.__qualname__ = f"{self._game.name}__{loop.__name__}_{variant}_{self._version}"
        self._dispatcher: Any = None

    def bind(self, arguments: Sequence[Any]) -> Callable[..., int]:
        """The machine code for arguments like these.

        Calling it skips numba's dispatch, which costs more than a small batch does, and with it
        every check of types: later arguments must have the same types and layouts.
        """
        if config.DISABLE_JIT:
            return self._loop
        if self._dispatcher is None:
            self._dispatcher = self._make_dispatcher()
        signature = tuple(map(numba.typeof, arguments))
        if signature not in self._dispatcher.overloads:
            with event.install_listener("numba:compile", _Notice(self._game.name)):
                self._compile(signature)
        entry: Callable[..., int] = self._dispatcher.overloads[signature].entry_point
        return entry

    def _make_dispatcher(self) -> Any:
        dispatcher = numba.njit(nogil=True, **FLAGS)(self._loop)
        with contextlib.suppress(RuntimeError):  # no cache folder is writable: run uncached
            dispatcher.enable_caching()
        return dispatcher

    def _compile(self, signature: tuple[Any, ...]) -> None:
        collecting = gc.isenabled()
        gc.disable()  # the compiler makes millions of objects, and few of them are garbage
        try:
            self._dispatcher.compile(signature)
        except OSError:  # a full disk fails only the saving
            if signature not in self._dispatcher.overloads:
                raise
        finally:
            if collecting:
                gc.enable()
        stats = self._dispatcher.stats
        if stats.cache_path and stats.cache_misses:
            for file in Path(stats.cache_path).glob(f"*.{self._game.name}__*.nb[ic]"):
                if self._version not in file.name:
                    with contextlib.suppress(OSError):
                        file.unlink()


class _Notice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, to a person at a terminal."""

    def __init__(self, game: str) -> None:
        self._message = f"igroteka: compiling a {game} kernel; it is kept for later runs\n"

    def on_start(self, _: Any) -> None:
        if self._message and sys.stderr is not None and sys.stderr.isatty():
            sys.stderr.write(self._message)
        self._message = ""

    def on_end(self, _: Any) -> None:
        pass


def _game_folder(file: Path) -> Path:
    """The nearest folder above a rule's file that declares tasks."""
    return next((folder for folder in file.parents if (folder / "tasks.py").exists()), file.parent)


@functools.cache
def _sources(folder: Path) -> str:
    """All code that a kernel may call: everything but `render`."""
    files = sorted(folder.rglob("*.py"))
    kept = [file for file in files if not file.relative_to(folder).parts[0].startswith("render")]
    return _digest(*(file.read_text(encoding="utf-8") for file in kept))


def _describe(value: Any) -> str:
    return f"{value.__module__}.{value.__qualname__}" if callable(value) else repr(value)


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]
