"""Fixed-size NumPy records, declared as annotated classes.

    class Player(Record):
        health: int
        ammunition: Annotated[NDArray[np.int16], Shape(7)]

The class is never instantiated: it gives mypy the fields and `dtype_of` the memory layout.
"""

import functools
import math
import typing
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from igroteka.support.mistakes import BadType

LINE = 64  # bytes in a line of the cache
_HEAD = 16  # elements of an `Early` row

R = TypeVar("R", bound="Record")
R_co = TypeVar("R_co", bound="Record", covariant=True)
F = TypeVar("F", bound=Callable[..., Any])


def remembered(function: F) -> F:
    """For what every new environment would work out again. Unlike `lru_cache`, it keeps types."""
    return typing.cast(F, functools.lru_cache(512)(function))


class Record:
    """The base of every record declaration."""


class Records(Protocol[R_co]):
    """An array of records."""

    def __getitem__(self, index: Any) -> R_co: ...

    def __len__(self) -> int: ...


class Shape:
    """The dimensions of an array field."""

    def __init__(self, *dimensions: int) -> None:
        self.dimensions = dimensions


class Lined(Shape):
    """An array that begins on a cache line, so that no load or store of a vector straddles two."""


class Spared:
    """Marks a large field of a game's state that the engine leaves for `reset` to clear."""


@dataclass(frozen=True)
class Live:
    """Marks a pool whose members in use come first, so that the simulator copies only those.

    `count` is the path to their number, an `int`, from the record that has the pool; it may have
    one for each row. The pool is an array, or a record of arrays.
    """

    count: str


class Early:
    """Marks a field, deep in a large state, that nearly every step reads.

    The engine fetches it while it plays the game before; of an array, the head of each row.
    """


class Labels(Shape):
    """A flat array with a name for each element."""

    def __init__(self, *names: str) -> None:
        super().__init__(len(names))
        self.names = names


@dataclass(frozen=True)
class Field:
    name: str
    kind: Any  # of the field, or of its elements
    shape: tuple[int, ...]
    marks: tuple[Any, ...]  # all that `Annotated` adds

    @property
    def is_record(self) -> bool:
        return isinstance(self.kind, type) and issubclass(self.kind, Record)

    def mark(self, kind: type) -> Any:
        return next((mark for mark in self.marks if isinstance(mark, kind)), None)


@remembered
def fields_of(declaration: type[Record]) -> tuple[Field, ...]:
    return tuple(_read_fields(declaration))


def _read_fields(declaration: type[Record]) -> Iterator[Field]:
    for name, hint in typing.get_type_hints(declaration, include_extras=True).items():
        if hasattr(np.record, name):
            raise BadType(f"{declaration.__name__}.{name}: np.record has that name itself")
        kind, *marks = typing.get_args(hint) if typing.get_origin(hint) is Annotated else (hint,)
        shape = next((mark.dimensions for mark in marks if isinstance(mark, Shape)), ())
        if bool(shape) != bool(typing.get_args(kind)) or kind is np.ndarray:
            raise BadType(
                f"{declaration.__name__}.{name}: an array, and only one, has a Shape and a type "
                "of element, as in Annotated[NDArray[np.int16], kit.Shape(8, 8)]"
            )
        while typing.get_args(kind):  # from NDArray[x] or Records[x] to x
            kind = typing.get_args(kind)[-1]
        if shape and kind in (bool, np.bool_):
            raise BadType(
                f"{declaration.__name__}.{name}: numba cannot keep an array of bool in a record; "
                "use np.uint8"
            )
        yield Field(name, kind, shape, tuple(marks))


def extended(base: type[R], fields: Mapping[str, Any]) -> type[R]:
    """A declaration with these annotations after its own."""
    return type(base.__name__, (base,), {"__annotations__": dict(fields)}) if fields else base


