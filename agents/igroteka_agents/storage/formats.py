"""The versions of stored files, and the way from an old one to today's."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from igroteka.support.documents import Document, validate
from igroteka.support.mistakes import BadValue
from igroteka_agents.limits import MOST_UNPACKED_BYTES

D = TypeVar("D", bound=Document)

Migration = Callable[[dict[str, Any]], dict[str, Any]]  # from one version's fields to the next's


@dataclass(frozen=True)
class Format:
    """A kind of stored file. Its first migration leads from version 1 to 2, and so on."""

    name: str
    migrations: tuple[Migration, ...] = ()
    most_bytes: int = MOST_UNPACKED_BYTES  # of an archive

    @property
    def version(self) -> int:
        """The one that this release writes."""
        return len(self.migrations) + 1

    def stamp(self, document: Document) -> dict[str, Any]:
        return {"format": self.label, "version": self.version, **document.model_dump()}

    def parse(self, kind: type[D], text: str, source: object) -> D:
        """The document in a stamped JSON text of any version so far."""
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError):
            raise self.foreign(source) from None
        label = fields.pop("format", None) if isinstance(fields, dict) else None
        if label != self.label:
            if re.fullmatch(r"igroteka-\w+", str(label)):
                raise BadValue(f"{source}: is not an Igroteka {self.name} file, but an {label}")
            raise self.foreign(source)
        version = fields.pop("version", None)
        if type(version) is not int or not 1 <= version <= self.version:
            raise BadValue(
                f"{source}: is a {self.name} file of format version {version!r}, "
                f"and this release reads up to version {self.version}"
            )
        for migrate in self.migrations[version - 1 :]:
            fields = migrate(fields)
        return validate(kind, fields, source)

    def foreign(self, source: object) -> BadValue:
        return BadValue(f"{source}: is not an Igroteka {self.name} file, or is damaged or cut off")

    @property
    def label(self) -> str:
        return f"igroteka-{self.name}"
