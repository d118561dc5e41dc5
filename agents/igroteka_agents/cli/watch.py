"""`igroteka watch`"""

from pathlib import Path
from typing import Any

import click

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Worded, examples, prints
from igroteka_agents.media.watching import watch


@click.command(
    "watch", epilog=examples("watch kombat --policy pretrained --versus hard --out match.html")
)
@click.argument("task")
@click.option(
    "--policy", help=f"{common.POLICY_HELP}  [default: pretrained, else expert, else random]"
)
@common.versus_flag
@common.video_flag
@common.seed_flag
@common.steps_flag
@common.scale_flag
@common.record_flag
@common.options_flag
@prints(str)
def command(out: Path | None, **arguments: Any) -> Worded:
    """Watch a policy play one episode of TASK, or one match from the left seat."""
    rollout = watch(out=out, window=out is None, **arguments)
    cut = out and not arguments["steps"] and not rollout.summary["ended"]
    return Worded(rollout.summary, f"{rollout}; --steps makes a longer file" if cut else rollout)
