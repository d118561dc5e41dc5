"""The marks for functions that run both inside kernels and as plain Python.

A marked function stays an ordinary function; numba compiles it when a kernel calls it. It must
not index an array from its end.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba.extending import register_jitable

from igroteka.engine.pipeline import Pipeline

F = TypeVar("F", bound=Callable[..., Any])

# Without numba's runtime there is no reference counting in hot loops, and no allocation:
# `np.zeros`, `a[:] = b`, `.max()`, `.sort()` and returning a slice do not compile.
FLAGS = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "pipeline_class": Pipeline,
}
_MARK = "igroteka_flags"


def compiled(function: F) -> F:
    """Mark a function that kernels may call."""
    return mark(function, {})


def inlined(function: F) -> F:
    """Like `compiled`, and always merged into its caller: for the few hottest functions."""
    return mark(function, {"forceinline": True})


def mark(function: F, flags: dict[str, Any]) -> F:
    setattr(function, _MARK, flags)
    register_jitable(**FLAGS, **flags)(function)
    return function


def flags_of(function: object) -> dict[str, Any] | None:
    """Those of its mark, if it has one."""
    return getattr(function, _MARK, None)
