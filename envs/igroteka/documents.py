"""Checking written files and the headers of stored ones, with a one-line complaint."""

import json
import reprlib
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from igroteka.engine.options import refuse_unknown


class Document(BaseModel):
    """A table that takes no unknown key and converts no value."""

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            refuse_unknown(given, tuple(cls.model_fields), "key")
        return given


D = TypeVar("D", bound=Document)


@dataclass(frozen=True)
class Format:
    """A kind of stored file, and the version of it that this release writes."""

    name: str
    version: int

    def stamp(self, document: Document) -> dict[str, Any]:
        return {"format": self._label, "version": self.version, **document.model_dump()}

    def parse(self, kind: type[D], text: str, source: object) -> D:
        """The document in a stamped JSON text."""
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError):
            raise self.foreign(source) from None
        if not isinstance(fields, dict) or fields.pop("format", None) != self._label:
            raise self.foreign(source)
        if (version := fields.pop("version", None)) != self.version:
            raise ValueError(
                f"{source}: is a {self.name} file of format version {version!r}, "
                f"and this release reads version {self.version}"
            )
        return validate(kind, fields, source)

    def foreign(self, source: object) -> ValueError:
        return ValueError(
            f"{source}: is not an Igroteka {self.name} file, or is damaged or cut off"
        )

    @property
    def _label(self) -> str:
        return f"igroteka-{self.name}"


def validate(kind: type[D], fields: Any, source: object) -> D:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        complaints = [_complaint(each, fields) for each in error.errors()]
        raise ValueError(f"{source}: {'; '.join(complaints)}") from None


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
        case "value_error":
            message = str(error["ctx"]["error"])
        case _:
            message = f"{message}, not {reprlib.repr(error['input'])}"
    return f"{key}: {message}" if key else message


def _key(location: tuple[Any, ...], fields: Any) -> str:
    """The dotted path as the file has it, without the steps that pydantic adds for unions."""
    steps = []
    for step in location:
        if isinstance(fields, list) or (isinstance(fields, dict) and step in fields):
            steps.append(str(step))
            fields = fields[step]
    return ".".join(steps)
