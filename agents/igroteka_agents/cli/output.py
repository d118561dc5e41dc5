"""Printing a command's result, for a person or as JSON."""

import contextlib
import functools
import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

import click

from igroteka_agents.printable import printable

Result = dict[str, Any]
Work = Callable[..., Result | Iterator[Result]]


class Worded(dict[str, Any]):
    """A JSON document, which `str` words as it does the function's own result."""

    def __init__(self, document: Result, result: object) -> None:
        super().__init__(document)
        self._result = result

    def __str__(self) -> str:
        return str(self._result)


def prints(describe: Callable[[Result], str]) -> Callable[[Work], Any]:
    """Give a command `--json`, and print what it returns: as JSON, or as `describe` words it.

    A command that has pictures to draw yields its result first.
    """

    def decorate(work: Work) -> Any:
        @click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
        @functools.wraps(work)
        def command(as_json: bool, **arguments: Any) -> int:
            out, result = sys.stdout, dict[str, Any]()
            with contextlib.redirect_stdout(sys.stderr):  # a user's policy may print
                results = work(**arguments)
                for result in [results] if isinstance(results, dict) else results:
                    click.echo(json.dumps(result) if as_json else printable(describe(result)), out)
            return int(bool(result.get("failed")))  # the exit status

        return command

    return decorate


def examples(*lines: str) -> str:
    """For the end of a command's help, where it is not wrapped."""
    return "\n  igroteka ".join(["\b\nFor example:", *lines])
