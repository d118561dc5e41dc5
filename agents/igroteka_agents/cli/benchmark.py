"""`igroteka benchmark`"""

from pathlib import Path
from typing import Any

import click

from igroteka_agents.benchmarking.protocol import BUDGETS
from igroteka_agents.benchmarking.running import benchmark
from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, number, prints, table
from igroteka_agents.envs import core_count
from igroteka_agents.limits import MOST_BENCHMARK_SEEDS, MOST_WORKERS


def _share(value: float) -> str:
    return f"{round(value, 3) + 0:.3f}"


def _interval(ends: list[float]) -> str:
    return " to ".join(map(_share, ends))


def _by_task(result: Result) -> str:
    others = {title: x["tasks"] for title, x in result["references"].items()}
    rows = [["task", "figure", "mean", "scaled", "95% interval", *others]]
    for task, own in result["tasks"].items():
        scaled = _share(own["scaled"]["mean"]), _interval(own["scaled"]["ci95"])
        beside = (_share(each[task]["scaled"]["mean"]) for each in others.values())
        rows.append([task, own["stat"], number(own["raw"]["mean"]), *scaled, *beside])
    return table(rows, "<<>>>" + ">" * len(others))


def _scoreboard(result: Result) -> str:
    scores = {title: each["score"] for title, each in result["references"].items()}
    scores[f"{result['entrant']} (this run)"] = result["score"]
    rows = [["", "score", "95% interval", "IQM", "95% interval"]]
    for title, score in sorted(scores.items(), key=lambda pair: -pair[1]["mean"]):
        mean = _share(score["mean"]), _interval(score["ci95"])
        rows.append([title, *mean, _share(score["iqm"]), _interval(score["iqm_ci95"])])
    return table(rows, "<>>>>")


def _describe(result: Result) -> str:
    parts = [_by_task(result)] if result["tasks"] else []
    parts.append(_scoreboard(result) if result["score"] else "No score: a task has no run.")
    notes = [f"{x['task']} seed {x['seed']} failed: {x['error']}" for x in result["failed"]]
    if result["aids"]:
        notes.append(f"Besides resets and steps, it used: {', '.join(result['aids'])}.")
    notes.append(f"{result['folder']} has the runs, and benchmark.json.")
    return "\n\n".join([*parts, "\n".join(notes)])


@click.command("benchmark", context_settings={"show_default": True})
@click.option("--learner", help="fast, sb3, or your own as module:function.  [default: fast]")
@click.option("--policy", help="Score this instead, untrained: reflex, pretrained, module:factory.")
@click.option("--budget", type=click.Choice(list(BUDGETS), case_sensitive=False), default="quick")
@click.option(
    "--seeds", type=click.IntRange(1, MOST_BENCHMARK_SEEDS), default=3, help="Runs a task."
)
@click.option("--name", help="What the result calls it.  [default: the learner or the policy]")
@click.option("--task", "tasks", multiple=True, help="May be repeated.  [default: all eight]")
@click.option("--out", type=common.PATH, help="Its folder.  [default: a new one in runs/]")
@common.workers_flag
@common.ray_flag
@prints(_describe)
def command(
    learner: str | None,
    policy: str | None,
    tasks: tuple[str, ...],
    out: Path | None,
    workers: int | None,
    **rest: Any,
) -> Result:
    """Train a learner on the eight open problems, and give it one score.

    After an interruption, the same command with the same --out keeps the finished runs.
    """
    workers = workers or (MOST_WORKERS if rest["ray"] else core_count())
    learn = learner or (None if policy else "fast")
    return benchmark(learn, tasks=tasks or None, out=out, policy=policy, workers=workers, **rest)
