"""Progress bars. They go to standard error, which leaves standard output to results."""

import html
import io
import sys
from typing import Any

from tqdm import tqdm

from igroteka_agents.printable import printable

LOG_SECONDS = 10  # between two lines of a log
_WORDS = "{desc}: {percentage:.0f}%, {n_fmt}/{total_fmt}{unit} [{elapsed}<{remaining}{postfix}]"


def progress_bar(label: str, total: int, unit: str, shown: bool, done: int = 0) -> "tqdm[Any]":
    settings: dict[str, Any] = {
        "desc": printable(label),
        "total": total,
        "initial": done,
        "unit": f" {unit}",
        "unit_scale": total >= 100_000,
        "miniters": 1,
    }
    if not shown or (sys.stderr.isatty() and not _in_notebook()):
        return tqdm(**settings, disable=not shown, dynamic_ncols=True, mininterval=0.2)
    settings |= {"file": io.StringIO(), "bar_format": _WORDS}  # for tqdm's own cursor movements
    if _in_notebook():
        return _InNotebook(**settings, mininterval=0.5)
    return _InLog(**settings, mininterval=LOG_SECONDS)


def _in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


class _InLog(tqdm):  # type: ignore[type-arg]
    """Whole lines, as a file keeps every redraw."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None and self.n != self.initial:
            print(self, file=sys.stderr, flush=True)


class _InNotebook(tqdm):  # type: ignore[type-arg]
    """One output that is redrawn, and emptied at the end. tqdm's own would need ipywidgets."""

    _output: Any = None

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        bar = f'<progress value="{self.n}" max="{self.total}"></progress> {html.escape(str(self))}'
        self._put({"text/html": bar, "text/plain": str(self)})

    def close(self) -> None:
        if not self.disable:
            super().close()
            self._put({"text/plain": "", "text/html": ""})

    def _put(self, forms: dict[str, str]) -> None:
        if self._output is None:
            self._output = sys.modules["IPython"].display.display(forms, raw=True, display_id=True)
        else:
            self._output.update(forms, raw=True)
