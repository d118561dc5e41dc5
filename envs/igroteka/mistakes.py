"""What is raised when the caller is at fault. Any other error is a bug, and keeps its traceback."""

import difflib
from collections.abc import Iterable

NEAR = 0.75  # so like a known name that it is a slip, and no name of the caller's own


class Mistake(Exception):
    """Its message names the cause in words that are enough to mend it."""


class BadValue(Mistake, ValueError):
    """A value, or a file, that cannot be used."""


class BadType(Mistake, TypeError):
    """A value of the wrong kind."""


def suggestion(word: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """A "did you mean" clause when a known name is close to `word`, else nothing."""
    close = difflib.get_close_matches(word, list(known), n=1, cutoff=likeness)
    return f" (did you mean {close[0]!r}?)" if close else ""
