"""The files that options name, such as levels. A replay keeps their text and hands it back."""

import contextlib
from collections.abc import Iterator, Mapping
from contextvars import ContextVar

from igroteka.support import textfiles
from igroteka.support.mistakes import BadValue

_provided: ContextVar[Mapping[str, str] | None] = ContextVar("provided", default=None)
_recorded: ContextVar[dict[str, str] | None] = ContextVar("recorded", default=None)


def read(path: str, legacy: str | None = None) -> str:
    texts, record = _provided.get(), _recorded.get()
    if texts is not None and path not in texts:
        raise BadValue(f"{path}: is not among the files that were kept")
    text = textfiles.read_text(path, legacy) if texts is None else texts[path]
    if record is not None:
        record[path] = text
    return text


@contextlib.contextmanager
def provided(texts: Mapping[str, str]) -> Iterator[None]:
    """Envs that are made inside read these texts, by path, and never the disk."""
    token = _provided.set(texts)
    try:
        yield
    finally:
        _provided.reset(token)


@contextlib.contextmanager
def recorded() -> Iterator[dict[str, str]]:
    """Collects the text of each file that is read inside."""
    texts: dict[str, str] = {}
    token = _recorded.set(texts)
    try:
        yield texts
    finally:
        _recorded.reset(token)
