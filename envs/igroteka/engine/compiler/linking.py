"""From the code of a kernel's functions to machine code.

numba would optimise each function together with all that it calls, and then the whole twice more.
Here they are put together first, and optimised once.
"""

from typing import Any

from llvmlite import binding
from numba.core import config
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from igroteka.engine.compiler.lowering import Code


def link(library: Any, code: Code) -> None:
    """Put a function, and all that it needs, into one of numba's libraries."""
    if not hasattr(library, "linked"):
        library.linked = set()
    if code.name not in library.linked:
        library.linked.add(code.name)
        library.add_llvm_module(binding.parse_assembly(code.text))
        for need in code.needs:
            if isinstance(need, Code):
                link(library, need)
            else:
                library.add_linking_library(need)


class _Whole(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        module = self._final_module
        module.verify()
        for function in module.functions:
            if not function.is_declaration and not function.name.startswith("_ZN7cpython"):
                function.linkage = "internal"  # so that one with one caller is merged into it
        passes = self.codegen._pass_builder(opt=config.OPT)
        passes.getModulePassManager().run(module, passes)


class KernelCompiler(Compiler):  # type: ignore[misc]
    """For the function that Python calls."""

    def define_pipelines(self) -> Any:
        self.state.library = _Whole(self.state.targetctx.codegen(), "kernel")
        self.state.library.enable_object_caching()
        return super().define_pipelines()
