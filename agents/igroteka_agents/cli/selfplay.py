"""`igroteka selfplay`"""

from collections.abc import Iterator
from typing import Any

import click

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, prints, scores_table
from igroteka_agents.cli.train import carry_out, require_training
from igroteka_agents.league.config import LEAGUE


def _describe(report: Result) -> str:
    folder = report["folder"]
    return (
        f"\n{report['task']} after {report['steps']:,} steps and {report['seconds'] / 60:.1f} "
        f"minutes of self-play, on {report['matches']:,} unseen matches each:\n\n"
        f"{scores_table('against', report['results'])}\n\n"
        f"{report['quarter']} is the nearest to a quarter of the way.\n"
        f"{folder} has the player (policy.npz), "
        "its rating (rating.png) and the table of results (results.json)."
    )


@click.command("selfplay")
@click.argument("task")
@common.config_flag
@click.option("--steps", type=click.IntRange(1), help="Replaces the config's steps.")
@click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    help="Replaces the config's minutes. Training ends when these or the steps run out.",
)
@common.run_seed_flag
@common.threads_flag
@common.device_flag
@common.folder_flag
@common.resume_flag
@common.options_flag
@prints(_describe)
def command(resume: bool, **arguments: Any) -> Iterator[Result]:
    """Train a player of the two-player TASK against itself and its past selves."""
    plan = LEAGUE.plan(resume=resume, **arguments)
    require_training()
    from igroteka_agents.league.selfplay import League

    again = ["selfplay", arguments["task"]]
    return carry_out(League(plan, progress=True), again, begins_anew=resume and not plan.resume)
