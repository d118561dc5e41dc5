"""Puts guards into a safe function, in numba's code for it, before that is typed."""

import math
import operator
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from numba import from_dtype
from numba.core import analysis, ir, ir_utils
from numba.core.rewrites import Rewrite, register_rewrite

from igroteka.engine import primitives
from igroteka.engine.marks import mark_of
from igroteka.engine.safety import access, arithmetic
from igroteka.engine.safety.sites import SITES, Site
from igroteka.support.mistakes import BadType

_OF_ONE_NUMBER: dict[Any, Any] = {
    abs: arithmetic.unary,
    int: arithmetic.as_int,
    primitives.wide: arithmetic.as_int,
    float: arithmetic.as_float,
}
_ROUNDING = round, math.floor, math.ceil, math.trunc
_READS = "getitem", "static_getitem", "getattr"
_STORES = ir.SetItem, ir.StaticSetItem, ir.SetAttr


def make_safe(function: Any) -> None:
    """`function` is numba's `FunctionIR`. It is changed in place, once, if its mark says so."""
    mark = mark_of(function.func_id.func)
    if mark is not None and mark.safe and not hasattr(function, "is_guarded"):
        function.is_guarded = True
        _Guarding(function).rewrite()
        function._definitions = ir_utils.build_definitions(function.blocks)


@register_rewrite("before-inference")
class _InNumbasOwnPipeline(Rewrite):  # type: ignore[misc]
    def match(self, function: Any, *_: Any) -> bool:
        make_safe(function)
        return False


class _Guarding:
    def __init__(self, function: Any) -> None:
        self._function, self._blocks = function, function.blocks
        self._definitions = ir_utils.build_definitions(self._blocks)
        self._stores: list[tuple[Site, Any]] = []  # so far, each with the read that gave its value
        self._stores_before: dict[int, int] = {}  # how many there were at a read, by its id
        self._doubtful = _doubtful_reads(self._blocks)
        self._scope = self._blocks[min(self._blocks)].scope
        names = sorted({name for each in self._doubtful.values() for name in each})
        self._flags = {x: self._scope.redefine("has_value", function.loc) for x in names}

    def rewrite(self) -> None:
        self._loc = self._function.loc
        if _has_try(self._blocks):
            raise BadType(self._site(None).says("has a `try`, which a kernel cannot: use `if`"))
        for label in sorted(self._blocks):
            self._body: list[Any] = []
            for step in self._blocks[label].body:
                self._loc = step.loc
                if not self._body and label == min(self._blocks):
                    for flag in self._flags.values():
                        self._put(ir.Const(False, step.loc), flag)
                self._guard_step(step)
            self._blocks[label].body = self._body

    def _guard_step(self, step: Any) -> None:
        for name in self._doubtful.get(id(step), ()):
            self._check(access.bound, name.partition(".")[0], self._flags[name])
        if isinstance(step, _STORES):
            self._guard_store(step)
        elif isinstance(step, ir.Assign) and isinstance(step.value, ir.Expr):
            self._stores_before[id(step.value)] = len(self._stores)
            step.value = self._guarded(step.value)
        self._body.append(step)
        if isinstance(step, ir.Assign) and step.target.name in self._flags:
            self._put(ir.Const(True, step.loc), self._flags[step.target.name])

    def _guard_store(self, step: Any) -> None:
        named = step.attr if isinstance(step, ir.SetAttr) else step.index
        if not isinstance(named, str):
            index = step.index_var if isinstance(step, ir.StaticSetItem) else step.index
            self._check(access.inside, None, step.target, index)
        self._check(access.storable, isinstance(named, str) and named, step.target, step.value)
        site, read = SITES[-1], self._origin(step.value)
        if getattr(read, "op", "") in _READS:
            since = self._stores[self._stores_before.get(id(read), len(self._stores)) :]
            site.since = [other for other, its_read in since if its_read is not read]
        self._stores.append((site, read))

    def _guarded(self, value: Any) -> Any:
        if value.op in ("binop", "inplace_binop"):
            function = value.fn if value.op == "binop" else value.immutable_fn
            if function in arithmetic.OPERATORS:
                return self._call(arithmetic.binary, (function, value.fn), value.lhs, value.rhs)
        elif value.op == "unary" and value.fn is not operator.not_:
            return self._call(arithmetic.unary, value.fn, value.value)
        elif value.op == "getitem":
            self._check(access.inside, None, value.value, value.index)
        elif value.op == "static_getitem" and value.index_var and not isinstance(value.index, str):
            self._check(access.inside, None, value.value, value.index_var)
        elif value.op == "call":
            return self._guarded_call(value, self._constant(value.func))
        return value

    def _guarded_call(self, call: Any, callee: Any) -> Any:
        given = [*call.args, *(value for _, value in call.kws)]
        if (mark := mark_of(callee)) is not None:
            if mark.takes_count and len(given) == 2:
                self._check(access.counts, None, dict(call.kws).get("count", given[1]))
            return call
        method = self._origin(call.func)
        if getattr(method, "op", "") == "getattr" and method.attr == "fill" and len(given) == 1:
            self._check(access.storable, None, method.value, *given)
        if callee is isinstance and call.args:
            call.args = [self._put(self._call(arithmetic.widened, None, given[0])), *given[1:]]
        if callee in _OF_ONE_NUMBER and len(given) == 1:
            return self._call(_OF_ONE_NUMBER[callee], callee, *given)
        if callee is round and len(given) > 1:
            cause = "rounds to digits, which numba does in another way: write round(x * 100) / 100"
            raise BadType(self._site(None).says(cause))
        if callee in (pow, divmod) and len(given) == 2:
            functions = [operator.pow] if callee is pow else [operator.floordiv, operator.mod]
            parts = [self._put(self._call(arithmetic.binary, (x, x), *given)) for x in functions]
            return parts[0] if callee is pow else ir.Expr.build_tuple(parts, self._loc)
        of_math = getattr(callee, "__module__", None) == "math"
        is_type = isinstance(callee, type) and issubclass(callee, np.number)
        if of_math or is_type or isinstance(callee, np.ufunc) or callee in (min, max, range, round):
            target = from_dtype(np.dtype(callee)) if is_type else None
            target = arithmetic.INT if callee in _ROUNDING else target
            call.args = [self._put(self._call(arithmetic.widened, target, x)) for x in call.args]
        if of_math and call.args:
            self._check(arithmetic.defined, None, result := self._put(call), call.args[0])
            return result
        return call

    def _origin(self, variable: Any) -> Any:
        """What a variable is first given, through other variables and tuples."""
        seen = set()
        while isinstance(variable, ir.Var) and variable.name not in seen:
            seen.add(variable.name)
            variable = next(iter(self._definitions.get(variable.name, ())), None)
            if getattr(variable, "op", "") == "exhaust_iter":
                variable = variable.value
            elif getattr(variable, "op", "") == "static_getitem" and variable.index_var is None:
                whole = self._origin(variable.value)
                built = getattr(whole, "op", "") == "build_tuple"
                variable = whole.items[variable.index] if built else variable
        return variable

    def _constant(self, variable: Any) -> Any:
        """The function that it names, if that is a global or a member of a module."""
        origin = self._origin(variable)
        if getattr(origin, "op", "") == "getattr":
            owner = self._constant(origin.value)
            found = getattr(owner, origin.attr, None) if isinstance(owner, ModuleType) else None
        else:
            found = origin.value if isinstance(origin, ir.Global | ir.FreeVar) else None
        return found if callable(found) or isinstance(found, ModuleType) else None

    def _site(self, subject: Any) -> Site:
        return Site(self._function.func_id.code, self._loc.line, subject)

    def _call(self, guard: Callable[..., Any], subject: Any, *values: Any) -> Any:
        SITES.append(self._site(subject))
        callee = self._put(ir.Global("guard", guard, self._loc))
        place = self._put(ir.Const(len(SITES) - 1, self._loc))
        return ir.Expr.call(callee, [place, *values], (), self._loc)

    def _check(self, guard: Callable[..., Any], subject: Any, *values: Any) -> None:
        self._put(self._call(guard, subject, *values))

    def _put(self, value: Any, target: Any = None) -> Any:
        target = target or self._scope.redefine("$guarding", self._loc)
        self._body.append(ir.Assign(value, target, self._loc))
        return target


