"""What is raised when the caller is at fault. Any other error is a bug, and keeps its traceback."""

import difflib
import reprlib
from collections.abc import Collection, Iterable

NEAR = 0.75  # so like a known name that it is a slip, and no name of the caller's own

_BRIEF = reprlib.Repr()
_BRIEF.maxlist = _BRIEF.maxtuple = _BRIEF.maxdict = 12
_BRIEF.maxstring = _BRIEF.maxother = 300
brief = _BRIEF.repr  # a value, as a message quotes it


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


def refuse_unknown(given: Iterable[str], known: Collection[str], what: str) -> None:
    for name in given:
        if name not in known:
            raise BadValue(
                f"unknown {what} {brief(name)}{suggestion(str(name), known)}; "
                f"allowed: {', '.join(known) or 'none'}"
            )
