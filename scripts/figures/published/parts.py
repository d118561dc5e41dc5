"""Files of results whose parts are measured one by one, each by a function that yields rows."""

import inspect
import json
from collections.abc import Callable, Iterable
from typing import Any

import click

from igroteka_agents.storage.writing import write_json
from published import RESULTS
from published.origin import origin

Row = dict[str, Any]
Part = Callable[[], Iterable[Row]]  # its docstring is stored as the method


def read(name: str) -> dict[str, Any]:
    """By part: its `machine`, `commit`, `method` and `rows`."""
    file = RESULTS / f"{name}.json"
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def keep(name: str, part: Part, rows: Iterable[Row], where: dict[str, str]) -> None:
    """The file's other parts stay."""
    measured = {**where, "method": " ".join(str(inspect.getdoc(part)).split()), "rows": list(rows)}
    write_json(RESULTS / f"{name}.json", read(name) | {part.__name__: measured})


def measuring_command(name: str, about: str | None, *parts: Part) -> click.Command:
    known = {part.__name__: part for part in parts}

    @click.command(help=f"{about}\n\nIt writes all parts of results/{name}.json, or those named.")
    @click.argument("names", nargs=-1, type=click.Choice(list(known)))
    def main(names: tuple[str, ...]) -> None:
        for each in names or known:
            click.echo(f"measuring {each}")
            keep(name, known[each], known[each](), origin())

    return main
