"""`igroteka selfplay`"""

from collections.abc import Iterator
from typing import Any

import click

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Worded, examples, prints
from igroteka_agents.cli.train import carry_out
from igroteka_agents.jobs.learning import selfplay


@click.command("selfplay", epilog=examples("selfplay kombat --minutes 3 --out runs/league"))
@click.argument("task")
@common.config_flag
@click.option("--steps", type=click.IntRange(1), help="Replaces the config's steps.")
@click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    help="Replaces the config's minutes. Training ends when these or the steps run out.",
)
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
    """Train a player of the two-player TASK against itself and its past selves."""
    return carry_out(selfplay, **arguments)
