"""From marked functions to machine code, by one of two back ends.

`plain.py` uses numba as its manual describes it. The rest of this folder is our own shorter way
through numba's insides, which starts sooner and makes faster code. It may be deleted.

A marked function stays an ordinary function, and is compiled when a kernel calls it. There is no
reference counting in hot loops, and no allocation: `np.zeros`, `a[:] = b`, `.sort()` and returning
a slice do not compile.
"""

import importlib
import importlib.util
import os
from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast

import numba

from igroteka.engine.marks import Mark
from igroteka.support.mistakes import BadValue

TESTED = {"0.68"}  # the versions of numba on which our own back end has passed the tests
VARIABLE = "IGROTEKA_COMPILER"

F = TypeVar("F", bound=Callable[..., Any])


class BackEnd(Protocol):
    def teach(self, function: Any, mark: Mark) -> None:
        """Let compiled code call it."""

    def entry_to(self, function: Any) -> Any:
        """numba's dispatcher for a marked function."""

    def machine_code(
        self, loop: Callable[[], Any], signature: Any, name: str, beside: Any, role: object
    ) -> Callable[..., int]:
        """Of the marked function that `loop` makes. A `name` changes when its code does.

        On the disk it lies `beside` a function, where its `role` tells it from the others.
        """

    def njit(self, function: Any, name: Callable[[], str], **options: Any) -> Any:
        """numba's own, with the back end's cache."""


def chosen_name() -> str:
    """`own` or `numba`."""
    version = ".".join(numba.__version__.split(".")[:2])
    usable = version in TESTED and importlib.util.find_spec(f"{__name__}.own") is not None
    name = os.environ.get(VARIABLE, "").strip().lower() or ("own" if usable else "numba")
    if name not in ("own", "numba"):
        raise BadValue(f"{VARIABLE} must be numba or own, not {os.environ[VARIABLE]!r}")
    return name


NAME = chosen_name()
back_end = cast(
    BackEnd, importlib.import_module(f"{__name__}.{'own' if NAME == 'own' else 'plain'}")
)
entry_to = back_end.entry_to


def compiled(function: F) -> F:
    """Mark a function that kernels may call."""
    return mark(function, Mark())


def inlined(function: F) -> F:
    """Like `compiled`, and always merged into its caller: for the few hottest functions."""
    return mark(function, Mark(inlined=True))


def mark(function: F, how: Mark) -> F:
    function._igroteka_mark = how  # type: ignore[attr-defined]
    back_end.teach(function, how)
    return function
