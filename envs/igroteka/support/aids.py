"""What an entrant of the benchmark uses besides resets and steps, noted wherever it is used."""

import contextlib
import math
import time
from collections.abc import Iterator

ledgers: list[tuple[float, set[str]]] = []  # each with the time at which it was opened


def note(aid: str, made: float = -math.inf) -> None:
    """`made` is the time of a file. What an entrant has made itself is no aid."""
    for opened, ledger in ledgers:
        if made < opened:
            ledger.add(aid)


@contextlib.contextmanager
def noted() -> Iterator[set[str]]:
    """Collects the aids that are used inside, on any thread."""
    ledgers.append((time.time() - 0.05, set()))  # a file's time comes from a coarser clock
    try:
        yield ledgers[-1][1]
    finally:
        ledgers.pop()
