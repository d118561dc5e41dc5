"""From a marked function to typed code, with only those of numba's passes that it needs.

numba would build a dispatcher for each function, run thirty passes over it, and do so again when it
is called from an inlined function. It would also look up every operator each time that it is used.
"""

import contextlib
import copy
import functools
import inspect
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, SimpleNamespace
from typing import Any

from numba import types
from numba.core import analysis, bytecode, compiler, errors, interpreter, ir, ssa, typeinfer
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.core.rewrites import static_binop, static_getitem, static_raise
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import Signature, fold_arguments
from numba.core.untyped_passes import RewriteDynamicRaises

from igroteka.engine import slips
from igroteka.engine.marks import Mark
from igroteka.engine.safety import rewriting

_SPECIAL_NAMES = {"literal_unroll", "literally", "isinstance", "hasattr"}
_CONSTANT_INDICES = static_getitem.RewriteConstGetitems, static_getitem.RewriteConstSetitems
_NAMED_FIELDS = (
    static_getitem.RewriteStringLiteralGetitems,
    static_getitem.RewriteStringLiteralSetitems,
)
_NUMBERS = types.Integer, types.Float


class Call(Signature):  # type: ignore[misc]
    """Of a `Part`, or of one of the built-in functions that are written out in place."""

    __slots__ = ("callee",)


@dataclass(eq=False)
class Part:
    """A marked function, for one list of arguments."""

    state: Any  # numba's, for the function
    mark: Mark
    code: Any = None  # once it is lowered


def part_of(function: Any, mark: Mark, arguments: tuple[Any, ...]) -> Part:
    if (key := (function, arguments)) not in _parts:
        _parts[key] = errors.TypingError("a re-entrant call")
        try:
            with _typing() as context:
                _parts[key] = Part(_typed(function, mark, arguments, context), mark)
        except BaseException as error:
            del _parts[key]
            slips.note_failure(function.__code__, error)
            if isinstance(error, errors.NumbaError):
                _parts[key] = error  # type inference asks again at each of its passes
            raise
    if isinstance(part := _parts[key], Exception):
        raise part
    return part


_parts: dict[object, Part | Exception] = {}
_contexts: list[Any] = []


def call_of(function: Any, mark: Mark, args: Any, kws: Any) -> Call:
    """A constant is passed as any other value, unless the function needs to know it."""
    names, typing = inspect.signature(function), cpu_target.typing_context

    def folded(adapt: Any) -> tuple[Any, ...]:
        given = fold_arguments(
            names,
            args,
            dict(kws),
            lambda _, __, kind: adapt(kind),
            lambda _, __, default: adapt(typing.resolve_value_type_prefer_literal(default)),
            lambda _, __, kinds: types.StarArgTuple([*map(adapt, kinds)]),
        )
        return tuple(given)

    try:
        part = part_of(function, mark, folded(types.unliteral))
    except errors.NumbaError:
        part = part_of(function, mark, folded(lambda kind: kind))
    call = Call(part.state.return_type, part.state.args, None, names)
    call.callee = part
    return call


@contextlib.contextmanager
def _typing() -> Iterator[Any]:
    """numba's typing context, which remembers its answers until the outermost function is done."""
    if not _contexts:
        cpu_target.target_context.refresh()
        cpu_target.typing_context.refresh()
    _contexts.append(_contexts[0] if _contexts else _remembering(cpu_target.typing_context))
    try:
        yield _contexts[0]
    finally:
        _contexts.pop()


def _remembering(usual: Any) -> Any:
    @functools.cache
    def known_call(function: Any, args: tuple[Any, ...]) -> Any:
        return _in_place(function, args) or usual.resolve_function_type(function, args, {})

    def call(function: Any, args: Any, kws: Any) -> Any:
        if kws or isinstance(function, str):  # such a call may hold values, which have no hash
            return usual.resolve_function_type(function, args, kws)
        return known_call(function, tuple(args))

    def value_type(value: Any) -> Any:
        return builtin(value) if inspect.isbuiltin(value) else usual.resolve_value_type(value)

    context, builtin = copy.copy(usual), functools.cache(usual.resolve_value_type)
    context.resolve_function_type, context.resolve_value_type = call, value_type
    context.resolve_getattr = functools.cache(usual.resolve_getattr)
    return context


