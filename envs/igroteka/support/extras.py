"""Imports of the libraries that only an extra installs."""

import contextlib
import importlib
import os
import random
import threading
from collections.abc import Iterator
from types import ModuleType

from igroteka.support.mistakes import Mistake

_lending = threading.RLock()


class MissingExtra(Mistake, ImportError):
    """A library of an extra is not installed."""


@contextlib.contextmanager
def lent_environment(**defaults: str) -> Iterator[None]:
    """Variables for a library or a process that starts inside. The caller's own values win."""
    with _lending:
        before = {name: os.environ.get(name) for name in defaults if not os.environ.get(name)}
        os.environ.update({name: defaults[name] for name in before})
        try:
            yield
        finally:
            for name, value in before.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra brings it."""
    state = random.getstate()  # some libraries draw from it as they are imported
    try:
        with lent_environment(PYGAME_HIDE_SUPPORT_PROMPT="1"):  # it would spoil `--json` output
            return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{error.name or module} is not installed: add the {extra!r} extra, "
            f"with pip install '.[{extra}]' in Igroteka's folder"
        ) from None
    finally:
        random.setstate(state)
