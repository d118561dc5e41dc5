"""Python's arithmetic in 64 bits. A result that they cannot hold raises."""

import functools
import math
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.errors import TypingError

from igroteka.engine.safety.sites import Overflow, Plan, Site, Writer, ZeroDivision, guard
from igroteka.support.mistakes import BadValue

INT, UNSIGNED, FLOAT, BOOL = types.int64, types.uint64, types.float64, types.boolean
EXACT = 2.0**53  # a float from this on may be a whole number that has lost its last digits

_LONG, _DOUBLE = ir.IntType(128), ir.DoubleType()  # the first holds any sum or product
_COMPARISONS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
    operator.ne: "!=",
}
_BITWISE = {operator.and_: "and_", operator.or_: "or_", operator.xor: "xor"}
_EXACT_IN_LONG = {operator.add: "add", operator.sub: "sub", operator.mul: "mul", **_BITWISE}
_SHIFTS = operator.lshift, operator.rshift
_DIVISIONS = operator.floordiv, operator.mod
_TOO_LARGE = "makes a whole number that 64 bits cannot hold"
_INEXACT = "needs the last digits of a float beyond 2**53: keep whole numbers and floats apart"

OPERATORS = {*_COMPARISONS, *_EXACT_IN_LONG, *_SHIFTS, *_DIVISIONS, operator.truediv, operator.pow}


def number(kind: Any) -> Any:
    """The one of our four types that holds all of its values, or `None` if it is no number."""
    kind = types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)
    if kind in (BOOL, UNSIGNED):
        return kind
    if isinstance(kind, types.Integer | types.IntEnumMember):
        return INT
    return FLOAT if isinstance(kind, types.Float) else None


@guard
def binary(typing: Any, site: Site, left: Any, right: Any) -> Plan:
    function, as_written = site.subject  # they differ in `a += b`
    if None in (kinds := (number(left), number(right))):
        return _as_numba_does(typing, as_written, left, right)
    if function in _COMPARISONS:
        return BOOL, kinds, functools.partial(_compare, function, kinds)
    if FLOAT in kinds or function is operator.truediv:
        if function in (*_BITWISE, *_SHIFTS):
            raise TypingError("a float has no bits to work on")
        return FLOAT, (FLOAT, FLOAT), functools.partial(_of_floats, function)
    result = _whole_result(function, *kinds)
    return result, kinds, functools.partial(_of_wholes, function, kinds, result)


@guard
def unary(typing: Any, site: Site, given: Any) -> Plan:
    """`-`, `+`, `~` and `abs`."""
    function, kind = site.subject, number(given)
    if kind in (None, FLOAT):
        return _as_numba_does(typing, function, kind or given)

    def write(out: Writer, value: Any) -> Any:
        if function is operator.invert and kind == BOOL:
            out.refuse("inverts a flag, which in Python gives -1 or -2: write `not`")
        long, builder = _long(out, value, kind), out.builder
        if function is abs:
            long = builder.select(builder.icmp_signed("<", long, _LONG(0)), builder.neg(long), long)
        elif function is not operator.pos:
            long = builder.neg(long) if function is operator.neg else builder.not_(long)
        return _narrowed(out, long, INT, _TOO_LARGE)

    return INT, (kind,), write


@guard
def as_int(typing: Any, site: Site, given: Any) -> Plan:
    if (kind := number(given)) is None:
        return _as_numba_does(typing, int, given)

    def write(out: Writer, value: Any) -> Any:
        require_fit(out, value, kind, UNSIGNED if kind == UNSIGNED else INT)
        return out.cast(value, kind, INT)

    return UNSIGNED if kind == UNSIGNED else INT, (kind,), write


@guard
def as_float(typing: Any, site: Site, given: Any) -> Plan:
    if number(given) is None:
        return _as_numba_does(typing, float, given)
    return FLOAT, (FLOAT,), lambda out, value: value


@guard
def widened(typing: Any, site: Site, given: Any) -> Plan:
    """An argument of a library's function. If the site has a subject, it must fit that type."""
    kind = number(given)
    wanted = INT if kind == UNSIGNED and site.subject not in (UNSIGNED, FLOAT) else kind

    def write(out: Writer, value: Any) -> Any:
        if kind is None:
            return value
        require_fit(out, value, kind, site.subject or wanted)
        return out.cast(value, kind, wanted)

    return wanted or given, (kind or given,), write


@guard
def defined(typing: Any, site: Site, result: Any, given: Any) -> Plan:
    """A function of `math` raises where the machine's gives NaN or infinity."""
    if number(result) != FLOAT or number(given) is None:
        return types.none, (result, given), lambda *_: None
    return types.none, (FLOAT, FLOAT), _require_defined


def require_fit(out: Writer, value: Any, kind: Any, target: Any) -> None:
    """Raise unless a number of the type `kind` can become one of `target`."""
    if not isinstance(target, types.Integer) or kind in (BOOL, target):
        return
    cause = f"has a number that does not fit {target}"
    if kind == FLOAT:
        huge = out.builder.fcmp_unordered(">=", out.call(abs, (FLOAT,), [value]), _DOUBLE(EXACT))
        out.raise_if(huge, Overflow, "makes a whole number of NaN, or of a float beyond 2**53")
        value, kind = out.cast(value, FLOAT, INT), INT
    _narrowed(out, _long(out, value, kind), target, cause)


def _as_numba_does(typing: Any, function: Any, *kinds: Any) -> Plan:
    kinds = tuple(map(types.unliteral, kinds))
    signature = typing.resolve_function_type(typing.resolve_value_type(function), kinds, {})
    if signature is None:
        raise TypingError(f"{function.__name__} does not take {' and '.join(map(str, kinds))}")
    return signature.return_type, kinds, lambda out, *values: out.call(function, kinds, values)


