"""Kinds of options, and the one place where their values are checked."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.records import Shape
from igroteka.support.mistakes import BadType, BadValue, Mistake, brief, refuse_unknown
from igroteka.support.values import as_known, plain, thousand_hint

Options = Mapping[str, Any]


@dataclass(frozen=True)
class Need:
    """What another option must be, or with `bars` must not be, for this one to have an effect."""

    option: str
    values: tuple[str, ...]
    bars: bool = False

    def is_met(self, options: Options) -> bool:
        value = options[self.option]
        return any((x in self.values) != self.bars for x in (value if is_list(value) else [value]))

    def __str__(self) -> str:
        values = " or ".join(map(repr, self.values))
        return f"has no effect {'with' if self.bars else 'without'} {self.option}={values}"


@dataclass(frozen=True)
class Option:
    default: Any
    help: str
    _: KW_ONLY
    per_episode: bool = False  # kept in the field of that name in the game's `settings`
    observed: bool = False  # changes what an observation means, so a policy file records it
    structural: bool = False  # changes what a state means, so a snapshot's fingerprint has it
    needs: tuple[Need, ...] = ()

    @property
    def allowed(self) -> str:
        raise NotImplementedError

    @property
    def field(self) -> Any:
        """The annotation of its field in a game's `settings`."""
        return int

    def is_one(self, value: Any) -> bool:
        """Whether this is one value, and not a list with one for each lane."""
        return not is_list(value)

    def check(self, name: str, value: Any) -> Any:
        """The value as JSON would hold it; raises `TypeError` or `ValueError` if it is bad."""
        raise NotImplementedError

    def encode(self, value: Any) -> Any:
        """A checked value as compiled code takes it."""
        return value

    def given(self, value: Any) -> "Option":
        """The option as it stands in an env that was made with `value`."""
        return self

    def unmet(self, options: Options) -> Need | None:
        """Why it has no effect among these options."""
        return next((need for need in self.needs if not need.is_met(options)), None)

    def complaint(self, name: str, value: Any) -> str:
        return f"{name} must be {self.allowed}, not {brief(value)}"


@dataclass(frozen=True)
class Flag(Option):
    @property
    def allowed(self) -> str:
        return "true or false"

    @property
    def field(self) -> Any:
        return bool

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
        if (known := as_known(value, self.names)) not in self.names:
            raise BadValue(self.complaint(name, value))
        return self.names[self.names.index(known)]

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
        if hint := thousand_hint(value):
            raise BadValue(f"{name}: {hint}")
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            raise BadType(self.complaint(name, value))
        if int(value) > self.high == Integer.high:
            raise BadValue(f"{self.complaint(name, value)}: the limit is 2^62")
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

    @property
    def field(self) -> Any:
        return float

    def check(self, name: str, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float | np.number):
            raise BadType(self.complaint(name, value))
        if not self.low <= value <= self.high:
            raise BadValue(self.complaint(name, value))
        return float(value)


@dataclass(frozen=True)
class Numbers(Option):
    """A number for each of some names: as a list, as a table of some of them, or one for all."""

    names: tuple[str, ...]
    high: float

    @property
    def allowed(self) -> str:
        return (
            f"{len(self.names)} numbers from 0 to {self.high:g}, not all 0, "
            f"for {', '.join(self.names)}; or a table of some of them by name"
        )

    @property
    def field(self) -> Any:
        return Annotated[NDArray[np.float64], Shape(len(self.names))]

    def is_one(self, value: Any) -> bool:
        return not is_list(value) or not any(is_list(x) or isinstance(x, Mapping) for x in value)

    def check(self, name: str, value: Any) -> list[float]:
        if isinstance(value, Mapping):
            table = {as_known(key, self.names): x for key, x in value.items()}
            if len(table) < len(value) or not table.keys() <= set(self.names):
                raise BadValue(self.complaint(name, value))
            given = [table.get(*usual) for usual in zip(self.names, self.default, strict=True)]
        else:
            given = list(value) if is_list(value) else [value] * len(self.names)
        try:
            checked = [Number(None, "", 0, self.high).check(name, each) for each in given]
        except Mistake as error:
            raise type(error)(self.complaint(name, value)) from None
        if len(checked) != len(self.names) or not any(checked):
            raise BadValue(self.complaint(name, value))
        return checked

    def encode(self, value: Any) -> Any:
        return np.array(value)


@dataclass(frozen=True)
class Shelf(Option):
    """Rows of any number, which `reset` draws from. The world has them under the option's name.

    `encode` gives the rows. A game's setting is where its own begin, and how many they are.
    """

    @property
    def field(self) -> Any:
        return Annotated[NDArray[np.int64], Shape(2)]


def is_list(value: Any) -> bool:
    if hasattr(value, "ndim"):
        return bool(value.ndim)
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def resolve(declared: Mapping[str, Option], given: Options) -> dict[str, Any]:
    """Every declared option, checked, with defaults for those not given."""
    refuse_unknown(given, declared, "option")
    return {
        name: option.check(name, plain(given[name]) if name in given else option.default)
        for name, option in declared.items()
    }
