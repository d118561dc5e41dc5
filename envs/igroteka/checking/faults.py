"""What a check has found. It goes on after each fault, so that all are told at once."""

import contextlib
import re
import traceback
from collections.abc import Iterator
from typing import Any

from igroteka.engine import slips
from igroteka.support.mistakes import BadValue, Mistake

MOST_TOLD = 20

_FIGURES = re.compile(r"(?<!line )(?<![\w.])-?\d[\d.e+-]*")


class Faults:
    def __init__(self) -> None:
        self._found: dict[str, Mistake] = {}  # the first of each kind, whatever its numbers

    def __bool__(self) -> bool:
        return bool(self._found)

    def add(self, fault: Mistake) -> None:
        self._found.setdefault(_FIGURES.sub("", str(fault)), fault)

    def blame(self, function: Any, cause: str) -> None:
        self.add(BadValue(f"{function.__name__}() {cause}"))

    @contextlib.contextmanager
    def caught(self) -> Iterator[None]:
        """Whatever a game's code raises is one more fault."""
        try:
            yield
        except Mistake as fault:
            self.add(fault)
        except Exception as error:
            worded = BadValue(_in_words(error))
            worded.__cause__ = error
            self.add(worded)

    def raise_all(self, task: str) -> None:
        faults = list(self._found.values())
        if len(faults) == 1:
            raise faults[0]
        if faults:
            told = "".join(f"\n  {i}. {x}" for i, x in enumerate(faults[:MOST_TOLD], 1))
            raise BadValue(f"{task} has {len(faults)} faults:{told}") from faults[0]


def _in_words(error: Exception) -> str:
    """At the innermost place that is not in the engine."""
    places = traceback.extract_tb(error.__traceback__)
    place = [places[-1], *(x for x in places if not slips.is_machinery(x.filename))][-1]
    cause = f"raises {type(error).__name__}: {error}"
    if isinstance(error, IndexError):
        cause = "uses an index that is outside its array, or negative"
    return slips.worded(place.name, place.filename, place.lineno, cause)