def _in_place(function: Any, args: Any) -> Call | None:
    """numba would make machine code for `min`, `max` and `int`, for each list of types."""
    name, args = getattr(function, "typing_key", None), tuple(map(types.unliteral, args))
    if name is int and len(args) == 1 and isinstance(args[0], (*_NUMBERS, types.Boolean)):
        result = args[0] if isinstance(args[0], types.Integer) else types.intp
    elif (name is min or name is max) and len(args) > 1:
        numbers = all(isinstance(kind, _NUMBERS) for kind in args)
        result = cpu_target.typing_context.unify_types(*args) if numbers else None
    else:
        result = None
    if result is None:
        return None
    call = Call(result, args, None)
    call.callee = name
    return call


def _typed(function: Any, mark: Mark, arguments: tuple[Any, ...], context: Any) -> Any:
    flags = compiler.Flags()
    flags.nrt, flags.error_model = False, "numpy"
    flags.boundscheck = mark.checked and not mark.safe
    state = compiler.StateDict(
        func_id=bytecode.FunctionIdentity.from_function(function),
        args=arguments,
        flags=flags,
        typingctx=context,
        targetctx=compiler._make_subtarget(cpu_target.target_context, flags),
    )
    with ConfigStack().enter(flags):
        code = bytecode.ByteCode(state.func_id)
        state.func_ir = interpreter.Interpreter(state.func_id).interpret(code)
        slips.refuse_foreign_values(state)
        state.func_ir = (_simplified if _is_plain(function.__code__) else _fully_simplified)(state)
        inferer = typeinfer.TypeInferer(context, state.func_ir, _NO_WARNINGS)
        for index, (name, kind) in enumerate(zip(state.func_ir.arg_names, arguments, strict=True)):
            inferer.seed_argument(name, index, kind)
        inferer.build_constraint()
        inferer.propagate()
        state.typemap, state.return_type, state.calltypes = inferer.unify()
    _rewrite(state, *_NAMED_FIELDS)
    slips.refuse_escaping_arrays(state)
    return state


_NO_WARNINGS = SimpleNamespace(catch_warnings=lambda filename, lineno: contextlib.nullcontext())


def _is_plain(code: CodeType) -> bool:
    nested = any(isinstance(constant, CodeType) for constant in code.co_consts)
    return not (nested or code.co_exceptiontable or _SPECIAL_NAMES.intersection(code.co_names))


def _simplified(state: Any) -> Any:
    state.typemap = state.calltypes = None
    analysis.rewrite_semantic_constants(state.func_ir, state.args)
    analysis.dead_branch_prune(state.func_ir, state.args)
    _rewrite(state, *_CONSTANT_INDICES)
    blocks = state.func_ir.blocks.values()
    if any(step.fn is operator.pow for block in blocks for step in block.find_exprs("binop")):
        _rewrite(state, static_binop.DetectStaticBinops)
    if any(isinstance(block.terminator, ir.Raise) for block in blocks):
        _rewrite(state, static_raise.RewriteConstRaises)
        RewriteDynamicRaises().run_pass(state)
    rewriting.make_safe(state.func_ir)
    return ssa.reconstruct_ssa(state.func_ir)


def _fully_simplified(state: Any) -> Any:
    """With inner functions, and what else is rare in a game."""
    contexts = cpu_target.typing_context, cpu_target.target_context
    whole = compiler.Compiler(*contexts, None, state.args, None, state.flags, {}).state
    whole.func_id, whole.func_ir, whole.nargs = state.func_id, state.func_ir, len(state.args)
    passes: PassManager = compiler.DefaultPassBuilder.define_untyped_pipeline(whole)
    passes.run(whole)
    return whole.func_ir


def _rewrite(state: Any, *kinds: Any) -> None:
    blocks = state.func_ir.blocks
    for rewrite in (kind(state) for kind in kinds):
        for label in blocks:
            while rewrite.match(state.func_ir, blocks[label], state.typemap, state.calltypes):
                blocks[label] = rewrite.apply()
