"""A kernel's functions, constants and tables as they stand at one moment.

numba bakes a function's globals into its code, and never looks at them again. So a kernel is
compiled from copies, which see exactly what its fingerprint covers. After a table is patched or a
helper is defined anew, the next environment has another fingerprint, and with it other copies.
"""

import dis
import enum
import functools
import hashlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted

from igroteka.engine.jit import flags_of, mark

Names = tuple[str, ...]

_LIBRARIES = {"numpy", "numba", "llvmlite", "math", "cmath", "operator", "random", "typing"}
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]

_copies: dict[tuple[str, bool], FunctionType] = {}  # shared by kernels, so each compiles once


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@functools.cache
def file_digest(path: str) -> str:
    """Code from a notebook has no file."""
    return digest(Path(path).read_bytes()) if Path(path).is_file() else ""


def forget_copies() -> None:
    """numba remembers a failure, and would not explain it a second time."""
    _copies.clear()


class Moment:
    def __init__(self) -> None:
        self._fingerprints: dict[Any, str] = {}

    def fingerprint(self, function: Any) -> str:
        """Of its code, and of all that this reaches."""
        if function not in self._fingerprints:
            self._fingerprints[function] = function.__qualname__  # for one that calls itself
            code, flags = function.__code__, flags_of(function)
            names = _names(code)
            seen = {name: self._describe(x, names) for name, x in _outside(function).items()}
            defaults = self._describe(function.__defaults__, names)
            # What stands for an unmarked function in a kernel lies beside it, out of our sight.
            stand_in = file_digest(code.co_filename) if flags is None else flags
            self._fingerprints[function] = digest(
                _code_digest(code, id(code)), seen, defaults, stand_in
            )
        return self._fingerprints[function]

    def copy(self, function: Any, checked: bool) -> FunctionType:
        """One that later changes cannot reach. In `checked` callees every index is tested."""
        code, scope = function.__code__, {"__name__": __name__}
        cells = {name: CellType() for name in code.co_freevars}
        copy = FunctionType(code, scope, None, function.__defaults__, tuple(cells.values()))
        _copies[self.fingerprint(function), checked] = copy
        for name, value in _outside(function).items():
            frozen = self._freeze(value, _names(code), checked)
            if name in cells:
                cells[name].cell_contents = frozen
            else:
                scope[name] = frozen
        return copy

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

    def _freeze(self, value: Any, names: Names, checked: bool) -> Any:
        if isinstance(value, np.ndarray):
            return value.copy()
        if _is_own_module(value):
            module = ModuleType(value.__name__)
            for name, member, rest in _members(value, names):
                setattr(module, name, self._freeze(member, rest, checked))
            return module
        if not is_jitted(value) and flags_of(value) is None:
            return value
        function = value.py_func if is_jitted(value) else value
        if copy := _copies.get((self.fingerprint(function), checked)):
            return copy
        flags = (flags_of(function) or {}) | ({"boundscheck": True} if checked else {})
        return mark(self.copy(function, checked), flags)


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
