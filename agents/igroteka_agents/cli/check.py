"""`igroteka check`"""

import click

from igroteka_agents.cli.common import options_flag
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.envs import Options, check_task


def _describe(result: Result) -> str:
    played = f"{result['steps']:,} steps and {result['episodes']:,} whole episodes"
    lines = [f"{result['task']} keeps the contract, over {played}:", *result["passed"]]
    return "\n  ".join(lines)


@click.command(
    "check", context_settings={"show_default": True}, epilog=examples("check tetris --steps 200")
)
@click.argument("task")
@click.option("--steps", type=click.IntRange(1), default=500, help="For each of 16 games.")
@options_flag
@prints(_describe)
def command(task: str, steps: int, options: Options) -> Result:
    """Play TASK against the engine's contract, with every index checked."""
    return check_task(task, steps, **options)