def unspared_spans(declaration: type[Record]) -> tuple[tuple[int, int], ...]:
    """Where the runs of bytes between `Spared` fields begin, and their lengths."""
    layout: Any = dtype_of(declaration)
    edges = [0]
    for field in fields_of(declaration):
        if field.mark(Spared):
            kind, offset = layout.fields[field.name]
            edges += [offset, offset + kind.itemsize]
    edges.append(layout.itemsize)
    return tuple((start, end - start) for start, end in zip(edges[::2], edges[1::2], strict=True))


def early_offsets(declaration: type[Record]) -> list[int]:
    """A byte in each cache line that `Early` marks, here or in the records within."""
    layout: Any = dtype_of(declaration)
    offsets: list[int] = []
    for field in fields_of(declaration):
        kind, start = layout.fields[field.name]
        size = kind.base.itemsize
        if field.mark(Early):
            stride = size * math.prod(field.shape[-1:])
            inside = list(range(0, min(stride, _HEAD * size), LINE))
        else:
            stride, inside = size, early_offsets(field.kind) if field.is_record else []
        offsets += [at + x for x in inside for at in range(start, start + kind.itemsize, stride)]
    return offsets


def field_names(declaration: type[Record]) -> list[str]:
    return [field.name for field in fields_of(declaration)]


def dtype_of(declaration: type[Record], element: type[np.generic] | None = None) -> np.dtype[Any]:
    """The layout of a record. `element` forces every number in it to one type."""
    return np.dtype((np.record, _struct(declaration, element)))


@remembered
def _struct(declaration: type[Record], element: type[np.generic] | None) -> np.dtype[Any]:
    """Nested records stay plain structures, as wrapping one in `np.record` loses its alignment."""
    fields = [
        (field.name, _field_type(field, element), field.shape) for field in fields_of(declaration)
    ]
    packed = np.dtype(fields, align=True)
    if not _is_lined(declaration):
        return packed
    offsets, end = [], 0
    for field in fields_of(declaration):
        lined = field.mark(Lined) or (field.is_record and _is_lined(field.kind))
        offsets.append(end + -end % (LINE if lined else packed[field.name].alignment))
        end = offsets[-1] + packed[field.name].itemsize
    formats = [packed[index] for index in range(len(fields))]
    layout: Any = {"names": packed.names, "formats": formats, "offsets": offsets}
    lined_up: np.dtype[Any] = np.dtype(layout | {"itemsize": end + -end % LINE}, align=True)
    return lined_up


def _is_lined(declaration: type[Record]) -> bool:
    return any(x.mark(Lined) or (x.is_record and _is_lined(x.kind)) for x in fields_of(declaration))


def _field_type(field: Field, element: type[np.generic] | None) -> Any:
    if field.is_record:
        return _struct(field.kind, element)
    if element is not None:
        return element
    if issubclass(field.kind, np.generic):
        return field.kind
    for plain, stored in ((bool, np.bool_), (int, np.int64), (float, np.float64)):
        if issubclass(field.kind, plain):
            return stored
    raise BadType(f"field {field.name}: a record holds bool, int and float, not {field.kind}")


def labelled_dtype(declaration: type[Record]) -> np.dtype[Any]:
    """The same memory as `dtype_of`, with each labelled element as a field `name_label`."""
    fields = []
    for field in fields_of(declaration):
        labels = field.mark(Labels)
        names = [f"{field.name}_{label}" for label in labels.names] if labels else [field.name]
        fields += [(name, _field_type(field, None)) for name in names]
    return np.dtype(fields, align=True)


def blank_array(declaration: type[Record], count: int) -> NDArray[Any]:
    return lined_zeros(count, dtype_of(declaration))


def lined_zeros(count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Records from the start of a cache line."""
    memory = np.zeros(count * dtype.itemsize + LINE, np.uint8)
    return np.ndarray(count, dtype, memory, -memory.ctypes.data % LINE)


def blank(declaration: type[R]) -> R:
    """One record of zeros."""
    return typing.cast(R, blank_array(declaration, 1)[0])


def bytes_of(records: NDArray[Any]) -> NDArray[np.uint8]:
    """A view with one row of bytes for each record: copying these is 200 times faster."""
    return records.view(np.uint8).reshape(len(records), records.dtype.itemsize)
