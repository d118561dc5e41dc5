"""Single machine operations that numba has no words for.

Each is a plain Python function, followed by the instruction that stands for it in a kernel.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

WORD = ir.IntType(64)

T = TypeVar("T")
Emit = Callable[[Any, Any, Any, Any], Any]


def instruction(function: Callable[..., Any], typer: Callable[..., Any]) -> Callable[[Emit], Emit]:
    """Have kernels emit code in place of a call; `typer` gives the result's type."""

    def register(emit: Emit) -> Emit:
        type_callable(function)(lambda context: typer)
        lower_builtin(function, types.VarArg(types.Any))(emit)
        return emit

    return register


def wide(value: Any) -> int:
    """An array element as a 64-bit integer, so that arithmetic on it cannot wrap or turn float."""
    return int(value)


@instruction(wide, lambda value: types.int64)
def _wide(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.cast(builder, args[0], signature.args[0], types.int64)


def double(value: Any) -> float:
    """An array element as a 64-bit float: in a kernel `float()` leaves a narrow one narrow."""
    return float(value)


@instruction(double, lambda value: types.float64)
def _double(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.cast(builder, args[0], signature.args[0], types.float64)


def either(condition: Any, if_true: T, if_false: T) -> T:
    """A choice that is never made a branch: for conditions that follow an agent's whims."""
    return if_true if condition else if_false


@instruction(either, lambda condition, if_true, if_false: types.unliteral(if_true))
def _either(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kinds = types.boolean, signature.return_type, signature.return_type
    parts = (context.cast(builder, *each) for each in zip(args, signature.args, kinds, strict=True))
    choice = builder.select(*parts)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


def count_bits(value: int) -> int:
    """How many of the 64 bits are set."""
    return (int(value) & (2**64 - 1)).bit_count()


@instruction(count_bits, lambda value: types.int64)
def _count_bits(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(_wide(context, builder, signature, args))


def prefetch(records: NDArray[Any], index: int, head: int) -> None:
    """Have so many bytes of a record on their way to the cache. It need not exist."""


@instruction(prefetch, lambda _, __, head: types.none if isinstance(head, types.Literal) else None)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    start = builder.gep(array.data, [args[1]])
    size, head = _item_size(context, signature.args[0]), signature.args[2].literal_value
    # The CPU fetches small records ahead by itself.
    for offset in range(0, min(size, head) * (size >= 1024), 64):
        _fetch(builder, start, WORD(offset))
    return context.get_dummy_value()


def prefetch_byte(record: Any, offset: int) -> None:
    """The same for the cache line of one byte, which may lie past the record's end."""


@instruction(prefetch_byte, lambda record, offset: types.none)
def _prefetch_byte(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    _fetch(builder, args[0], context.cast(builder, args[1], signature.args[1], types.int64))
    return context.get_dummy_value()


def _fetch(builder: Any, start: Any, offset: Any) -> None:
    byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    place = builder.gep(builder.bitcast(start, byte), [offset])
    builder.call(fetch, [place, flag(0), flag(3), flag(1)])


def clear(target: Any) -> None:
    """Set every byte of a record or of a contiguous array to zero."""
    if isinstance(target, np.ndarray):
        target[...] = 0
    else:
        for name in target.dtype.names:
            target[name] = 0


def _type_clear(target: Any) -> Any:
    return types.none if isinstance(target, types.Record) or target.layout == "C" else None


@instruction(clear, _type_clear)
def _clear(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    if isinstance(kind, types.Record):
        start, size = args[0], WORD(kind.size)
        if 0 < kind.size <= 1024:  # LLVM would call out to C for these
            zeros = ir.VectorType(ir.IntType(8), kind.size)
            builder.store(zeros(None), builder.bitcast(start, zeros.as_pointer()), align=1)
            return context.get_dummy_value()
    else:
        array = context.make_array(kind)(context, builder, args[0])
        start, size = array.data, builder.mul(array.nitems, WORD(_item_size(context, kind)))
    cgutils.memset(builder, start, size, 0)
    return context.get_dummy_value()


def clear_bytes(record: Any, start: int, count: int) -> None:
    np.frombuffer(np.asarray(record).data, np.uint8)[start : start + count] = 0


@instruction(clear_bytes, lambda record, start, count: types.none)
def _clear_bytes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cgutils.memset(builder, cgutils.pointer_add(builder, args[0], args[1]), args[2], 0)
    return context.get_dummy_value()


def copy_bytes(target: Any, source: Any, start: int, count: int) -> None:
    """Between two different records of one kind."""
    to, own = (np.frombuffer(np.asarray(each).data, np.uint8) for each in (target, source))
    to[start : start + count] = own[start : start + count]


@instruction(copy_bytes, lambda target, source, start, count: types.none)
def _copy_bytes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    target, source = (cgutils.pointer_add(builder, record, args[2]) for record in args[:2])
    cgutils.raw_memcpy(builder, target, source, args[3], 1)
    return context.get_dummy_value()


def whole_at(record: Any, offset: int) -> int:
    """The `int` field that begins at this byte."""
    return int(np.frombuffer(np.asarray(record).data, np.int64, 1, offset)[0])


@instruction(whole_at, lambda record, offset: types.int64)
def _whole_at(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(cgutils.pointer_add(builder, args[0], args[1], WORD.as_pointer()))


def copy_record(target: Any, source: Any) -> None:
    """Overwrite a record with another of its kind."""
    for name in target.dtype.names:
        target[name] = source[name]


@instruction(copy_record, lambda target, source: types.none if target == source else None)
def _copy_record(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cgutils.raw_memmove(builder, args[0], args[1], WORD(signature.args[0].size), 1)
    return context.get_dummy_value()


def copy_items(
    target: NDArray[Any], start: int, source: NDArray[Any], source_start: int, count: int
) -> None:
    """Copy a run of elements between two different flat arrays of one type.

    With a constant count this is one or two vector moves, where a loop moves an element at a time.
    """
    for i in range(count):
        target[start + i] = source[source_start + i]


def _type_copy_items(target: Any, start: Any, source: Any, source_start: Any, count: Any) -> Any:
    flat = all(array.ndim == 1 and array.layout == "C" for array in (target, source))
    return types.none if flat and target.dtype == source.dtype else None


@instruction(copy_items, _type_copy_items)
def _copy_items(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    def number(position: int) -> Any:
        return context.cast(builder, args[position], signature.args[position], types.int64)

    def address(position: int) -> Any:
        array = context.make_array(signature.args[position])(context, builder, args[position])
        first = number(position + 1)
        if context.enable_boundscheck:
            for index in (first, builder.add(first, builder.sub(number(4), WORD(1)))):
                cgutils.do_boundscheck(context, builder, index, array.nitems)
        return builder.gep(array.data, [first])

    size = _item_size(context, signature.args[0])
    cgutils.raw_memcpy(builder, address(0), address(2), number(4), size)
    return context.get_dummy_value()


def _item_size(context: Any, array: Any) -> int:
    return int(context.get_abi_sizeof(context.get_data_type(array.dtype)))


def highest_bit(value: int) -> int:
    """The place of the highest of the 64 bits that is set. The number must not be 0."""
    return (int(value) & (2**64 - 1)).bit_length() - 1


@instruction(highest_bit, lambda value: types.int64)
def _highest_bit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    zeros = builder.ctlz(_wide(context, builder, signature, args), ir.IntType(1)(1))
    return builder.sub(WORD(63), zeros)


def lowest_bit(value: int) -> int:
    """The place of the lowest set bit of a number that is not 0."""
    return highest_bit(int(value) & -int(value))


@instruction(lowest_bit, lambda value: types.int64)
def _lowest_bit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.cttz(_wide(context, builder, signature, args), ir.IntType(1)(1))


def flat(array: NDArray[Any]) -> NDArray[Any]:
    """A contiguous array as one row. numba's `reshape` calls out to C for that."""
    return array.reshape(-1)


@instruction(flat, lambda array: types.Array(array.dtype, 1, "C") if array.layout == "C" else None)
def _flat(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return _row(context, builder, signature.return_type, array.data, array.nitems)


def _row(context: Any, builder: Any, kind: Any, data: Any, count: Any) -> Any:
    array, size = context.make_array(kind)(context, builder), WORD(_item_size(context, kind))
    context.populate_array(
        array, data=data, shape=[count], strides=[size], itemsize=size, meminfo=None
    )
    return array._getvalue()


def local_flags(count: int) -> NDArray[np.int8]:
    """Bytes with old data in them, which last until the calling function returns."""
    return np.empty(count, np.int8)


@instruction(local_flags, lambda count: types.int8[::1])
def _local_flags(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = builder.alloca(ir.IntType(8), args[0])
    return _row(context, builder, signature.return_type, data, args[0])
