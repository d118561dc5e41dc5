"""`igroteka benchmark`"""

from pathlib import Path
from typing import Any

import click

from igroteka_agents.benchmarking.protocol import BUDGETS
from igroteka_agents.benchmarking.running import benchmark
from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.envs import core_count
from igroteka_agents.limits import MOST_BENCHMARK_SEEDS, MOST_WORKERS


@click.command(
    "benchmark",
    context_settings={"show_default": True},
    epilog=examples("benchmark --learner fast --seeds 1 --task kombat-arenas"),
)
@click.option(
    "--learner", help="A learner's name, sb3, module:Class or module:function.  [default: FastPPO]"
)
@click.option("--policy", help="Score this instead, untrained: reflex, pretrained, module:factory.")
@click.option("--budget", type=click.Choice(list(BUDGETS), case_sensitive=False), default="quick")
@click.option(
    "--seeds", type=click.IntRange(1, MOST_BENCHMARK_SEEDS), default=3, help="Runs a task."
)
@click.option("--name", help="What the result calls it.  [default: the learner or the policy]")
@click.option("--task", "tasks", multiple=True, help="May be repeated.  [default: all eight]")
@click.option("--out", type=common.PATH, help="Its folder.  [default: a new one in runs/]")
@common.config_flag
@common.changes_flag
@common.start_flag
@common.workers_flag
@common.ray_flag
@prints(str)
def command(
    learner: str | None,
    policy: str | None,
    tasks: tuple[str, ...],
    out: Path | None,
    config_file: Path | None,
    workers: int | None,
    **rest: Any,
) -> Result:
    """Train a learner on the eight open problems, and give it one score.

    After an interruption, the same command with the same --out keeps the finished runs.
    """
    workers = workers or (MOST_WORKERS if rest["ray"] else core_count())
    learn = learner or (None if policy else "fast")
    given: dict[str, Any] = {"policy": policy, "workers": workers, "config": config_file}
    return benchmark(learn, tasks=tasks or None, out=out, **given, **rest)
