"""Turning a user's mistake into one line and an exit status. A fault keeps its traceback."""

import os
import sys
import warnings
from typing import Any, NoReturn

import click

from igroteka_agents.envs import WORDED
from igroteka_agents.interrupts import polite_endings
from igroteka_agents.printable import printable

DEBUG_VARIABLE = "IGROTEKA_DEBUG"
MISTAKE = 2
INTERRUPTED = 130


class OneLineGroup(click.Group):
    def main(self, *args: Any, **settings: Any) -> NoReturn:
        with polite_endings(), warnings.catch_warnings():
            warnings.showwarning = _warn
            self._main(*args, **settings)

    def _main(self, *args: Any, **settings: Any) -> NoReturn:
        settings["standalone_mode"] = False
        try:
            sys.exit(super().main(*args, **settings) or 0)
        except click.exceptions.NoArgsIsHelpError as error:
            click.echo(error.format_message())
            sys.exit(0)
        except click.Abort:
            _leave("interrupted", INTERRUPTED)
        except (click.ClickException, *WORDED) as error:
            if os.environ.get(DEBUG_VARIABLE):
                raise
            words = error.format_message() if isinstance(error, click.ClickException) else error
            _leave(f"error: {str(words) or type(error).__name__}", MISTAKE)


def _warn(message: object, *_: object, **__: object) -> None:
    _say(f"warning: {click.unstyle(str(message)).removeprefix('WARN: ')}")


def _leave(message: str, status: int) -> NoReturn:
    _say(message)
    sys.exit(status)


def _say(message: str) -> None:
    click.echo(f"igroteka: {printable(' '.join(message.split()))}", err=True)
