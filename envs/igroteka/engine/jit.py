"""The marks for functions that run both inside kernels and as plain Python.

A marked function stays an ordinary function, and is compiled when a kernel calls it. It must not
index an array from its end. There is no reference counting in hot loops, and no allocation:
`np.zeros`, `a[:] = b`, `.max()`, `.sort()` and returning a slice do not compile.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.extending import lower_builtin, models, register_model

from igroteka.engine import linking, lowering, pipeline

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Mark a function that kernels may call."""
    return mark(function, {})


def inlined(function: F) -> F:
    """Like `compiled`, and always merged into its caller: for the few hottest functions."""
    return mark(function, {"forceinline": True})


def mark(function: F, flags: dict[str, Any]) -> F:
    function._numba_type_ = Marked(function, flags)  # type: ignore[attr-defined]
    return function


def flags_of(function: object) -> dict[str, Any] | None:
    """Those of its mark, if it has one."""
    kind = getattr(function, "_numba_type_", None)
    return kind.flags if isinstance(kind, Marked) else None


class Marked(types.Callable, types.Dummy):  # type: ignore[misc]
    """numba's type for such a function."""

    def __init__(self, function: Any, flags: dict[str, Any]) -> None:
        self.function, self.flags = function, flags
        super().__init__(f"Function({function.__name__})")

    def __reduce__(self) -> tuple[Any, ...]:
        return Marked, (self.function, self.flags)

    @property
    def key(self) -> object:
        return self.function, *self.flags

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return pipeline.call_of(self.function, self.flags, args, kws)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, signature: Any) -> object:
        return Marked


register_model(Marked)(models.OpaqueModel)


@lower_builtin(Marked, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
def _call_from_numba(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    linking.link(context.active_code_library, lowering.code_of(signature.callee))
    return lowering.call_part(context, builder, signature.callee, args)
