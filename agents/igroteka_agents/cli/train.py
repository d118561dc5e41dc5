"""`igroteka train`"""

import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Worded, examples, prints
from igroteka_agents.jobs.learning import Stopped, train
from igroteka_agents.jobs.results import Finished
from igroteka_agents.printable import printable


@click.command("train", epilog=examples("train tetris-small --steps 500000 --out runs/first"))
@click.argument("task")
@common.config_flag
@click.option("--steps", type=click.IntRange(1), help="Replaces the config's steps.")
@common.changes_flag
@common.start_flag
@common.run_seed_flag
@common.run_workers_flag
@common.threads_flag
@common.device_flag
@common.folder_flag
@common.resume_flag
@common.options_flag
@prints(str)
def command(**arguments: Any) -> Iterator[Worded]:
    """Train an agent on TASK, and evaluate it beside random play and the expert."""
    return carry_out(train, **arguments)


def carry_out(
    function: Callable[..., Finished], task: str, config_file: Path | None, **arguments: Any
) -> Iterator[Worded]:
    """Complete a run or a league, and only then draw its pictures."""
    try:
        run = function(task, config=config_file, pictures=False, **arguments)
        run.promises_pictures = True
        if run.is_here:
            yield Worded({"folder": str(run.folder), **run.evaluation}, run)
        run.draw()
    except Stopped as stop:
        words = function.__name__, task, "--out", str(stop.folder), "--resume"
        named = (f"--set=algorithm.{key}={name}" for key, name in stop.foreign.items())
        advise(shlex.join(["igroteka", *words, *named]))
        raise


def advise(how_to_go_on: str) -> None:
    click.echo(f"\nTo go on: {printable(how_to_go_on)}", err=True, nl=False)