def _has_try(blocks: dict[int, Any]) -> bool:
    """A guard's error would pass a handler by, or reach one that Python's would not."""
    values = (step.value for block in blocks.values() for step in block.find_insts(ir.Assign))
    return any(isinstance(x, ir.Global) and x.name == "mark_try_block" for x in values)


def _doubtful_reads(blocks: dict[int, Any]) -> dict[int, list[str]]:
    """By the id of a step: the variables that it reads, and that not every path has set."""
    graph = analysis.compute_cfg_from_blocks(blocks)
    sets = {k: {x.target.name for x in blocks[k].find_insts(ir.Assign)} for k in blocks}
    at_start = {label: set[str]().union(*sets.values()) for label in blocks}
    at_start[min(blocks)] = set()
    edges = [(before, label) for label in graph.nodes() for before, _ in graph.predecessors(label)]
    while lacking := [(a, b) for a, b in edges if not at_start[b] <= (at_start[a] | sets[a])]:
        for before, label in sorted(lacking):
            at_start[label] &= at_start[before] | sets[before]
    return {
        place: names
        for label, block in blocks.items()
        for place, names in _reads_before_setting(block, at_start[label])
    }


def _reads_before_setting(block: Any, known: set[str]) -> Iterator[tuple[int, list[str]]]:
    for step in block.body:
        read = step.list_vars()
        if isinstance(step, ir.Assign):
            read.remove(step.target)
        if names := [x.name for x in read if x.name not in known and not x.is_temp]:
            yield id(step), names
        if isinstance(step, ir.Assign):
            known.add(step.target.name)
