"""Several numbers side by side in a register, for the few loops that decide a game's speed.

    x = load(bullets.x, start, 16) + load(bullets.vx, start, 16)
    store(bullets.x, start, x)
    outside = bits_of(abs(x) > 200)

The operators work element by element, and in the vector's own type, to which a plain number is
converted. There is no `+=`. In Python a vector is a NumPy array; in a kernel it is one of LLVM's,
which fits it to the registers of any CPU. Arrays are flat and contiguous, and counts are constants.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, config
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model
from numpy.typing import NDArray

from igroteka.engine.compiler import inlined
from igroteka.engine.primitives import WORD, count_bits, instruction

Vector = Any

_INDEX = ir.IntType(32)


def cpu_has(feature: str) -> bool:
    features = config.CPU_FEATURES
    if features is None:
        features = binding.get_host_cpu_features().flatten() if config.ENABLE_AVX else ""
    return f"+{feature}" in features.split(",")


# Numbers of 32 bits that a loop should take at once. With more it would run out of registers.
_HAS_AVX512 = cpu_has("avx512f")
REGISTER_WIDTH = 16 if _HAS_AVX512 else 8


class _Array(np.ndarray[Any, Any]):
    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **_: Any) -> Any:
        with np.errstate(all="ignore"):
            result = getattr(ufunc, method)(*(np.asarray(x).astype(self.dtype) for x in inputs))
        return result.view(_Array) if np.ndim(result) else result


class _Kind(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"{count} times {element}")


@register_model(_Kind)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Kind) -> None:
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def in_every_element(builder: Any, value: Any, count: int) -> Any:
    kind = ir.VectorType(value.type, count)
    first = builder.insert_element(kind(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, count)(None))


def _spread(context: Any, builder: Any, given: Any, kind: _Kind, value: Any) -> Any:
    return in_every_element(builder, context.cast(builder, value, given, kind.element), kind.count)


for _plain in (types.Number, types.Boolean):
    lower_cast(_plain, _Kind)(_spread)


def _shared(*kinds: Any) -> _Kind | None:
    """The one kind of vector among these, if all others are plain numbers."""
    others = {kind for kind in kinds if not isinstance(kind, types.Number | types.Boolean)}
    return kind if len(others) == 1 and isinstance(kind := others.pop(), _Kind) else None


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """LLVM completes an intrinsic's name by its types."""
    kind = ir.FunctionType(result, [each.type for each in args])
    suffix = "".join(filter(str.isalnum, str(kind)))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
    return builder.call(function, args)


def _x86(builder: Any, name: str, *args: Any) -> Any:
    """One of x86's own instructions, whose result is like its first argument."""
    kind = ir.FunctionType(args[0].type, [each.type for each in args])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.{name}")
    return builder.call(function, args)


# LLVM's names: for signed numbers, for unsigned ones and flags, and for floats.
_ARITHMETIC = {
    operator.add: ("add", "add", "fadd"),
    operator.sub: ("sub", "sub", "fsub"),
    operator.mul: ("mul", "mul", "fmul"),
    operator.truediv: (None, None, "fdiv"),
    operator.and_: ("and_", "and_", None),
    operator.or_: ("or_", "or_", None),
    operator.xor: ("xor", "xor", None),
    operator.lshift: ("shl", "shl", None),
    operator.rshift: ("ashr", "lshr", None),
    operator.neg: ("neg", "neg", "fneg"),
    operator.invert: ("not_", "not_", None),
}
_COMPARISONS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
}
_COMPARERS = "icmp_signed", "icmp_unsigned", "fcmp_ordered"


def _family(kind: _Kind) -> int:
    if isinstance(kind.element, types.Float):
        return 2
    return 0 if getattr(kind.element, "signed", False) else 1


