"""Progress bars. They go to standard error, which leaves standard output to results."""

import sys
from typing import Any

from tqdm import tqdm

from igroteka_agents.printable import printable


def progress_bar(label: str, total: int, unit: str, shown: bool, done: int = 0) -> "tqdm[Any]":
    return tqdm(
        desc=printable(label),
        total=total,
        initial=done,
        unit=f" {unit}",
        unit_scale=total >= 100_000,
        disable=not shown,
        dynamic_ncols=True,
        mininterval=0.2 if sys.stderr.isatty() else 5,  # seconds; a log keeps every redraw
    )
