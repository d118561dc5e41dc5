"""Results in words and tables, for a terminal and for a notebook alike."""

import base64
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from igroteka_agents.evaluation.statistics import Figure
from igroteka_agents.printable import printable

ONE_SEED = "One training seed gives no interval, as its episodes say nothing of other seeds."


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[str]]  # the first is the heading
    alignment: str  # a `<` or a `>` for each column

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        sides = zip(self.alignment, widths, strict=True)
        layout = "  ".join(f"{{:{side}{width}}}" for side, width in sides)
        return "\n".join(layout.format(*row).rstrip() for row in self.rows)

    def html(self) -> str:
        def line(tag: str, row: Sequence[str]) -> str:
            cells = (
                f'<{tag} style="text-align:{"left" if side == "<" else "right"}">'
                f"{unbroken(cell)}</{tag}>"
                for cell, side in zip(row, self.alignment, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(line("td", row) for row in self.rows[1:])
        return f"<table><thead>{line('th', self.rows[0])}</thead><tbody>{body}</tbody></table>"


Part = str | Table | Path  # a path is a PNG, which only a notebook shows


class Shown:
    """A result that `print` words, and that a notebook shows."""

    def parts(self) -> Iterable[Part]:
        raise NotImplementedError

    def __str__(self) -> str:
        texts = (str(part) for part in self.parts() if not isinstance(part, Path))
        return printable("\n\n".join(texts))

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading the text between two dollars as a formula.
        shown = "".join(map(html_of, self.parts()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{shown}</div>'


def html_of(part: Part) -> str:
    if isinstance(part, Path):
        return image(part.read_bytes(), "png", part.name) if part.exists() else ""
    if isinstance(part, Table):
        return f'<div style="overflow-x:auto">{part.html()}</div>'
    return "".join(f"<p>{as_html(line)}</p>" for line in part.splitlines())


def image(data: bytes, kind: str, meaning: str) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<img src="{source}" alt="{as_html(meaning)}" style="max-width:100%">'


def as_html(text: str) -> str:
    return escape(printable(text))


def unbroken(text: str) -> str:
    """As HTML whose lines may end only after a comma, so that no value is torn."""
    parts = as_html(text).split(", ")
    return ", ".join(f'<span style="white-space:nowrap">{part}</span>' for part in parts)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def share(value: float) -> str:
    return f"{value:z.3f}"


def interval(ends: Sequence[float | None] | None, form: Callable[[float], str] = number) -> str:
    """An end that is `None` is unbounded. Ends that `form` would make alike get more digits."""
    low, high = ends or (None, None)
    if low is None:
        return "none" if high is None else f"{form(high)} or less"
    if high is None:
        return f"{form(low)} or more"
    if low == high:  # an anchor's rating, which is so by definition
        return "none"
    if form(low) != form(high):
        return f"{form(low)} to {form(high)}"
    kind, unit = ("%", 100) if form(low).endswith("%") else ("f", 1)
    digits = max(0, 1 - math.floor(math.log10((high - low) * unit)))
    return f"{low:z,.{digits}{kind}} to {high:z,.{digits}{kind}}"


def figures_table(heading: str, figures: Mapping[str, Figure]) -> Table:
    rows = [[heading, "mean", "95% interval", "IQM"]]
    for name, figure in figures.items():
        rows.append([name, number(figure["mean"]), interval(figure["ci95"]), number(figure["iqm"])])
    return Table(rows, "<>>>")


def scores_table(heading: str, pairs: Mapping[str, Mapping[str, Any]]) -> Table:
    counts, percent = ("wins", "draws", "losses"), "{:.1%}".format
    rows = [[heading, "score", "95% interval", *counts, "left seat"]]
    for name, pair in pairs.items():
        score = percent(pair["score"]), interval(pair["ci95"], percent)
        rows.append([name, *score, *(f"{pair[x]:,}" for x in counts), percent(pair["left_score"])])
    return Table(rows, "<>>>>>>")


def stats_line(stats: Mapping[str, float]) -> str:
    """The first stat, and the others that are not zero."""
    shown = [pair for place, pair in enumerate(stats.items()) if pair[1] or not place]
    return ", ".join(f"{name} {number(value)}" for name, value in shown)
