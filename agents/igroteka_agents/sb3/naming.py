"""A model and its wrappers in one spec: `model.zip,normalize=stats.pkl,padding=zero`."""

import os
import re
from pathlib import Path
from typing import Literal, NamedTuple, cast

from igroteka.support.mistakes import BadValue

Padding = Literal["zero", "reset"]  # as Gymnasium's `padding_type`

_SPEC = re.compile(r"(.*?\.zip)(,\s*\w+=.*)", re.IGNORECASE | re.DOTALL)


class NamedModel(NamedTuple):
    """`None` is what the user has not said."""

    path: Path
    normalize: Path | Literal[False] | None = None  # the file of its statistics
    padding: Padding | None = None  # of a stack of frames at an episode's start

    @classmethod
    def parse(cls, spec: str | os.PathLike[str]) -> "NamedModel":
        """Any other path is a `path` alone."""
        text = os.fspath(spec)
        if not (parts := _SPEC.fullmatch(text)) or os.path.exists(text):
            return cls(Path(text).expanduser())
        model = cls(Path(parts[1]).expanduser())
        for setting in re.split(r",\s*(?=\w+=)", parts[2])[1:]:
            key, _, value = setting.partition("=")
            if key == "normalize" and value:
                file = Path(value).expanduser()
                model = model._replace(normalize=False if value.lower() == "false" else file)
            elif key == "padding" and value in ("zero", "reset"):
                model = model._replace(padding=cast(Padding, value))
            else:
                raise BadValue(
                    f"{parts[1]}: a model takes normalize=FILE, normalize=false, padding=zero "
                    f"and padding=reset, not {setting}"
                )
        return model