def _teach(function: Any) -> None:
    names, symbol = _ARITHMETIC.get(function, _COMPARERS), _COMPARISONS.get(function)

    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, kws: Any) -> Any:
            if (kind := _shared(*args)) is None or names[_family(kind)] is None:
                return None
            return (_Kind(types.boolean, kind.count) if symbol else kind)(*[kind] * len(args))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = signature.args[0]
        if function is not abs:
            return getattr(builder, names[_family(kind)] or "")(*filter(None, [symbol]), *args)
        if isinstance(kind.element, types.Float):
            return _call(builder, "fabs", args[0].type, *args)
        return _call(builder, "abs", args[0].type, *args, cgutils.false_bit)

    infer_global(function)(Typing)
    lower_builtin(function, _Kind)(lower_builtin(function, _Kind, _Kind)(emit))


for _function in (*_ARITHMETIC, *_COMPARISONS, abs):
    _teach(_function)


def address(context: Any, builder: Any, signature: Any, args: Any, place: int, kind: Any) -> Any:
    """A pointer to a vector in the array `args[place]`, at the element `args[place + 1]`."""
    array = context.make_array(signature.args[place])(context, builder, args[place])
    start = context.cast(builder, args[place + 1], signature.args[place + 1], types.int64)
    if context.enable_boundscheck:
        bits = 8 * kind.count * context.get_abi_sizeof(kind.element)
        last = builder.add(start, WORD((bits - 1) // signature.args[place].dtype.bitwidth))
        for index in (start, last):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [start]), kind.as_pointer())


def load(array: NDArray[Any], start: int, count: int) -> Vector:
    if not 0 <= start <= len(array) - count:
        raise IndexError("index is out of bounds")
    return array[start : start + count].copy().view(_Array)


def _type_load(array: Any, start: Any, count: Any) -> Any:
    flat = array.ndim == 1 and array.layout == "C"
    known = isinstance(count, types.IntegerLiteral)
    return _Kind(array.dtype, count.literal_value) if flat and known else None


@instruction(load, _type_load)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = context.get_value_type(signature.return_type)
    return builder.load(address(context, builder, signature, args, 0, kind), align=1, typ=kind)


def store(array: NDArray[Any], start: int, vector: Vector) -> None:
    array[start : start + len(vector)] = vector


@instruction(store, lambda array, start, x: types.none if array.dtype == x.element else None)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], address(context, builder, signature, args, 0, args[2].type), align=1)
    return context.get_dummy_value()


def pick(table: NDArray[Any], places: Vector) -> Vector:
    """The table's elements at these places. Narrow ones are read as 32 bits, so leave room."""
    return table[np.asarray(places)].view(_Array)


