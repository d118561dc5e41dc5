"""numba's compiler, with three changes.

It leaves out the code that makes a negative index count from an array's end, which costs three
instructions an index and hides neighbouring elements from the optimiser. Rules never count from
the end, so a negative index is a bug, which a bounds check now catches.

It makes machine code only for a kernel. numba would also optimise and assemble each function
that the kernel calls, together with all that this one calls, and never run the result.

And it names an author's slips, and the line of an index that a bounds check stops.

All this leans on numba's insides, which is why `pyproject.toml` allows so few of its versions.
"""

from typing import Any

from numba import types
from numba.core import ir
from numba.core.callconv import CPUCallConv
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.cpu import CPUContext
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering, NopythonRewrites
from numba.core.untyped_passes import IRProcessing

from igroteka.engine import slips


@register_pass(mutates_CFG=False, analysis_only=True)
class _ForeignValues(FunctionPass):  # type: ignore[misc]
    _name = "igroteka_foreign_values"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        slips.refuse_foreign_values(state)
        return False


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):  # type: ignore[misc]
    _name = "igroteka_unsigned_indices"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for node, call in list(state.calltypes.items()):
            if not slips.indexes_an_array(state, node):
                continue
            slips.refuse_counting_from_the_end(state, node)
            if isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem":
                array, index, *value = call.args
                del state.calltypes[node]
                state.calltypes[node] = call.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.Tuple.from_types([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


class _Located(CPUCallConv):  # type: ignore[misc]
    """Gives each exception a traceback to the line that is being compiled."""

    def build_excinfo_struct(self, exc: Any, exc_args: Any, loc: Any, func_name: Any) -> Any:
        lower = self.context.lower
        code = lower.func_ir.func_id.code
        line = getattr(lower.loc, "line", code.co_firstlineno)
        return exc, exc_args, (code.co_name, code.co_filename, line)


class _LocatingContext(CPUContext):  # type: ignore[misc]
    call_conv = property(_Located)


class _Lower(Lower):  # type: ignore[misc]
    def init(self) -> None:
        super().init()
        if self.context.enable_boundscheck:  # the context is a copy, for this function alone
            self.context.__class__, self.context.lower = _LocatingContext, self


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):  # type: ignore[misc]
    _name = "igroteka_lowering"
    lowering_class = _Lower


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """The code of a function that is only ever linked into a kernel."""

    @property
    def codegen(self) -> Any:
        return self  # numba asks it for nothing but `set_env`

    def set_env(self, name: str, environment: Any) -> None:
        pass

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class Pipeline(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        state = self.state
        if state.flags.no_cpython_wrapper:
            state.library = _Part(state.targetctx.codegen(), "part")
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedIndices, NopythonRewrites)
        passes.add_pass_after(_ForeignValues, IRProcessing)
        passes.passes = [(_Lowering if x is NativeLowering else x, y) for x, y in passes.passes]
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        try:
            return super().compile_extra(function)
        except Exception as error:
            slips.failures.append((self.state.func_id, error))
            raise
