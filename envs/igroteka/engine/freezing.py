"""A kernel's functions, constants and tables as they stand at one moment.

numba bakes a function's globals into its code, and never looks at them again. So a kernel is
compiled from copies, which see exactly what its fingerprint covers. After a table is patched or a
helper is defined anew, the next environment has another fingerprint, and with it other copies.
"""

import dataclasses
import dis
import enum
import functools
import hashlib
import inspect
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from numba.extending import is_jitted

from igroteka.engine.compiler import mark
from igroteka.engine.marks import Mark, is_ours, mark_of
from igroteka.support.digests import digest, file_digest

Names = tuple[str, ...]

_LIBRARIES = {"numpy", "numba", "llvmlite", "math", "cmath", "operator", "random", "typing"}
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]


class Build(NamedTuple):
    """What is laid over the marks of a kernel's functions."""

    checked: bool
    safe: bool  # for those that are not ours


_copies: dict[tuple[str, Build], FunctionType] = {}  # shared by kernels, so each compiles once


def forget_copies() -> None:
    """numba remembers a failure, and would not explain it a second time."""
    _copies.clear()


class Moment:
    def __init__(self) -> None:
        self._fingerprints: dict[Any, str] = {}

    def fingerprint(self, function: Any) -> str:
        """Of its code, and of all that this reaches."""
        if function not in self._fingerprints:
            self._fingerprints[function] = function.__qualname__  # ends the walk if it calls itself
            code, how = function.__code__, mark_of(function)
            names = _names(code)
            seen = {name: self._describe(x, names) for name, x in _outside(function).items()}
            defaults = self._describe(function.__defaults__, names)
            # An unmarked function is a primitive. Its machine code is elsewhere in its file.
            stand_in = file_digest(code.co_filename) if how is None else how
            self._fingerprints[function] = digest(
                _code_digest(code, id(code)), seen, defaults, stand_in
            )
        return self._fingerprints[function]

    def copy(self, function: Any, build: Build) -> FunctionType:
        """A marked one that later changes cannot reach."""
        if copy := _copies.get((self.fingerprint(function), build)):
            return copy
        code, scope = function.__code__, {"__name__": __name__}
        cells = {name: CellType() for name in code.co_freevars}
        copy = FunctionType(code, scope, None, function.__defaults__, tuple(cells.values()))
        _copies[self.fingerprint(function), build] = copy
        for name, value in _outside(function).items():
            frozen = self._freeze(value, _names(code), build)
            if name in cells:
                cells[name].cell_contents = frozen
            else:
                scope[name] = frozen
        safe = build.safe and not is_ours(function)
        return mark(
            copy, dataclasses.replace(mark_of(function) or Mark(), checked=build.checked, safe=safe)
        )

    def _describe(self, value: Any, names: Names) -> object:
        if isinstance(value, np.ndarray | np.generic):
            return value.dtype.descr, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, tuple):
            return getattr(value, "_fields", ()), [self._describe(x, names) for x in value]
        if isinstance(value, ModuleType) and not _is_own_module(value):
            return value.__name__
        if isinstance(value, enum.EnumMeta):
            members: Any = value.__members__
            return value.__name__, [(name, each._value_) for name, each in members.items()]
        if _is_own_module(value):
            return {name: self._describe(x, rest) for name, x, rest in _members(value, names)}
        if not callable(value):
            return repr(value)
        function = inspect.unwrap(value)  # from numba's own decorators
        if isinstance(function, FunctionType) and not _is_library(function.__module__):
            return self.fingerprint(function)
        name = getattr(value, "__qualname__", None) or repr(value)
        return getattr(value, "__module__", ""), name, getattr(value, "_fields", ())

    def _freeze(self, value: Any, names: Names, build: Build) -> Any:
        if isinstance(value, np.ndarray):
            return value.copy()
        if _is_own_module(value):
            module = ModuleType(value.__name__)
            for name, member, rest in _members(value, names):
                setattr(module, name, self._freeze(member, rest, build))
            return module
        if is_jitted(value):
            return self.copy(value.py_func, build)
        return value if mark_of(value) is None else self.copy(value, build)


def _outside(function: FunctionType) -> dict[str, Any]:
    """What a function takes from its module and from the function around it."""
    code, scope = function.__code__, function.__globals__
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    found = {name: scope[name] for name in _global_names(code) if name in scope}
    return found | dict(zip(code.co_freevars, cells, strict=True))


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _is_own_module(value: object) -> bool:
    return isinstance(value, ModuleType) and not _is_library(value.__name__)


def _members(module: ModuleType, names: Names) -> Iterator[tuple[str, Any, Names]]:
    """Those that code with these names can mean, each with the names that may follow it."""
    for name in names:
        if hasattr(module, name):
            yield name, getattr(module, name), tuple(each for each in names if each != name)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@functools.cache
def _names(code: CodeType) -> Names:
    """Of globals and of attributes."""
    return tuple(sorted({name for each in _nested(code) for name in each.co_names}))


@functools.cache
def _global_names(code: CodeType) -> Names:
    steps = (step for each in _nested(code) for step in dis.get_instructions(each))
    return tuple(sorted({step.argval for step in steps if step.opcode == _LOAD_GLOBAL}))


@functools.cache
def _code_digest(code: CodeType, _identity: int) -> str:
    """With its place in its file, which an error names, and which equal code need not share."""
    constants = [_code_digest(x, id(x)) if isinstance(x, CodeType) else x for x in code.co_consts]
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_argcount
    place = code.co_filename, code.co_firstlineno, code.co_linetable
    return digest(code.co_code, code.co_exceptiontable, constants, names, place)
