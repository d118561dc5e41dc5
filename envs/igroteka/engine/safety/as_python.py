"""A kernel as Python, in which a user's functions meet only plain numbers.

NumPy's own would make the sum of two flags a flag, and let a narrow element wrap round.
"""

import functools
from collections.abc import Callable, Iterator
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted

from igroteka.engine.marks import MOST_COUNT, is_ours, mark_of


def as_python(loop: Callable[..., int]) -> Callable[..., int]:
    twin: Callable[..., int] = _Twins().of(loop)
    return twin


def plain(value: Any) -> Any:
    """As a user's function sees it. Arrays and records stay views of the same memory."""
    if isinstance(value, np.void):
        return _Record(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, np.ndenumerate):
        return map(plain, value)
    return _each(plain, value)


def _raw(value: Any) -> Any:
    if isinstance(value, _Record):
        return value._record
    return value.view(np.ndarray) if isinstance(value, _Array) else _each(_raw, value)


def _each(change: Callable[[Any], Any], value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    return getattr(value, "_make", tuple)(map(change, value))


def _storable(value: Any, kind: np.dtype[Any]) -> Any:
    """NumPy refuses an `int` that does not fit, but not every such float."""
    return int(value) if isinstance(value, float) and kind.kind in "iu" else _raw(value)


class _Record:
    _record: Any

    def __init__(self, record: np.void) -> None:
        vars(self)["_record"] = record

    def __getitem__(self, name: str) -> Any:
        return plain(self._record[name])

    def __setitem__(self, name: str, value: Any) -> None:
        self._record[name] = _storable(value, self._record.dtype[name])

    def __getattr__(self, name: str) -> Any:
        if name not in self._record.dtype.fields:
            raise AttributeError(f"the record declares no field {name!r}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> Any:
        return self._record.dtype.names

    def __repr__(self) -> str:
        return repr({name: self[name] for name in dir(self)})


class _Array(np.ndarray[Any, Any]):
    def __getitem__(self, index: Any) -> Any:
        return plain(self.view(np.ndarray)[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self.view(np.ndarray)[index] = _storable(value, self.dtype)

    def __iter__(self) -> Iterator[Any]:
        return map(plain, self.view(np.ndarray))

    def __contains__(self, value: Any) -> bool:
        return value in self.ravel().tolist()

    @property
    def flat(self) -> Any:
        return self.reshape(-1)

    def __getattr__(self, name: str) -> Any:
        if name not in (self.dtype.names or ()):
            raise AttributeError(f"an array has no attribute {name!r}")
        return self[name]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return plain(array.view(np.ndarray)[()])

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))

    def __str__(self) -> str:
        return str(self.view(np.ndarray))


class _Foreign:
    """A function of ours or of NumPy's, as a user's function calls it."""

    def __init__(self, function: Any) -> None:
        self._function, self._mark = function, mark_of(function)
        if isinstance(function, type) and issubclass(function, np.generic):
            self.dtype = np.dtype(function)  # so that it still names a type of element

    def __call__(self, *given: Any, **named: Any) -> Any:
        counts = self._mark and self._mark.takes_count
        if counts and not 1 <= named.get("count", given[-1]) <= MOST_COUNT:
            raise ValueError("a count must be from 1 to 2**31")
        values = [_raw(each) for each in given]
        if self._mark:  # a kernel wraps a negative number round to make it unsigned
            values = [np.int64(x) if type(x) is int and x < 0 else x for x in values]
        elif "dtype" in vars(self):
            values = [_storable(each, self.dtype) for each in values]
        return plain(self._function(*values, **{k: _raw(x) for k, x in named.items()}))


class _Module:
    def __init__(self, module: ModuleType, adapt: Callable[[Any], Any]) -> None:
        self._module, self._adapt = module, adapt

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = member = self._adapt(getattr(self._module, name))
        return member


class _Twins:
    """Copies of functions. Ours are copied only to reach a user's that they close over."""

    def __init__(self) -> None:
        self._made: dict[Any, Any] = {}

    def of(self, function: Any) -> Any:
        if is_ours(function) and not function.__closure__:
            return function
        if function not in self._made:
            self._copy(function)
        return self._made[function]

    def _copy(self, function: Any) -> None:
        scope, sources = dict(function.__globals__), function.__closure__ or ()
        cells = tuple(CellType() for _ in sources)
        copy = FunctionType(function.__code__, scope, None, plain(function.__defaults__), cells)

        @functools.wraps(function)
        def entered(*given: Any, **named: Any) -> Any:
            return copy(*plain(given), **named)

        self._made[function] = copy if is_ours(function) else entered
        adapt = self._for_ours if is_ours(function) else self._for_a_user
        for cell, source in zip(cells, sources, strict=True):
            cell.cell_contents = adapt(source.cell_contents)
        if not is_ours(function):
            scope |= {name: adapt(x) for name, x in scope.items() if not name.startswith("__")}

    def _for_ours(self, value: Any) -> Any:
        return value if mark_of(value) is None else self.of(value)

    def _for_a_user(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return _Module(value, self._for_a_user)
        if is_jitted(value):
            return self.of(value.py_func)
        if mark_of(value) is not None and not is_ours(value):
            return self.of(value)
        of_numpy = isinstance(value, np.ufunc) or getattr(value, "__module__", "") == "numpy"
        if callable(value) and (of_numpy or (is_ours(value) and isinstance(value, FunctionType))):
            return _Foreign(value)
        return plain(value)
