"""From typed code to LLVM's, in far fewer instructions than numba would write.

Nothing counts references, so a variable is a plain value. Only in a safe function does an index
count from an array's end, as that costs three instructions and hides neighbouring elements from
the optimiser. Elsewhere a negative index is a bug, which a bounds check names with its line.
"""

import functools
import inspect
import operator
import uuid
from typing import Any, NamedTuple

from llvmlite import ir as llvm
from numba import types
from numba.core import analysis, callconv, cgutils, errors, ir
from numba.core.cpu import CPUContext
from numba.core.lowering import Lower
from numba.core.targetconfig import ConfigStack
from numba.cpython.builtins import do_minmax

from igroteka.engine import slips
from igroteka.engine.compiler.pipeline import Call, Part

_WORD, _INDEX = llvm.IntType(64), llvm.IntType(32)
_LARGE = 2000  # instructions: merged into its callers, so much would be optimised again in each
_DATA, _SHAPE = 4, 5  # places in numba's struct for an array


class Code(NamedTuple):
    name: str
    text: str  # of a module with that one function
    needs: list[Any]  # the `Code` of its callees, and numba's libraries
    may_raise: bool
    size: int  # the instructions that it may add to a caller


def code_of(part: Part) -> Code:
    if part.code is None:
        try:
            with ConfigStack().enter(part.state.flags):
                part.code = _Lower(part).write()
        except Exception as error:
            slips.note_failure(part.state.func_id.code, error)
            raise
        part.state.func_ir = part.state.typemap = part.state.calltypes = None
    code: Code = part.code
    return code


def call_part(context: Any, builder: Any, part: Part, values: Any, lent: Any = None) -> Any:
    """`lent` has the addresses of tuples that are in memory already, by their values' ids."""
    code, kinds = code_of(part), part.state.args
    function = cgutils.get_or_insert_function(builder.module, _type_of(context, part), code.name)
    slot, error = (cgutils.alloca_once(builder, x.type.pointee) for x in function.args[:2])
    if part.state.func_id.code.co_flags & inspect.CO_VARARGS:  # numba hands these over as a struct
        rest = cgutils.unpack_tuple(builder, values[-1], len(kinds[-1]))
        values = [*values[:-1], context.make_tuple(builder, kinds[-1], rest)]
    passed = [
        (lent or {}).get(id(value)) or cgutils.alloca_once_value(builder, value)
        if _goes_by_address(kind)
        else value
        for kind, value in zip(kinds, values, strict=True)
    ]
    status = builder.call(function, [slot, error, *passed])
    if code.may_raise:
        status = context.call_conv._get_return_status(builder, status, builder.load(error))
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
    return builder.load(slot)


def _goes_by_address(kind: Any) -> bool:
    """A world would be seven arguments for each of its arrays."""
    return isinstance(kind, types.BaseTuple) and any(isinstance(x, types.Array) for x in kind)


def _type_of(context: Any, part: Part) -> Any:
    """As numba's own functions, it returns a status, and first takes where to put its results."""
    kinds = [(kind, context.get_value_type(kind)) for kind in part.state.args]
    passed = [value.as_pointer() if _goes_by_address(kind) else value for kind, value in kinds]
    results = context.get_value_type(part.state.return_type), callconv.excinfo_ptr_t
    return llvm.FunctionType(callconv.errcode_t, [x.as_pointer() for x in results] + passed)


class _Located(callconv.CPUCallConv):  # type: ignore[misc]
    """Gives each exception a traceback to the line that is being compiled."""

    def build_excinfo_struct(self, exc: Any, exc_args: Any, loc: Any, func_name: Any) -> Any:
        lower = self.context.lower
        code = lower.func_ir.func_id.code
        return exc, exc_args, (code.co_name, code.co_filename, lower.loc.line)


class _Context(CPUContext):  # type: ignore[misc]
    call_conv = functools.cached_property(_Located)

    def make_constant_array(self, builder: Any, kind: Any, array: Any) -> Any:
        """A table begins on a cache line, so that no load of a vector straddles two."""
        known = set(builder.module.globals)
        value = super().make_constant_array(builder, kind, array)
        for name in builder.module.globals.keys() - known:
            builder.module.globals[name].align = 64
        return value


