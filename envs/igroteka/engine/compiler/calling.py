"""Calls to marked functions, as numba types and lowers them."""

from typing import Any

from numba import types
from numba.extending import lower_builtin, models, register_model

from igroteka.engine.compiler import linking, lowering, pipeline
from igroteka.engine.marks import Mark


class Marked(types.Callable, types.Dummy):  # type: ignore[misc]
    """numba's type for a marked function."""

    def __init__(self, function: Any, mark: Mark) -> None:
        self.function, self.mark = function, mark
        super().__init__(f"Function({function.__name__})")

    def __reduce__(self) -> tuple[Any, ...]:
        return Marked, (self.function, self.mark)

    @property
    def key(self) -> object:
        return self.function, self.mark

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return pipeline.call_of(self.function, self.mark, args, kws)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, signature: Any) -> object:
        return Marked


register_model(Marked)(models.OpaqueModel)


@lower_builtin(Marked, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
def _call_from_numba(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    linking.link(context.active_code_library, lowering.code_of(signature.callee))
    return lowering.call_part(context, builder, signature.callee, args)
