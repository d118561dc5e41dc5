"""`igroteka train`"""

import contextlib
import shlex
from collections.abc import Iterator
from typing import Any

import click

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, figures_table, prints
from igroteka_agents.envs import declaration, require
from igroteka_agents.learners.libraries import require_learning
from igroteka_agents.printable import printable
from igroteka_agents.runs.plan import plan_training

_LIBRARIES = {"train": ("sb3_contrib", "tensorboard", "matplotlib"), "render": ("av", "PIL")}


def _describe(report: Result) -> str:
    stat, players, folder = report["main_stat"], report["players"], report["folder"]
    figures = {name: result["stats"][stat] for name, result in players.items()}
    cut = [f"{name} {each['truncated']}" for name, each in players.items() if each["truncated"]]
    lines = [
        f"\n{report['task']} after {report['steps']:,} steps, "
        f"on {players['trained']['episodes']} unseen episodes:\n",
        figures_table(stat, figures),
        *([f"Episodes cut off by the step limit: {', '.join(cut)}."] if cut else []),
        f"\n{folder} has the policy (policy.npz) and its learning curve (curve.png).",
        *(["play.gif shows it."] if declaration(report["task"]).screen else []),
    ]
    return "\n".join(lines)


@click.command("train")
@click.argument("task")
@common.config_flag
@click.option("--steps", type=click.IntRange(1), help="Replaces the config's steps.")
@common.run_seed_flag
@common.threads_flag
@common.device_flag
@common.folder_flag
@common.resume_flag
@common.options_flag
@prints(_describe)
def command(resume: bool, **arguments: Any) -> Iterator[Result]:
    """Train an agent on TASK, and evaluate it beside random play and the expert."""
    plan = plan_training(resume=resume, **arguments)
    require_training()
    from igroteka_agents.runs.training import Training

    again = ["train", arguments["task"]]
    return carry_out(Training(plan, progress=True), again, begins_anew=resume and not plan.resume)


def require_training() -> None:
    require_learning()
    for extra, modules in _LIBRARIES.items():
        for module in modules:
            require(module, extra)


def carry_out(run: Any, command: list[str], begins_anew: bool) -> Iterator[Result]:
    """Complete a run or a league, and then draw its pictures."""
    if begins_anew:
        click.echo(f"There is nothing to resume in {run.folder}, so the run begins.", err=True)
    with to_go_on(shlex.join(["igroteka", *command, "--out", str(run.folder), "--resume"])):
        yield (report := run.complete())
        run.illustrate(report)


@contextlib.contextmanager
def to_go_on(advice: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        click.echo(f"\nTo go on: {printable(advice)}", err=True, nl=False)
        raise
