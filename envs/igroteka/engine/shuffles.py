"""Operations on a run of array elements at once, which the compiler does not find by itself.

As in `primitives`, each is a plain Python function, followed by what stands for it in a kernel.
Arrays are flat and contiguous.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from igroteka.engine.primitives import WORD, instruction
from igroteka.engine.simd import address, cpu_has, in_every_element

RUN = 64  # bytes in the widest register

_BYTE, _INDEX = ir.IntType(8), ir.IntType(32)


def _load(context: Any, builder: Any, signature: Any, args: Any, place: int, count: int) -> Any:
    kind = ir.VectorType(_BYTE, count)
    return builder.load(address(context, builder, signature, args, place, kind), align=1, typ=kind)


def _store(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    """Into the first argument."""
    builder.store(vector, address(context, builder, signature, args, 0, vector.type), align=1)
    return context.get_dummy_value()


def _pick(builder: Any, vector: Any, places: Sequence[int], other: Any = None) -> Any:
    order = ir.VectorType(_INDEX, len(places))([int(place) for place in places])
    return builder.shuffle_vector(vector, vector if other is None else other, order)


def read_word(array: NDArray[Any], start: int) -> int:
    """The eight bytes from an element on, as one little-endian number."""
    return int.from_bytes(array[start:].tobytes()[:8], "little", signed=True)


@instruction(read_word, lambda array, start: types.int64)
def _read_word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.bitcast(_load(context, builder, signature, args, 0, 8), WORD)


def write_word(array: NDArray[Any], start: int, word: int) -> None:
    items = np.array([word], np.int64).view(array.dtype)
    array[start : start + len(items)] = items


@instruction(write_word, lambda array, start, word: types.none if word == types.int64 else None)
def _write_word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _store(
        context, builder, signature, args, builder.bitcast(args[2], ir.VectorType(_BYTE, 8))
    )


def bit_spreader(bits: Sequence[int]) -> Callable[[NDArray[Any], int, NDArray[Any], int], None]:
    """A function `(target, at, source, start)` that writes a 0 or a 1 for each of these bits.

    They are counted through the source's bytes from `start`. The target holds bytes or float32.
    """
    places, shifts = np.divmod(bits, 8)
    size = int(places.max()) + 1

    def spread(target: NDArray[Any], at: int, source: NDArray[Any], start: int) -> None:
        target[at : at + len(bits)] = (source[start:].view(np.uint8)[places] >> shifts) & 1

    @instruction(spread, lambda target, at, source, start: types.none)
    def _spread(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if signature.args[0].dtype == types.float32 and (windows := _windows(bits)):
            return _spread_floats(context, builder, signature, args, windows)
        picked = _pick(builder, _load(context, builder, signature, args, 2, size), places.tolist())
        masked = builder.and_(picked, picked.type([1 << shift for shift in shifts.tolist()]))
        set_ = builder.icmp_unsigned("!=", masked, masked.type(None))
        kind = ir.VectorType(context.get_data_type(signature.args[0].dtype), len(bits))
        ones = builder.select(set_, kind([1] * len(bits)), kind(None))
        return _store(context, builder, signature, args, ones)

    return spread


Window = tuple[int, list[int]]  # the first of four bytes, and a mask for each bit to be read there


def _windows(bits: Sequence[int]) -> list[Window]:
    """One for each run of 8 bits; or none at all, if some run fits no window within the source."""
    windows = []
    for run in (bits[i : i + 8] for i in range(0, len(bits), 8)):
        first = min(min(run) // 8, max(bits) // 8 - 3)
        if first < 0 or max(run) >= 8 * first + 32:
            return []
        windows.append((first, [1 << (bit - 8 * first) for bit in run]))
    return windows


def _spread_floats(
    context: Any, builder: Any, signature: Any, args: Any, windows: list[Window]
) -> Any:
    """Testing one word in every element takes half as long as widening bytes does."""
    size, count = max(first for first, _ in windows) + 4, sum(len(masks) for _, masks in windows)
    source = address(context, builder, signature, args, 2, ir.VectorType(_BYTE, size))
    target = address(context, builder, signature, args, 0, ir.VectorType(ir.FloatType(), count))
    for run, (first, masks) in enumerate(windows):
        words, floats = (ir.VectorType(kind, len(masks)) for kind in (_INDEX, ir.FloatType()))
        window = cgutils.pointer_add(builder, source, first, _INDEX.as_pointer())
        word = in_every_element(builder, builder.load(window, align=1), len(masks))
        set_ = builder.icmp_unsigned("==", builder.and_(word, words(masks)), words(masks))
        place = cgutils.pointer_add(builder, target, 32 * run, floats.as_pointer())
        builder.store(builder.select(set_, floats([1] * len(masks)), floats(None)), place, align=1)
    return context.get_dummy_value()


def picker(
    places: Sequence[int], fill: int = 0
) -> Callable[[NDArray[Any], int, NDArray[Any], int], None]:
    """A function `(target, at, source, start)` that copies the bytes at these places from `start`.

    A place of -1 gives `fill`. The source is read in whole runs of 16.
    """
    order = np.array(places)
    size = (int(order.max()) | 15) + 1

    def pick(target: NDArray[Any], at: int, source: NDArray[Any], start: int) -> None:
        target[at : at + len(order)] = np.where(order < 0, fill, source[start + order])

    @instruction(pick, lambda target, at, source, start: types.none)
    def _pick_bytes(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        run = _load(context, builder, signature, args, 2, size)
        picked = _pick(builder, run, np.maximum(order, 0).tolist())
        absent = ir.VectorType(ir.IntType(1), len(order))((order < 0).tolist())
        picked = builder.select(absent, picked.type([fill] * len(order)), picked)
        return _store(context, builder, signature, args, picked)

    return pick


CAN_LOOK_UP = cpu_has("avx512vbmi")  # whether `look_up` is a few instructions, or a loop


def look_up(
    target: NDArray[np.uint8],
    at: int,
    source: NDArray[np.uint8],
    start: int,
    table: NDArray[np.uint8],
    first: int,
) -> None:
    """Translate `RUN` bytes through the 256 entries of a table that begin at `first`."""
    target[at : at + RUN] = table[first:][source[start : start + RUN]]


@instruction(look_up, lambda target, at, source, start, table, first: types.none)
def _look_up(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    keys = _load(context, builder, signature, args, 2, RUN)
    if not CAN_LOOK_UP:
        table = address(context, builder, signature, args, 4, ir.VectorType(_BYTE, 256))
        entries, found = builder.bitcast(table, _BYTE.as_pointer()), keys
        for element in map(_INDEX, range(RUN)):
            key = builder.zext(builder.extract_element(keys, element), WORD)
            found = builder.insert_element(
                found, builder.load(builder.gep(entries, [key])), element
            )
        return _store(context, builder, signature, args, found)
    table = _load(context, builder, signature, args, 4, 256)
    parts = [_pick(builder, table, range(first, first + RUN)) for first in range(0, 256, RUN)]
    permute = cgutils.get_or_insert_function(
        builder.module,
        ir.FunctionType(keys.type, [keys.type] * 3),
        "llvm.x86.avx512.vpermi2var.qi.512",
    )
    low, high = (builder.call(permute, [parts[i], keys, parts[i + 1]]) for i in (0, 2))
    found = builder.select(builder.icmp_signed("<", keys, keys.type(None)), high, low)
    return _store(context, builder, signature, args, found)


def weaver(strands: int, gap: int) -> Callable[[NDArray[Any], int, NDArray[Any], int], None]:
    """A function `(target, at, source, start)` that interleaves runs of bytes, `gap` apart."""
    order = [strand * RUN + i for i in range(RUN) for strand in range(strands)]

    def weave(target: NDArray[Any], at: int, source: NDArray[Any], start: int) -> None:
        for strand in range(strands):
            first = start + strand * gap
            target[at + strand : at + strands * RUN : strands] = source[first : first + RUN]

    @instruction(weave, lambda target, at, source, start: types.none)
    def _weave(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = context.cast(builder, args[3], signature.args[3], types.int64)
        places = [(*args[:3], builder.add(start, WORD(i * gap))) for i in range(strands)]
        widened = signature.replace(args=(*signature.args[:3], types.int64))
        runs = [_load(context, builder, widened, place, 2, RUN) for place in places]
        while len(runs) > 1:
            runs += runs[-1:] * (len(runs) % 2)
            both = range(2 * runs[0].type.count)
            runs = [_pick(builder, runs[i], both, runs[i + 1]) for i in range(0, len(runs), 2)]
        return _store(context, builder, signature, args, _pick(builder, runs[0], order))

    return weave
