"""How a game declares an observation type."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from igroteka.engine.records import Field, Record, dtype_of, fields_of
from igroteka.support.mistakes import BadValue


@dataclass(frozen=True)
class Bounds:
    """The range of a field of an observation record; without this mark it is 0 to 1."""

    low: ArrayLike
    high: ArrayLike


@dataclass(frozen=True)
class Cells:
    """Marks a field of rows and columns as a map: each number is a code for what a cell holds.

    With a third axis, a cell has channels instead.
    """

    centred: bool = False  # the player is always in its middle
    upright: bool = False  # its columns stand side by side, and things stack up in them


@dataclass(frozen=True)
class Members:
    """Marks a field of records as a list of like things, whose empty rows are zeros."""

    nearest_first: bool = False


@dataclass(frozen=True)
class Table:
    """Marks a field as a column of a table, or with two axes as a relation between its rows.

    A column that is shorter than the table is of its first rows.
    """

    acts: bool = False  # the action's first parts, or else its first choices, go with its rows


class Marked(NamedTuple):
    name: str
    shape: tuple[int, ...]
    mark: Any


@dataclass(frozen=True)
class Observation:
    """`write(game, world, seat, out)` sets every element of `out`, which holds old data."""

    write: Callable[..., None]
    space: Box
    layout: dict[str, slice]  # names for parts of the last axis
    record: np.dtype[Any] | None = None  # when set, `out` is this record rather than an array
    marks: dict[type, list[Marked]] = dataclasses.field(default_factory=dict)  # by their class
    panes: dict[str, slice] = dataclasses.field(default_factory=dict)  # of an image's columns

    @classmethod
    def of_record(
        cls, write: Callable[..., None], declaration: type[Record], element: Any = np.float32
    ) -> "Observation":
        """A flat observation that is written, and named, by the fields of a record."""
        parts = {field.name: _field_bounds(field) for field in fields_of(declaration)}
        low, high = np.concatenate(list(parts.values()), axis=1).astype(element)
        layout = layout_of({name: part.shape[1] for name, part in parts.items()})
        fields = fields_of(declaration)
        marks: dict[type, list[Marked]] = {
            kind: [Marked(x.name, x.shape, x.mark(kind)) for x in fields if x.mark(kind)]
            for kind in (Cells, Members, Table)
        }
        _check_table(marks[Table])
        space, record = Box(low, high, dtype=element), dtype_of(declaration, element)
        return cls(write, space, layout, record, marks)

    @classmethod
    def of_array(
        cls,
        write: Callable[..., None],
        shape: int | tuple[int, ...],
        low: ArrayLike = 0,
        high: ArrayLike = 1,
        element: Any = np.float32,
    ) -> "Observation":
        """A plain array. An image has the shape (rows, columns, 3), of `np.uint8` up to 255."""
        lows, highs = (np.broadcast_to(end, shape).astype(element) for end in (low, high))
        return cls(write, Box(lows, highs, dtype=element), {"all": slice(0, lows.shape[-1])})

    def as_written(self, array: NDArray[Any]) -> NDArray[Any]:
        """A batch of observations as the kernel sees it."""
        return array if self.record is None else np.frombuffer(array, self.record)


def layout_of(sizes: dict[str, int]) -> dict[str, slice]:
    """Slices for parts that lie one after another."""
    ends = np.cumsum(list(sizes.values())).tolist()
    return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}


def _check_table(parts: list[Marked]) -> None:
    rows = max((part.shape[0] for part in parts if part.shape), default=0)
    for name, shape, _ in parts:
        if len(shape) != 1 and shape != (rows, rows):
            raise BadValue(
                f"{name} is marked as a Table, so it must be a column with one axis, or a relation "
                f"with two that are as long as the longest column, not of the shape {shape}"
            )


def _field_bounds(field: Field) -> NDArray[np.float64]:
    """Two rows, low and high, with a column for each number in the field."""
    if field.is_record:
        inner = np.concatenate([_field_bounds(part) for part in fields_of(field.kind)], axis=1)
        return np.tile(inner, int(np.prod(field.shape)))
    bounds = field.mark(Bounds) or Bounds(0, 1)
    ends = [np.broadcast_to(end, field.shape).ravel() for end in (bounds.low, bounds.high)]
    return np.array(ends, np.float64)
