"""Guards that stand before an index, an assignment, a variable or a count. They only raise."""

from collections.abc import Iterator
from typing import Any

from numba import types

from igroteka.engine.marks import MOST_COUNT
from igroteka.engine.safety.arithmetic import INT, UNSIGNED, number, require_fit
from igroteka.engine.safety.sites import BadIndex, Plan, Site, Unbound, Writer, guard
from igroteka.support.mistakes import BadValue


@guard
def inside(typing: Any, site: Site, container: Any, index: Any) -> Plan:
    def write(out: Writer, held: Any, given: Any) -> None:
        builder = out.builder
        if isinstance(container, types.NumpyFlatType):
            out.refuse("indexes `flat`, which cannot be tested: index `reshape(-1)`")
        for size, place, kind in _axes(out, container, held, index, given):
            place = out.cast(place, kind, wide := number(kind))
            if wide == INT:  # from -size on; as unsigned numbers, all others are too large
                place, size = builder.add(place, size), builder.add(size, size)
            outside = builder.icmp_unsigned(">=", place, size)
            out.raise_if(outside, BadIndex, "uses an index that is outside its array")

    container, index = _unwrapped(container), _unwrapped(index)
    return types.none, (container, index), write


@guard
def storable(typing: Any, site: Site, container: Any, given: Any) -> Plan:
    """In an array, or in the field of a record that the site names."""
    container, kind, site.stored = _unwrapped(container), number(given), given
    target = container.dtype if isinstance(container, types.Array) else None
    if isinstance(container, types.Record) and site.subject in container.fields:
        target = container.typeof(site.subject)
        target = target.dtype if isinstance(target, types.Array) else target

    def write(out: Writer, _: Any, value: Any) -> None:
        if isinstance(given, types.Record) and any(x.stored == given for x in site.since):
            out.refuse(
                "assigns a record that another assignment may have written over since it was "
                "read, as a record is a view and no copy: keep one in a spare record of the "
                "state, with kit.copy_record"
            )
        if kind is not None:
            require_fit(out, value, kind, target)
        for place, each in enumerate(given) if isinstance(given, types.BaseTuple) else ():
            if wide := number(each):
                element = out.cast(out.builder.extract_value(value, place), each, wide)
                require_fit(out, element, wide, target)

    return types.none, (container, kind or given), write


@guard
def bound(typing: Any, site: Site, flag: Any) -> Plan:
    def write(out: Writer, is_set: Any) -> None:
        cause = f"reads {site.subject} before it has a value"
        out.raise_if(out.builder.not_(is_set), Unbound, cause)

    return types.none, (types.boolean,), write


@guard
def counts(typing: Any, site: Site, given: Any) -> Plan:
    def write(out: Writer, count: Any) -> None:
        less_one = out.builder.sub(count, count.type(1))
        outside = out.builder.icmp_unsigned(">=", less_one, count.type(MOST_COUNT))
        out.raise_if(outside, BadValue, "draws below a count that is not from 1 to 2**31")

    return types.none, (INT,), write


def _unwrapped(kind: Any) -> Any:
    return kind.type if isinstance(kind, types.Optional) else kind


def _axes(out: Writer, container: Any, held: Any, index: Any, given: Any) -> Iterator[Any]:
    """For each number in an index: the length of its axis, the number, and its type."""
    builder = out.builder
    if isinstance(container, types.BaseTuple):
        sizes = [out.context.get_constant(INT, len(container))]
    elif isinstance(container, types.Array):
        shape = out.context.make_array(container)(out.context, builder, held).shape
        sizes = [builder.extract_value(shape, axis) for axis in range(container.ndim)]
    else:
        return
    parts = [(given, index)]
    if isinstance(index, types.BaseTuple):
        parts = [(builder.extract_value(given, i), kind) for i, kind in enumerate(index)]
    parts = [(value, kind) for value, kind in parts if kind != types.none]  # a new axis
    axis = 0
    for place, (value, kind) in enumerate(parts):
        if number(kind) in (INT, UNSIGNED):
            yield sizes[axis], value, kind
        axis = len(sizes) - len(parts[place + 1 :]) if kind == types.ellipsis else axis + 1