def _whole_result(function: Any, left: Any, right: Any) -> Any:
    """It is unsigned only where a number from 2**63 on is to be expected, as from `kit.noise`."""
    if function in _BITWISE and left == right == BOOL:
        return BOOL
    if function in (operator.or_, operator.xor):
        unsigned = UNSIGNED in (left, right)
    elif function in (*_SHIFTS, operator.floordiv):
        unsigned = left == UNSIGNED
    else:
        unsigned = left == right == UNSIGNED and function not in (operator.sub, operator.pow)
    return UNSIGNED if unsigned else INT


def _of_wholes(function: Any, kinds: Any, result: Any, out: Writer, *values: Any) -> Any:
    builder = out.builder
    left, right = (_long(out, value, kind) for value, kind in zip(values, kinds, strict=True))
    if function in _EXACT_IN_LONG:
        long = getattr(builder, _EXACT_IN_LONG[function])(left, right)
    elif function in _SHIFTS:
        negative = builder.icmp_signed("<", right, _LONG(0))
        out.raise_if(negative, BadValue, "shifts by a negative count")
        right = builder.select(builder.icmp_signed(">", right, _LONG(64)), _LONG(64), right)
        long = (
            builder.shl(left, right) if function is operator.lshift else builder.ashr(left, right)
        )
    elif function in _DIVISIONS:
        long = _divided(function, UNSIGNED if kinds[0] == UNSIGNED else INT, out, left, right)
    else:
        long = _power(out, left, right)
    return builder.trunc(long, ir.IntType(1)) if result == BOOL else _narrowed(out, long, result)


def _divided(function: Any, kind: Any, out: Writer, left: Any, right: Any) -> Any:
    builder = out.builder
    out.raise_if(builder.icmp_signed("==", right, _LONG(0)), ZeroDivision, "divides by 0")
    if function is operator.floordiv and kind == INT:
        by_minus_one = builder.icmp_signed("==", right, _LONG(-1))
        _narrowed(out, builder.select(by_minus_one, builder.neg(left), left), INT)
    cause = "divides a signed and an unsigned number of 64 bits that no one type can hold"
    values = [_narrowed(out, each, kind, cause) for each in (left, right)]
    return _long(out, out.call(function, (kind, kind), values), kind)


def _power(out: Writer, base: Any, exponent: Any) -> Any:
    negative = out.builder.icmp_signed("<", exponent, _LONG(0))
    out.raise_if(negative, BadValue, "takes a negative power of a whole number: make that a float")
    values = [_narrowed(out, each, INT) for each in (base, exponent)]
    about = out.call(operator.pow, (FLOAT, FLOAT), [out.cast(x, INT, FLOAT) for x in values])
    size = out.call(abs, (FLOAT,), [about])
    out.raise_if(out.builder.fcmp_ordered(">", size, _DOUBLE(9.2e18)), Overflow, _TOO_LARGE)
    return _long(out, out.call(operator.pow, (INT, INT), values), INT)


def _of_floats(function: Any, out: Writer, left: Any, right: Any) -> Any:
    if function in (*_DIVISIONS, operator.truediv):
        zero = out.builder.fcmp_ordered("==", right, _DOUBLE(0))
        out.raise_if(zero, ZeroDivision, "divides by 0")
    if function in _DIVISIONS:
        out.raise_if(_is_inexact(out, left), Overflow, _INEXACT)
    result = out.call(function, (FLOAT, FLOAT), [left, right])
    if function is operator.pow:
        _require_defined(out, result, left)
    return result


def _compare(function: Any, kinds: Any, out: Writer, *values: Any) -> Any:
    pairs, builder = list(zip(values, kinds, strict=True)), out.builder
    if FLOAT not in kinds:
        return builder.icmp_signed(_COMPARISONS[function], *(_long(out, *x) for x in pairs))
    left, right = (out.cast(*pair, FLOAT) for pair in pairs)
    if kinds != (FLOAT, FLOAT):
        tie = builder.fcmp_ordered("==", left, right)
        out.raise_if(builder.and_(tie, _is_inexact(out, left)), Overflow, _INEXACT)
    return out.call(function, (FLOAT, FLOAT), [left, right])


def _is_inexact(out: Writer, value: Any) -> Any:
    return out.builder.fcmp_ordered(">=", out.call(abs, (FLOAT,), [value]), _DOUBLE(EXACT))


def _require_defined(out: Writer, result: Any, given: Any) -> None:
    builder = out.builder
    was_finite, is_finite = (out.call(math.isfinite, (FLOAT,), [x]) for x in (given, result))
    was_nan, is_nan = (builder.fcmp_unordered("uno", x, x) for x in (given, result))
    lost = builder.or_(
        builder.and_(was_finite, builder.not_(is_finite)),
        builder.and_(builder.not_(was_nan), is_nan),
    )
    out.raise_if(lost, BadValue, "takes a function or a power outside its domain or its range")


def _long(out: Writer, value: Any, kind: Any) -> Any:
    return out.builder.sext(value, _LONG) if kind == INT else out.builder.zext(value, _LONG)


def _narrowed(out: Writer, long: Any, target: Any, cause: str = _TOO_LARGE) -> Any:
    builder = out.builder
    value = builder.trunc(long, ir.IntType(target.bitwidth))
    again = (builder.sext if target.signed else builder.zext)(value, _LONG)
    out.raise_if(builder.icmp_signed("!=", again, long), Overflow, cause)
    return value
