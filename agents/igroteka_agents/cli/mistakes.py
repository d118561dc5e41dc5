"""Turning a user's mistake into one line and an exit status. A fault keeps its traceback."""

import os
import sys
from typing import Any, NoReturn

import click

from igroteka_agents.envs import WORDED

DEBUG_VARIABLE = "IGROTEKA_DEBUG"
MISTAKE = 2
INTERRUPTED = 130


class OneLineGroup(click.Group):
    def main(self, *args: Any, **settings: Any) -> NoReturn:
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
            _leave(f"error: {words}", MISTAKE)


def _leave(message: str, status: int) -> NoReturn:
    click.echo(f"igroteka: {' '.join(message.split())}", err=True)
    sys.exit(status)
