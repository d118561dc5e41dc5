"""Imports of the libraries that only an extra installs."""

import importlib
import os
from types import ModuleType

from igroteka.mistakes import Mistake


class MissingExtra(Mistake, ImportError):
    """A library of an extra is not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra brings it."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would spoil `--json` output
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{error.name or module} is not installed: add the {extra!r} extra, "
            f"with pip install '.[{extra}]' in Igroteka's folder"
        ) from None
