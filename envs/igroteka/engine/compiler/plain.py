"""The back end that asks nothing of numba but what its manual describes."""

import contextlib
import re
import uuid
import warnings
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError, NumbaWarning
from numba.core.rewrites import Rewrite, register_rewrite
from numba.extending import register_jitable

from igroteka.engine import slips
from igroteka.engine.marks import Mark, is_ours, mark_of
from igroteka.engine.safety import rewriting  # noqa: F401 - it registers itself with numba
from igroteka.support.digests import digest

_PLACE = re.compile(r'File "(.+?)", line (\d+)')

_looked_at: list[CodeType] = []  # the marked functions that the current kernel has reached


def teach(function: Any, mark: Mark) -> None:
    options = {"forceinline": mark.inlined, "boundscheck": mark.checked and not mark.safe}
    register_jitable(_nrt=False, error_model="numpy", **options)(function)


def entry_to(function: Any, name: str = "") -> Any:
    """With a `name`, numba keeps it on the disk."""
    enter = FunctionType(_enter.__code__, {"__name__": __name__, "_entered": function})
    enter.__qualname__ = f"kernel_{name or uuid.uuid4().hex}"  # machine code is linked by name
    dispatcher = numba.njit(nogil=True, _nrt=False, no_cfunc_wrapper=True)(enter)
    if name:
        with contextlib.suppress(RuntimeError):  # no folder is writable
            dispatcher.enable_caching()
    return dispatcher


_entered: Any = None


def _enter(*arguments: Any) -> Any:
    return _entered(*arguments)


def machine_code(
    loop: Callable[[], Any], signature: Any, name: str, beside: Any, role: object
) -> Callable[..., int]:
    """Only our games' is kept, as numba's cache cannot name a class that is made at run time."""
    kept = digest(name, numba.__version__, np.__version__) if is_ours(beside) else ""
    dispatcher: Callable[..., int] = entry_to(loop(), kept)
    _looked_at.clear()
    with slips.explained(), warnings.catch_warnings():
        warnings.simplefilter("ignore", NumbaWarning)  # that a large table cannot be kept
        try:
            dispatcher.compile((types.StarArgTuple.from_types(signature),))  # type: ignore[attr-defined]
        except (NumbaError, KeyError) as error:
            _blame(error)
            raise
    return dispatcher


def njit(function: Any, name: Callable[[], str], **options: Any) -> Any:
    return numba.njit(function, **options)


@register_rewrite("before-inference")
class _Look(Rewrite):  # type: ignore[misc]
    """It changes nothing, but sees each function before that is typed."""

    def __init__(self, state: Any) -> None:
        if "func_id" in state and mark_of(state.func_id.func) is not None:
            _looked_at.append(state.func_id.code)
            slips.refuse_foreign_values(state)

    def match(self, *_: Any) -> bool:
        return False


def _blame(error: Exception) -> None:
    """numba's message has the innermost cause, and then its place; or only an unknown field."""
    if isinstance(error, KeyError):
        guilty = (code for code in reversed(_looked_at) if error.args[0] in code.co_names)
        slips.failures.extend((code, code.co_firstlineno, error) for code in guilty)
    text = slips.without_colours(error)
    for place in _PLACE.finditer(text):
        file, line = place[1].split("../")[-1], int(place[2])
        for code in reversed(_looked_at):
            lines = {number for _, _, number in code.co_lines()}
            if line in lines and code.co_filename.endswith(file):
                cause = text[: place.start()].rpartition("(step: nopython frontend)")[2]
                slips.failures.append((code, line, NumbaError(cause)))
                return