@instruction(pick, lambda table, places: _Kind(table.dtype, places.count))
def _pick(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, places = context.make_array(signature.args[0])(context, builder, args[0]), args[1]
    kind, count = context.get_value_type(signature.return_type), places.type.count
    if context.enable_boundscheck:
        highest = _call(builder, "vector.reduce.umax", places.type.element, places)
        cgutils.do_boundscheck(context, builder, builder.zext(highest, WORD), table.nitems)
    if not _HAS_AVX512:  # LLVM's own gather would hold 64-bit addresses, in twice the registers
        found = kind(None)
        for index in map(_INDEX, range(count)):
            place = builder.zext(builder.extract_element(places, index), WORD)
            value = builder.load(builder.gep(table.data, [place]))
            found = builder.insert_element(found, value, index)
        return found
    addresses = builder.gep(table.data, [places], source_etype=kind.element)
    addresses.type = ir.VectorType(ir.PointerType(), count)
    every = ir.VectorType(ir.IntType(1), count)([1] * count)
    read = kind if signature.args[0].dtype.bitwidth >= 32 else ir.VectorType(_INDEX, count)
    return builder.trunc(_call(builder, "masked.gather", read, addresses, every, read(None)), kind)


def shuffled(vector: Vector, places: Vector) -> Vector:
    """The elements at these places, counted round. It is many times faster than `pick`.

    Both have numbers of 32 bits, and the same count, which is a power of two.
    """
    return vector[np.asarray(places) % len(vector)]


def _type_shuffled(vector: Any, places: Any) -> Any:
    fits = vector.element.bitwidth == places.element.bitwidth == 32 and vector.count == places.count
    return vector if fits else None


_SHUFFLES = {8: ("avx2", "avx2.permd"), 16: ("avx512f", "avx512.permvar.si.512")}  # by count


@instruction(shuffled, _type_shuffled)
def _shuffled(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (vector, places), kind = args, args[1].type
    feature, name = _SHUFFLES.get(kind.count, ("", ""))
    if feature and cpu_has(feature):
        found = _x86(builder, name, builder.bitcast(vector, kind), places)
        return builder.bitcast(found, vector.type)
    found = vector
    for index in map(_INDEX, range(kind.count)):
        place = builder.urem(builder.extract_element(places, index), _INDEX(kind.count))
        found = builder.insert_element(found, builder.extract_element(vector, place), index)
    return found


def scatter(array: NDArray[Any], places: Vector, value: int) -> None:
    """Write one value at each of these places."""
    array[np.asarray(places)] = value


@instruction(scatter, lambda array, places, value: types.none)
def _scatter(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    value = context.cast(builder, args[2], signature.args[2], signature.args[0].dtype)
    for index in range(signature.args[1].count):
        place = builder.zext(builder.extract_element(args[1], _INDEX(index)), WORD)
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, place, array.nitems)
        builder.store(value, builder.gep(array.data, [place]))
    return context.get_dummy_value()


def same(value: Any, count: int) -> Vector:
    """A vector of the value's own type."""
    return np.full(count, value).view(_Array)


def _type_same(value: Any, count: Any) -> Any:
    known = isinstance(count, types.IntegerLiteral)
    return _Kind(types.unliteral(value), count.literal_value) if known else None


@instruction(same, _type_same)
def _same(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return in_every_element(builder, args[0], signature.return_type.count)


def repeated(vector: Vector, head: int, times: int) -> Vector:
    """The first `head` elements, so many times over."""
    return np.tile(vector[:head], times)


def _type_repeated(vector: Any, head: Any, times: Any) -> Any:
    known = isinstance(head, types.IntegerLiteral) and isinstance(times, types.IntegerLiteral)
    return _Kind(vector.element, head.literal_value * times.literal_value) if known else None


@instruction(repeated, _type_repeated)
def _repeated(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    order = [
        index % signature.args[1].literal_value for index in range(signature.return_type.count)
    ]
    return builder.shuffle_vector(args[0], args[0], ir.VectorType(_INDEX, len(order))(order))


def convert(vector: Vector, element: Any) -> Vector:
    """To another of NumPy's types. A float is cut, and must fit; a whole number wraps round."""
    return vector.astype(element)


@instruction(convert, lambda vector, element: _Kind(element.instance_type, vector.count))
def _convert(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    old, new = signature.args[0], signature.return_type
    grows = getattr(old.element, "bitwidth", 1) < new.element.bitwidth
    if isinstance(new.element, types.Float):
        name = ("sitofp", "uitofp", "fpext" if grows else "fptrunc")[_family(old)]
    elif isinstance(old.element, types.Float):
        name = ("fptosi", "fptoui")[_family(new)]
    else:
        name = ("sext", "zext")[_family(old)] if grows else "trunc"
    return getattr(builder, name)(args[0], context.get_value_type(new))


def where(flags: Vector, if_true: Any, if_false: Any) -> Vector:
    """At least one of the two is a vector."""
    element = (if_true if isinstance(if_true, _Array) else if_false).dtype
    choices = (np.asarray(choice).astype(element) for choice in (if_true, if_false))
    return np.where(flags, *choices).view(_Array)


@instruction(where, lambda flags, if_true, if_false: _shared(if_true, if_false))
def _where(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    pairs = zip(args[1:], signature.args[1:], strict=True)
    return builder.select(
        args[0], *(context.cast(builder, *x, signature.return_type) for x in pairs)
    )


def if_less(left: float, right: float, if_so: float, if_not: float) -> float:
    """A choice between plain floats with no branch. On x86 `either` would still make one."""
    return if_so if left < right else if_not


@instruction(if_less, lambda left, right, if_so, if_not: types.float64)
def _if_less(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    pairs = zip(args, signature.args, strict=True)
    floats = [context.cast(builder, *each, types.float64) for each in pairs]
    if not cpu_has("sse4.1"):
        return builder.select(builder.fcmp_ordered("<", *floats[:2]), *floats[2:])
    kind = ir.VectorType(ir.DoubleType(), 2)
    left, right, if_so, if_not = (
        builder.insert_element(kind(ir.Undefined), each, _INDEX(0)) for each in floats
    )
    less = _x86(builder, "sse2.cmp.sd", left, right, ir.IntType(8)(1))  # 1 stands for <
    return builder.extract_element(_x86(builder, "sse41.blendvpd", if_not, if_so, less), _INDEX(0))


def bits_of(flags: Vector) -> int:
    """A bit for each of up to 64 flags. With it a loop visits the few elements that need more."""
    return sum(1 << index for index in np.flatnonzero(flags).tolist())


@instruction(bits_of, lambda flags: types.int64 if flags.element == types.boolean else None)
def _bits_of(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.zext(builder.bitcast(args[0], ir.IntType(args[0].type.count)), WORD)


def ones_in(vector: Vector) -> Vector:
    """How many bits of each unsigned number are set."""
    return np.bitwise_count(np.asarray(vector)).astype(vector.dtype).view(_Array)


@instruction(ones_in, lambda vector: vector)
def _ones_in(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _call(builder, "ctpop", args[0].type, *args)


def least(vector: Vector) -> Any:
    """Of signed whole numbers."""
    return np.asarray(vector).min()


@instruction(least, lambda vector: vector.element if _family(vector) == 0 else None)
def _least(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _call(builder, "vector.reduce.smin", args[0].type.element, *args)


def total_of(vector: Vector) -> Any:
    """Of whole numbers, in their own type."""
    return np.asarray(vector).sum(dtype=vector.dtype)


@instruction(total_of, lambda vector: vector.element if _family(vector) < 2 else None)
def _total_of(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _call(builder, "vector.reduce.add", args[0].type.element, *args)


_COUNTING = np.arange(64, dtype=np.int32)


@inlined
def numbered(first: int, count: int) -> Vector:
    """`first`, `first + 1` and so on, as int32."""
    return load(_COUNTING, 0, count) + first


# For each byte, the places of its set bits.
_SET_BITS = [[i for i in range(8) if (byte >> i) & 1] for byte in range(256)]
RISING, FALLING = (
    np.array([(bits[::way] + [0] * 8)[:8] for bits in _SET_BITS], np.uint8) for way in (1, -1)
)


@inlined
def places_of(bits: int, order: Any) -> Vector:
    """Those of the set ones of the low 8 bits, then zeros. The order is `RISING` or `FALLING`."""
    return convert(load(order[bits & 255], 0, 8), np.int32)


@inlined
def list_bits(places: NDArray[np.int32], count: int, bits: int, first: int, order: Any) -> int:
    """Add to a list `first + i` for each set one of the low 8 bits, and return its new length.

    It has no branch to miss, and needs room for 8.
    """
    store(places, count, places_of(bits, order) + first)
    return count + count_bits(bits & 255)


@inlined
def lesser(vector: Vector, other: Any) -> Vector:
    return where(vector < other, vector, other)


@inlined
def greater(vector: Vector, other: Any) -> Vector:
    return where(vector > other, vector, other)
