"""`igroteka train`"""

from typing import Any

import click

from igroteka.extras import require
from igroteka_agents.cli.common import PATH, options_flag
from igroteka_agents.cli.output import Result, figures_table, prints
from igroteka_agents.training.plan import plan_run

_LIBRARIES = {"train": ("sb3_contrib", "tensorboard", "matplotlib"), "render": ("PIL",)}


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
@click.option("--config", "config_file", type=PATH, help="A TOML file.  [default: the task's own]")
@click.option("--steps", type=click.IntRange(1), help="Replaces the config's steps.")
@click.option("--seed", type=click.IntRange(0), help="Replaces the config's seed.")
@click.option("--out", type=PATH, help="The run's folder.  [default: a new one in runs/]")
@click.option("--resume", is_flag=True, help="Go on with the run in --out, or with the newest.")
@options_flag
@prints(_describe)
def command(resume: bool, **arguments: Any) -> Result:
    """Train an agent on TASK, and evaluate it beside random play and the expert."""
    plan = plan_run(resume=resume, **arguments)
    for extra, modules in _LIBRARIES.items():
        for module in modules:
            require(module, extra)
    from igroteka_agents.training.run import Run

    run = Run(plan, progress=True)
    if resume and not plan.resume:
        click.echo(f"There is nothing to resume in {run.folder}, so the run begins.", err=True)
    try:
        return run.complete()
    except KeyboardInterrupt:
        again = f"igroteka train {arguments['task']} --out {run.folder} --resume"
        click.echo(f"\nTo go on: {again}", err=True, nl=False)
        raise