class _Lower(Lower):  # type: ignore[misc]
    """It also stands in for numba's library, its description of a function and its debugger."""

    generator_info = None

    def __init__(self, part: Part) -> None:
        self.part, self.state, self.func_ir = part, part.state, part.state.func_ir
        self.typemap, self.calltypes = self.state.typemap, self.state.calltypes
        self.fndesc = self.debuginfo = self
        self.context = self.state.targetctx.subtarget()
        self.context.__class__, self.context.lower = _Context, self
        vars(self.context).pop("call_conv", None)
        self.needs: list[Any] = []
        self.values: dict[str, Any] = {}
        self.lent: dict[int, Any] = {}
        self.defn_loc, self._loc_notify_registry = self.func_ir.loc, ()

    def write(self) -> Code:
        name = f"{self.state.func_id.code.co_name.encode('ascii', 'replace').decode()}"
        name = f"{name}.{uuid.uuid4().hex[:8]}"
        module = self.context.create_module(name)
        self.function = llvm.Function(module, _type_of(self.context, self.part), name)
        self.builder = llvm.IRBuilder(self.function.append_basic_block())
        self.fnargs = list(map(self._receive, self.state.args, self.function.args[2:]))
        with self.context.push_code_library(self):
            self._write_blocks()
        ends = (block.terminator for block in self.function.blocks)
        may_raise = any(end.opname == "ret" and end not in self.returns for end in ends)
        size = sum(len(block.instructions) for block in self.function.blocks)
        size += sum(need.size for need in self.needs if isinstance(need, Code))
        if self.part.mark.inlined:
            self.function.attributes.add("alwaysinline")
        elif size > _LARGE:
            self.function.attributes.add("noinline")
            size = 0
        return Code(name, cgutils.normalize_ir_text(str(module)), self.needs, may_raise, size)

    def _receive(self, kind: Any, argument: Any) -> Any:
        if not _goes_by_address(kind):
            return argument
        argument.add_attribute("noalias")
        value = self.builder.load(argument)
        self.lent[id(value)] = argument
        return value

    def _write_blocks(self) -> None:
        """Each after those that define its variables."""
        blocks, builder = self.func_ir.blocks, self.builder
        order = analysis.compute_cfg_from_blocks(blocks).topo_order()
        self.blkmap = {label: self.function.append_basic_block() for label in order}
        self.returns: list[Any] = []
        builder.branch(self.blkmap[order[0]])
        phis, ends = [], {}
        for label in order:
            builder.position_at_end(self.blkmap[label])
            for step in blocks[label].body:
                self.loc = step.loc
                if getattr(getattr(step, "value", None), "op", None) == "phi":
                    kind = self.typeof(step.target.name)
                    phi = builder.phi(self.context.get_value_type(kind))
                    self.values[step.target.name] = phi
                    phis.append((phi, kind, step.value))
                else:
                    self._write_step(step)
            ends[label] = builder.block
            if any(target in ends for target in step.get_targets()):
                builder.block.terminator.set_metadata("llvm.loop", _short_loop(builder.module))
        self._join(phis, ends)

    def _join(self, phis: list[Any], ends: dict[int, Any]) -> None:
        """Give each variable that several blocks set its values. A cast may add blocks."""
        arrivals = []
        for phi, kind, merge in phis:
            for source, label in zip(merge.incoming_values, merge.incoming_blocks, strict=True):
                if label in ends:
                    last, ends[label].terminator = ends[label].instructions.pop(), None
                    self.builder.position_at_end(ends[label])
                    known = source is not ir.UNDEFINED
                    value = self._cast_var(source, kind) if known else phi.type(None)
                    self.builder._set_terminator(last)
                    ends[label] = self.builder.block
                    arrivals.append((phi, value, label))
        for phi, value, label in arrivals:
            phi.add_incoming(value, ends[label])

    def _write_step(self, step: Any) -> None:
        try:
            if isinstance(step, ir.Assign):
                name = step.target.name
                self.values[name] = self.lower_assign(self.typeof(name), step)
            elif isinstance(step, ir.Return):
                self.builder.store(self.loadvar(step.value.name), self.function.args[0])
                self.returns.append(self.builder.ret(callconv.RETCODE_OK))
            elif isinstance(step, ir.StaticSetItem) and self._is_numbered(step.target, step):
                self.lower_setitem(step.target, step.index_var, step.value, self.calltypes[step])
            elif not isinstance(step, ir.Del):
                self.lower_inst(step)
        except errors.NumbaError as error:
            error.loc = error.loc or step.loc
            raise

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "static_getitem" and self._is_numbered(expr.value, expr):
            return self.lower_getitem(resty, expr, expr.value, expr.index_var, self.calltypes[expr])
        record = self.typeof(expr.value.name) if expr.op == "getattr" else None
        if isinstance(record, types.Record) and isinstance(resty, types.NestedArray):
            return self._field(self.loadvar(expr.value.name), record.offset(expr.attr), resty)
        return super().lower_expr(resty, expr)

    def _field(self, record: Any, offset: int, kind: Any) -> Any:
        """An array inside a record."""
        struct, builder = self.context.get_value_type(kind), self.builder
        sizes = kind.nitems, kind.strides[-1]
        rest = struct([None, None, *sizes, None, list(kind.shape), list(kind.strides)])
        data = cgutils.get_record_member(builder, record, offset, struct.elements[_DATA].pointee)
        return builder.insert_value(rest, data, _DATA)

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not self._is_array(value):
            return super().lower_getitem(resty, expr, value, index, signature)
        if (address := self._element(value, index)) is None:
            return super().lower_getitem(resty, expr, value, index, self._indexed(signature))
        kind = self.typeof(value.name)
        element = self.context.unpack_value(self.builder, kind.dtype, address, _alignment(kind))
        return self.context.cast(self.builder, element, kind.dtype, resty)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        if not self._is_array(target):
            return super().lower_setitem(target, index, value, signature)
        if (address := self._element(target, index)) is None:
            return super().lower_setitem(target, index, value, self._indexed(signature))
        kind, given = self.typeof(target.name), signature.args[2]
        element = self.context.cast(self.builder, self._cast_var(value, given), given, kind.dtype)
        return self.context.pack_value(self.builder, kind.dtype, element, address, _alignment(kind))

    def _indexed(self, signature: Any) -> Any:
        return signature if self.part.mark.safe else _unsigned(signature)

    def _is_array(self, variable: Any) -> bool:
        return isinstance(self.typeof(variable.name), types.Array)

    def _is_numbered(self, variable: Any, step: Any) -> bool:
        """Whether a constant index is one into an array, and not the name of a field."""
        return self._is_array(variable) and bool(step.index_var) and not isinstance(step.index, str)

    def _element(self, variable: Any, index: Any) -> Any:
        """Its address; or `None` unless these are numbers for all axes of a contiguous array."""
        if not (safe := self.part.mark.safe):
            slips.refuse_counting_from_the_end(self.state, index, self.loc)
        kind, given, builder = self.typeof(variable.name), self.typeof(index.name), self.builder
        several = isinstance(given, types.BaseTuple)
        kinds = tuple(given) if several else (given,)
        whole = all(isinstance(each, types.Integer | types.IntEnumMember) for each in kinds)
        if not whole or len(kinds) != kind.ndim or kind.layout != "C":
            return None
        array, places, offset = self.loadvar(variable.name), self.loadvar(index.name), None
        for axis, each in enumerate(kinds):
            place = builder.extract_value(places, axis) if several else places
            place = self.context.cast(builder, place, each, types.int64)
            if axis or safe or self.context.enable_boundscheck:
                size = builder.extract_value(array, [_SHAPE, axis])
            if safe:
                from_the_end = builder.icmp_signed("<", place, _WORD(0))
                place = builder.select(from_the_end, builder.add(place, size), place)
            if self.context.enable_boundscheck:
                cgutils.do_boundscheck(self.context, builder, place, size, axis)
            offset = builder.add(builder.mul(offset, size), place) if axis else place
        return builder.gep(builder.extract_value(array, _DATA), [offset or _WORD(0)], inbounds=True)

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        if op is operator.pow:  # a constant power is written out
            return super().lower_binop(resty, expr, op)
        typing, signature = self.state.typingctx, self.calltypes[expr]
        values = list(map(self._cast_var, (expr.lhs, expr.rhs), signature.args))
        function = typing.resolve_value_type(op)
        call = typing.resolve_function_type(function, signature.args, {})
        result = self.context.get_function(function, call)(self.builder, values)
        return self.context.cast(self.builder, result, signature.return_type, resty)

    def _lower_call_normal(self, fnty: Any, expr: Any, signature: Any) -> Any:
        if not isinstance(signature, Call):
            return super()._lower_call_normal(fnty, expr, signature)
        values = self.fold_call_args(fnty, signature, expr.args, expr.vararg, expr.kws)
        if isinstance(callee := signature.callee, Part):
            self.needs.append(code_of(callee))
            return call_part(self.context, self.builder, callee, values, self.lent)
        if callee is int:
            return self.context.cast(self.builder, *values, *signature.args, signature.return_type)
        beats = operator.lt if callee is min else operator.gt
        return do_minmax(self.context, self.builder, signature.args, values, beats)

    def loadvar(self, name: str) -> Any:
        return self.values[name]

    def add_linking_library(self, library: Any) -> None:
        self.needs.append(library)

    def mark_location(self, builder: Any, line: int) -> None:
        pass


def _short_loop(module: Any) -> Any:
    """Most loops of a game are short. Unrolled, they would only have more branches to miss."""
    wishes = ["llvm.loop.unroll.runtime.disable"], ["llvm.loop.interleave.count", _INDEX(1)]
    nodes = [module.add_metadata(wish) for wish in wishes]
    loop = llvm.MDValue(module, nodes, str(len(module.metadata)))
    loop.operands = (loop, *nodes)  # that is how LLVM tells one loop from another
    return loop


def _alignment(array: Any) -> int | None:
    return None if array.aligned else 1


def _unsigned(signature: Any) -> Any:
    def unsigned(kind: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return types.Tuple.from_types([unsigned(part) for part in kind])
        return types.uintp if isinstance(kind, types.Integer) else kind

    array, index, *value = signature.args
    return signature.replace(args=(array, unsigned(index), *value))
