"""Copying the live part of a game: of a pool that is marked `Live`, only the members in use."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from igroteka.engine.compiler import inlined
from igroteka.engine.primitives import copy_bytes, copy_record, whole_at
from igroteka.engine.records import Live, Record, dtype_of, fields_of, remembered


class Row(NamedTuple):
    """Of a pool. Places are in bytes, from the start of the game."""

    start: int
    member: int  # the size of one
    count_at: int
    end: int


@remembered
def copier(state: type[Record]) -> Callable[[Any, Any], None]:
    """`copy(target, source)`, for a target that is zeros or a game.

    It copies as many members as either has, so every place beyond the count is one that some game
    has left free.
    """
    rows = np.array(sorted(_rows(state, 0)), np.int64).reshape(-1, len(Row._fields))
    starts, ends = np.append(0, rows[:, -1]), np.append(rows[:, 0], dtype_of(state).itemsize)
    spans = np.column_stack([starts, ends - starts])[ends > starts]
    has_pools = len(rows) > 0

    @inlined
    def copy(target: Any, source: Any) -> None:
        if has_pools:
            for i in range(len(rows)):
                count = max(whole_at(source, rows[i, 2]), whole_at(target, rows[i, 2]))
                if count:
                    copy_bytes(target, source, rows[i, 0], count * rows[i, 1])
            for i in range(len(spans)):
                copy_bytes(target, source, spans[i, 0], spans[i, 1])
        else:
            copy_record(target, source)

    return copy


def _rows(declaration: type[Record], origin: int, count_at: int | None = None) -> Iterator[Row]:
    """`count_at` is given inside a record that is a pool, with an array for each property."""
    places: Any = dtype_of(declaration).fields
    for field in fields_of(declaration):
        kind, start = places[field.name][0], origin + places[field.name][1]
        counts, step = count_at, 0
        if live := field.mark(Live):
            counts, step = _find(dtype_of(declaration), live.count)
            counts += origin
        if field.is_record and not field.shape:
            yield from _rows(field.kind, start, counts)
        elif field.shape and counts is not None:
            size = kind.base.itemsize * field.shape[-1]
            for row in range(math.prod(field.shape[:-1])):
                first = start + row * size
                yield Row(first, kind.base.itemsize, counts + row * step, first + size)


def _find(kind: Any, path: str) -> tuple[int, int]:
    """Where a count lies, and how far on that of the next row does."""
    place = 0
    for name in path.split("."):
        kind, offset = kind.fields[name]
        place += offset
    return place, kind.base.itemsize if kind.shape else 0
