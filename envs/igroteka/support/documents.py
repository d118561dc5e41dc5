"""Checking written files and the headers of stored ones, with a one-line complaint."""

import reprlib
from enum import IntEnum
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    JsonValue,
    ValidationError,
    WrapValidator,
    model_validator,
)

from igroteka.support.mistakes import BadValue, refuse_unknown, suggestion
from igroteka.support.values import as_known, plain, thousand_hint, tidy

_MOST_COMPLAINTS = 10
_LEAST_LIMIT = 1000  # a smaller maximum is part of a value's meaning
_SPELLINGS = {"armor": "armour", "defense": "defence", "color": "colour", "color_by": "colour_by"}


class Document(BaseModel):
    """A table that takes no unknown key and converts no value."""

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            given = cls.prepared(given)
            refuse_unknown(given, tuple(cls.model_fields), "key")
        return given

    @classmethod
    def prepared(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The table as it is checked."""
        return given


class Typed(Document):
    """A table whose keys and names may be in any letter case, and keys in American spelling."""

    @classmethod
    def prepared(cls, given: dict[str, Any]) -> dict[str, Any]:
        fields = {}
        for key, value in given.items():
            if (name := respell(key)) in fields:
                raise BadValue(f"`{name}` is given twice")
            field = cls.model_fields.get(name)
            fields[name] = as_known(value, _literals(field and field.annotation))
        return fields


class Versioned(Typed):
    """A file that people write, in the first version of its format."""

    version: int = 1

    @classmethod
    def prepared(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("version", 1) != 1:
            raise BadValue(f"version: this release reads 1, not {given['version']!r}")
        return super().prepared(given)


def _literals(annotation: Any) -> list[str]:
    parts = get_args(annotation)
    return [annotation] if isinstance(annotation, str) else [x for y in parts for x in _literals(y)]


def respell(key: Any) -> str:
    """A key as formats spell it."""
    return _SPELLINGS.get(tidy(str(key)), tidy(str(key)))


def one_of(choices: type[IntEnum] | tuple[str, ...]) -> BeforeValidator:
    """Takes a name however it is typed, and gives its number."""
    allowed = choices if isinstance(choices, tuple) else [each.name.lower() for each in choices]
    tidied = [tidy(name) for name in allowed]

    def number(given: Any) -> int:
        name = tidy(str(given))
        if name not in tidied:
            hint = suggestion(name, allowed)
            raise BadValue(f"must be one of {', '.join(allowed)}, not {given!r}{hint}")
        return tidied.index(name)

    return BeforeValidator(number)


def _whole(given: Any) -> Any:
    """People write 1e6."""
    if isinstance(given, float) and abs(given) < 1e19:
        if (hint := thousand_hint(given)) or not given.is_integer():
            raise BadValue(hint or f"must be a whole number, not {given}")
        return int(given)
    return given


def _as_given(given: Any, check: Any) -> Any:
    """pydantic's own copy would turn a `Thousand` into a plain number."""
    check(given)
    return given


OptionValue = Annotated[JsonValue, WrapValidator(_as_given)]
WHOLE = BeforeValidator(_whole)
listed = BeforeValidator(lambda given: given if isinstance(given, list) else [given])


D = TypeVar("D", bound=Document)


def validate(kind: type[D], fields: Any, source: object) -> D:
    try:
        return kind.model_validate(fields := plain(fields))
    except BadValue as error:
        raise BadValue(f"{source}: {error}") from None
    except ValidationError as error:
        complaints = [_complaint(each, fields) for each in error.errors()[:_MOST_COMPLAINTS]]
        raise BadValue(f"{source}: {'; '.join(complaints)}") from None


def _complaint(error: Any, fields: Any) -> str:
    key = _key(error["loc"], fields)
    message = error["msg"][0].lower() + error["msg"][1:]
    match error["type"]:
        case "missing":
            return f"{key}.{error['loc'][-1]} is missing".lstrip(".")
        case "union_tag_not_found":
            return f"{key}.name is missing"
        case "union_tag_invalid":
            context = error["ctx"]
            return f"{key}.name must be one of {context['expected_tags']}, not {context['tag']!r}"
        case "less_than_equal" if error["ctx"]["le"] >= _LEAST_LIMIT:
            message = f"{message}, not {reprlib.repr(error['input'])}: that is the limit"
        case "int_type" if hint := thousand_hint(error["input"]):
            message = hint
        case "too_long":
            message = f"{message}: that is the limit"
        case "model_type":
            message = f"input should be a table, not {reprlib.repr(error['input'])}"
        case "value_error":
            message = str(error["ctx"]["error"])
        case _:
            message = f"{message}, not {reprlib.repr(error['input'])}"
    return f"{key}: {message}" if key else message


def _key(location: tuple[Any, ...], fields: Any) -> str:
    """The dotted path as the file has it, without the steps that pydantic adds for unions."""
    steps = []
    for step in location:
        if isinstance(fields, dict) and step not in fields:
            step = next((key for key in fields if respell(key) == step), step)
        is_index = isinstance(fields, list) and isinstance(step, int)
        if is_index or (isinstance(fields, dict) and step in fields):
            steps.append(repr(str(step))[1:-1])
            fields = fields[step]
    return ".".join(steps)
