"""Our own back end: `pipeline`, `lowering` and `linking`, with the `cache` before them."""

import gc
import uuid
from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock

from igroteka.engine import slips
from igroteka.engine.compiler import cache
from igroteka.engine.compiler.calling import Marked
from igroteka.engine.compiler.linking import KernelCompiler
from igroteka.engine.marks import Mark


def teach(function: Any, mark: Mark) -> None:
    function._numba_type_ = Marked(function, mark)


def entry_to(function: Any) -> Any:
    def enter(*arguments: Any) -> Any:
        return function(*arguments)

    enter.__qualname__ = f"kernel_{uuid.uuid4().hex}"  # machine code is linked by name
    flags = {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True}
    return numba.njit(pipeline_class=KernelCompiler, **flags)(enter)


def machine_code(
    loop: Callable[[], Any], signature: Any, name: str, beside: Any, role: object
) -> Callable[..., int]:
    """Calling it skips numba's dispatch, which costs more than a small batch does."""
    with global_compiler_lock:
        entry = cache.Entry(beside, role, cache.key_of(name))
        if (result := entry.load()) is None:
            entry.save(result := _compile(loop(), signature))
    _results.append(result)
    entry_point = result.entry_point
    return lambda *arguments: entry_point(arguments)


_results: list[Any] = []  # which own the memory of their code


def njit(function: Any, name: Callable[[], str], **options: Any) -> Any:
    dispatcher = numba.njit(function, **options)
    dispatcher._cache = cache.Overloads(function, name)
    return dispatcher


def _compile(loop: Any, signature: tuple[Any, ...]) -> Any:
    dispatcher, signature = entry_to(loop), (types.StarArgTuple.from_types(signature),)
    collecting = gc.isenabled()
    gc.disable()  # the compiler makes millions of objects, and few of them are garbage
    try:
        with slips.explained():
            dispatcher.compile(signature)
    finally:
        if collecting:
            gc.enable()
    return dispatcher.overloads[signature]
