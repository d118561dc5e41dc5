"""The places in a user's code that are guarded, and what is raised there."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from numba import types
from numba.extending import intrinsic

from igroteka.engine import slips
from igroteka.support.mistakes import BadType, Mistake


class BadIndex(Mistake, IndexError):
    pass


class ZeroDivision(Mistake, ZeroDivisionError):
    pass


class Overflow(Mistake, OverflowError):
    pass


class Unbound(Mistake, UnboundLocalError):
    pass


@dataclass(eq=False)
class Site:
    code: CodeType
    line: int
    subject: Any = None  # the operator, the function or the name that is used here
    stored: Any = None  # the type of what is assigned here, once that is known
    since: list["Site"] = field(default_factory=list)  # assignments since its value was read

    def says(self, cause: str) -> str:
        return slips.worded(self.code.co_name, self.code.co_filename, self.line, cause)


SITES: list[Site] = []  # a guard's first argument is a place in this list


@dataclass(frozen=True)
class Writer:
    """Writes the machine code of one site."""

    site: Site
    context: Any
    builder: Any

    def raise_if(self, condition: Any, error: type[Mistake], cause: str) -> None:
        with self.builder.if_then(condition, likely=False):
            self.context.call_conv.return_user_exc(self.builder, error, (self.site.says(cause),))

    def refuse(self, cause: str) -> None:
        raise BadType(self.site.says(cause))

    def cast(self, value: Any, given: Any, wanted: Any) -> Any:
        return self.context.cast(self.builder, value, given, wanted)

    def call(self, function: Any, kinds: tuple[Any, ...], values: Any) -> Any:
        """As numba would."""
        typing = self.context.typing_context
        callee = typing.resolve_value_type(function)
        signature = typing.resolve_function_type(callee, kinds, {})
        given = list(map(self.cast, values, kinds, signature.args))
        return self.context.get_function(callee, signature)(self.builder, given)


# The type of the result, those of the arguments, and what writes the code from the values.
Plan = tuple[Any, tuple[Any, ...], Callable[..., Any]]


def guard(plan: Callable[..., Plan | None]) -> Any:
    """A function for compiled code, which is called with a site and one or two values.

    `plan(typing, site, *types)` says what to do, or `None` if it cannot take them.
    """

    def planned(typing: Any, place: Any, kinds: tuple[Any, ...]) -> Any:
        if not isinstance(place, types.IntegerLiteral):
            return None
        site = SITES[place.literal_value]
        if (found := plan(typing, site, *kinds)) is None:
            return None
        result, wanted, write = found

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            made = write(Writer(site, context, builder), *values[1:])
            return context.get_dummy_value() if made is None else made

        return result(place, *wanted), emit

    def of_one(typing: Any, place: Any, first: Any) -> Any:
        return planned(typing, place, (first,))

    def of_two(typing: Any, place: Any, first: Any, second: Any) -> Any:
        return planned(typing, place, (first, second))

    chosen = of_one if plan.__code__.co_argcount == 3 else of_two
    chosen.__name__ = plan.__name__
    return intrinsic(prefer_literal=True)(chosen)
