"""Printing a command's result, for a person or as JSON."""

import contextlib
import functools
import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import click

from igroteka_agents.evaluation.statistics import Figure
from igroteka_agents.printable import printable

Result = dict[str, Any]
Work = Callable[..., Result | Iterator[Result]]


def prints(describe: Callable[[Result], str]) -> Callable[[Work], Any]:
    """Give a command `--json`, and print what it returns: as JSON, or as `describe` words it.

    A command that has pictures to draw yields its result first.
    """

    def decorate(work: Work) -> Any:
        @click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
        @functools.wraps(work)
        def command(as_json: bool, **arguments: Any) -> int:
            out = sys.stdout
            with contextlib.redirect_stdout(sys.stderr):  # a user's policy may print
                results = work(**arguments)
                for result in [results] if isinstance(results, dict) else results:
                    click.echo(json.dumps(result) if as_json else printable(describe(result)), out)
            return int(bool(result.get("failed")))  # the exit status

        return command

    return decorate


def table(rows: Sequence[Sequence[str]], alignment: str) -> str:
    """`alignment` has a `<` or a `>` for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip(alignment, widths, strict=True))
    return "\n".join(layout.format(*row).rstrip() for row in rows)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def figures_table(heading: str, figures: Mapping[str, Figure]) -> str:
    rows = [[heading, "mean", "95% interval", "IQM"]]
    for name, figure in figures.items():
        interval = " to ".join(map(number, figure["ci95"]))
        rows.append([name, number(figure["mean"]), interval, number(figure["iqm"])])
    return table(rows, "<>>>")


def scores_table(heading: str, pairs: Mapping[str, Result]) -> str:
    counts = ("wins", "draws", "losses")
    rows = [[heading, "score", "95% interval", *counts, "left seat"]]
    for name, pair in pairs.items():
        interval = " to ".join(f"{end:.1%}" for end in pair["ci95"])
        counted = (f"{pair[count]:,}" for count in counts)
        rows.append([name, f"{pair['score']:.1%}", interval, *counted, f"{pair['left_score']:.1%}"])
    return table(rows, "<>>>>>>")


def stats_line(stats: Mapping[str, float]) -> str:
    """The first stat, and the others that are not zero."""
    shown = [pair for place, pair in enumerate(stats.items()) if pair[1] or not place]
    return ", ".join(f"{name} {number(value)}" for name, value in shown)
