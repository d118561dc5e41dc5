"""Turning a loop into machine code: from memory, from the disk, or by compiling it."""

import gc
import sys
import uuid
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import config
from numba.core.compiler_lock import global_compiler_lock

from igroteka.engine import cache, freezing, slips
from igroteka.engine.jit import mark
from igroteka.engine.linking import KernelCompiler

_loaded: dict[str, Any] = {}
_array_types: dict[object, Any] = {}


class Kernel:
    def __init__(self, loop: Callable[..., int], rule: Callable[..., Any]) -> None:
        """`rule` is any function of the game that `loop` plays: the code is kept beside it."""
        self._loop, self._rule = loop, rule

    def bind(self, arguments: Sequence[Any], checked: bool = False) -> Callable[..., int]:
        """The machine code for arguments like these. If `checked`, it tests every index.

        Calling it skips numba's dispatch, which costs more than a small batch does, and with it
        every check of types: later arguments must have the same types and layouts.
        """
        if config.DISABLE_JIT:
            return self._loop
        signature, moment = tuple(map(_type_of, arguments)), freezing.Moment()
        with global_compiler_lock:
            key = cache.key_of(moment.fingerprint(self._loop), signature, checked)
            if key not in _loaded:
                entry = cache.Entry(self._rule, (_role(self._loop), checked), key)
                if (result := entry.load()) is None:
                    result = self._compile(moment.copy(self._loop, checked), signature, checked)
                    entry.save(result)
                _loaded[key] = result
        entry_point = _loaded[key].entry_point
        return lambda *arguments: entry_point(arguments)

    def _compile(self, loop: Any, signature: tuple[Any, ...], checked: bool) -> Any:
        if sys.stderr is not None and sys.stderr.isatty():
            sys.stderr.write(f"igroteka: compiling a kernel of {self._rule.__module__}\n")
        dispatcher = entry_to(mark(loop, {"boundscheck": True} if checked else {}))
        signature = (types.StarArgTuple.from_types(signature),)
        collecting = gc.isenabled()
        gc.disable()  # the compiler makes millions of objects, and few of them are garbage
        try:
            with slips.explained():
                dispatcher.compile(signature)
        except BaseException:
            freezing.forget_copies()
            raise
        finally:
            if collecting:
                gc.enable()
        return dispatcher.overloads[signature]


def _type_of(value: Any) -> Any:
    """`numba.typeof`, which would build a record's type anew for every environment."""
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([*map(_type_of, value)], type(value))
    if type(value) is not np.ndarray:
        return numba.typeof(value)
    key = value.dtype, value.dtype.isalignedstruct, value.ndim, value.flags.num
    if key not in _array_types:
        _array_types[key] = numba.typeof(value)
    return _array_types[key]


def entry_to(function: Callable[..., Any]) -> Any:
    """numba's dispatcher for a marked function."""

    def enter(*arguments: Any) -> Any:
        return function(*arguments)

    enter.__qualname__ = f"kernel_{uuid.uuid4().hex}"  # machine code is linked by name
    flags = {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True}
    return numba.njit(pipeline_class=KernelCompiler, **flags)(enter)


def _role(value: Any) -> object:
    """A loop by the names of the functions, and by the switches, that it closes over."""
    if not hasattr(value, "__closure__"):
        return value if isinstance(value, int) else None
    cells = [_role(cell.cell_contents) for cell in value.__closure__ or ()]
    return value.__code__.co_filename, value.__qualname__, cells
