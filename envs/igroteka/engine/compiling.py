"""Turning a loop into something that Python can call."""

import functools
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

import numba
import numpy as np
from numba import types

from igroteka.engine import freezing
from igroteka.engine.compiler import back_end
from igroteka.engine.safety.as_python import as_python
from igroteka.support.digests import digest, file_digest

# As machine code; as that with every index tested, also in code that is not safe; or as Python.
Form = Literal["fast", "checked", "python"]

_loaded: dict[str, Callable[..., int]] = {}
_lock = threading.RLock()
_array_types: dict[object, Any] = {}


class Kernel:
    def __init__(
        self, loop: Callable[..., int], rule: Callable[..., Any], safe: bool = True
    ) -> None:
        """`rule` is any function of the game that `loop` plays: the code is kept beside it.

        If it is `safe`, a user's functions do what their Python does, or raise.
        """
        self._loop, self._rule, self._safe = loop, rule, safe

    def bind(self, arguments: Sequence[Any], form: Form = "fast") -> Callable[..., int]:
        """For arguments like these. Later ones must have the same types and layouts, unchecked."""
        if form == "python" or numba.config.DISABLE_JIT:
            return as_python(self._loop)
        signature, moment = tuple(map(_type_of, arguments)), freezing.Moment()
        build = freezing.Build(checked=form == "checked", safe=self._safe)

        def frozen_loop() -> Any:
            if sys.stderr is not None and sys.stderr.isatty():
                sys.stderr.write(f"igroteka: compiling a kernel of {self._rule.__module__}\n")
            return moment.copy(self._loop, build)

        with _lock:
            kinds = [_describe(kind) for kind in signature]
            name = digest(moment.fingerprint(self._loop), kinds, build, engine_digest())
            if name not in _loaded:
                place = self._rule, (_role(self._loop), build)
                try:
                    _loaded[name] = back_end.machine_code(frozen_loop, signature, name, *place)
                except BaseException:
                    freezing.forget_copies()
                    raise
        return _loaded[name]


def cached_njit(function: Callable[..., Any], fused: bool = False) -> Callable[..., Any]:
    """numba's `njit`, for code outside the games that Python calls directly.

    If `fused`, a product and a sum may be rounded as one, so results differ between CPUs.
    """
    dispatcher: Callable[..., Any] = back_end.njit(
        function,
        lambda: digest(freezing.Moment().fingerprint(function), fused, engine_digest()),
        error_model="numpy",
        no_cfunc_wrapper=True,
        fastmath={"contract"} if fused else False,
    )
    return dispatcher


@functools.cache
def engine_digest() -> str:
    sources = sorted(Path(__file__).parent.rglob("[a-z]*.py"))
    return digest([file_digest(str(file)) for file in sources])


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


def _describe(kind: Any) -> object:
    """A named tuple's type does not print its fields."""
    if isinstance(kind, types.BaseTuple):
        return getattr(kind, "fields", ()), list(map(_describe, kind))
    return str(kind)


def _role(value: Any) -> object:
    """A loop by the names of the functions, and by the switches, that it closes over."""
    if not hasattr(value, "__closure__"):
        return value if isinstance(value, int) else None
    cells = [_role(cell.cell_contents) for cell in value.__closure__ or ()]
    return value.__code__.co_filename, value.__qualname__, cells
