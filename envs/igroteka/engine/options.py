"""Kinds of options, and the one place where their values are checked."""

import numbers
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from igroteka.mistakes import BadType, BadValue, suggestion

Options = Mapping[str, Any]


@dataclass(frozen=True)
class Option:
    default: Any
    help: str
    _: KW_ONLY
    per_episode: bool = False  # kept in the field of that name in the game's `settings`
    observed: bool = False  # changes what an observation means, so a policy file records it
    structural: bool = False  # changes what a state means, so a snapshot's fingerprint has it

    @property
    def allowed(self) -> str:
        raise NotImplementedError

    def check(self, name: str, value: Any) -> Any:
        """The value as JSON would hold it; raises `TypeError` or `ValueError` if it is bad."""
        raise NotImplementedError

    def encode(self, value: Any) -> Any:
        """A checked value as compiled code takes it."""
        return value

    def given(self, value: Any) -> "Option":
        """The option as it stands in an env that was made with `value`."""
        return self

    def complaint(self, name: str, value: Any) -> str:
        return f"{name} must be {self.allowed}, not {value!r}"


@dataclass(frozen=True)
class Flag(Option):
    @property
    def allowed(self) -> str:
        return "true or false"

    def check(self, name: str, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise BadType(self.complaint(name, value))
        return bool(value)


@dataclass(frozen=True)
class Choice(Option):
    """One of a few names. Compiled code gets its position."""

    names: tuple[str | None, ...]

    @property
    def allowed(self) -> str:
        return "one of " + ", ".join(map(repr, self.names))

    def check(self, name: str, value: Any) -> str | None:
        if not isinstance(value, str | None):
            raise BadType(self.complaint(name, value))
        if value not in self.names:
            raise BadValue(self.complaint(name, value))
        return self.names[self.encode(value)]

    def encode(self, value: Any) -> int:
        return self.names.index(value)


@dataclass(frozen=True)
class Integer(Option):
    """A whole number in a range. Compiled code gets 0 for `None`, where that is allowed."""

    low: int
    high: int = 2**62
    optional: bool = False

    @property
    def allowed(self) -> str:
        top = "up" if self.high == Integer.high else f"to {self.high}"
        return f"a whole number from {self.low} {top}" + (", or None" if self.optional else "")

    def check(self, name: str, value: Any) -> int | None:
        if value is None and self.optional:
            return None
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            raise BadType(self.complaint(name, value))
        if not self.low <= int(value) <= self.high:
            raise BadValue(self.complaint(name, value))
        return int(value)

    def encode(self, value: Any) -> Any:
        return value or 0


@dataclass(frozen=True)
class Number(Option):
    low: float
    high: float

    @property
    def allowed(self) -> str:
        return f"a number from {self.low:g} to {self.high:g}"

    def check(self, name: str, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float | np.number):
            raise BadType(self.complaint(name, value))
        if not self.low <= value <= self.high:
            raise BadValue(self.complaint(name, value))
        return float(value)


def refuse_unknown(given: Options, known: Options | tuple[str, ...], what: str) -> None:
    for name in given:
        if name not in known:
            raise BadValue(
                f"unknown {what} {name!r}{suggestion(str(name), known)}; "
                f"allowed: {', '.join(known) or 'none'}"
            )


def resolve(declared: Mapping[str, Option], given: Options) -> dict[str, Any]:
    """Every declared option, checked, with defaults for those not given."""
    refuse_unknown(given, declared, "option")
    return {
        name: option.check(name, given.get(name, option.default))
        for name, option in declared.items()
    }
