"""Turning whatever goes wrong into one line and an exit status."""

import os
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

import click
import gymnasium as gym

import igroteka
import igroteka_agents
from igroteka.viewer.window import NoDisplay

DEBUG_VARIABLE = "IGROTEKA_DEBUG"
MISTAKE = 2
INTERRUPTED = 130

_WORDED = (ValueError, TypeError, OSError, ImportError, NoDisplay, gym.error.Error)
_OUR_FOLDERS = [Path(package.__path__[0]) for package in (igroteka, igroteka_agents)]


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
        except Exception as error:
            if os.environ.get(DEBUG_VARIABLE):
                raise
            _leave(f"error: {_describe(error)}", MISTAKE)


def _describe(error: Exception) -> str:
    if isinstance(error, click.ClickException):
        return error.format_message()
    place = traceback.extract_tb(error.__traceback__)[-1]
    ours = any(Path(place.filename).is_relative_to(folder) for folder in _OUR_FOLDERS)
    if isinstance(error, OSError) or (ours and isinstance(error, _WORDED)):
        return str(error)
    return (  # most likely from a user's own policy, so say where
        f"{type(error).__name__}: {error} "
        f"({place.filename}, line {place.lineno}; {DEBUG_VARIABLE}=1 shows the calls)"
    )


def _leave(message: str, status: int) -> NoReturn:
    click.echo(f"igroteka: {' '.join(message.split())}", err=True)
    sys.exit(status)
