"""`igroteka train`"""

import os
from typing import Any

import click

from igroteka.extras import require
from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, figures_table, prints
from igroteka_agents.training.plan import plan_run

_LIBRARIES = {
    "train": ("sb3_contrib", "tensorboard", "matplotlib", "threadpoolctl"),
    "render": ("PIL",),
}


def _describe(report: Result) -> str:
    stat, players, folder = report["main_stat"], report["players"], report["folder"]
    figures = {name: result["stats"][stat] for name, result in players.items()}
    cut = [f"{name} {each['truncated']}" for name, each in players.items() if each["truncated"]]
    lines = [
        f"\n{report['task']} after {report['steps']:,} steps, "
        f"on {players['trained']['episodes']} unseen episodes:\n",
        figures_table(stat, figures),
        *([f"Episodes cut off by the step limit: {', '.join(cut)}."] if cut else []),
        f"\n{folder} has the policy (policy.npz), its learning curve (curve.png) and play.gif.",
    ]
    return "\n".join(lines)


@click.command("train")
@click.argument("task")
@common.config_flag
@click.option("--steps", type=click.IntRange(1), help="Replaces the config's steps.")
@common.run_seed_flag
@common.threads_flag
@common.folder_flag
@common.resume_flag
@common.options_flag
@prints(_describe)
def command(resume: bool, torch_threads: int | None, **arguments: Any) -> Result:
    """Train an agent on TASK, and evaluate it beside random play and the expert."""
    changes = {"torch_threads": torch_threads} if torch_threads else {}
    plan = plan_run(resume=resume, changes=changes, **arguments)
    require_training()
    from igroteka_agents.training.run import Run

    again = f"train {arguments['task']}"
    return carry_out(Run(plan, progress=True), again, begins_anew=resume and not plan.resume)


def require_training() -> None:
    # torch's idle threads would spin for so long that two runs on one machine starve each other.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    for extra, modules in _LIBRARIES.items():
        for module in modules:
            require(module, extra)


def carry_out(run: Any, again: str, begins_anew: bool) -> Result:
    """Complete a run or a league. After Ctrl-C, say how to go on with the command `again`."""
    if begins_anew:
        click.echo(f"There is nothing to resume in {run.folder}, so the run begins.", err=True)
    try:
        report: Result = run.complete()
    except KeyboardInterrupt:
        click.echo(f"\nTo go on: igroteka {again} --out {run.folder} --resume", err=True, nl=False)
        raise
    return report
