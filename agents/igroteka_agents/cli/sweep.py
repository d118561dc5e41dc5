"""`igroteka sweep`"""

import re
from pathlib import Path
from typing import Any

import click

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, number, prints, table
from igroteka_agents.cli.train import require_training, to_go_on
from igroteka_agents.cli.values import parse_value, split_values
from igroteka_agents.limits import MOST_SWEEP_RUNS
from igroteka_agents.sweeps.sweep import sweep
from igroteka_agents.workers import Workers


def _label(row: Result) -> str:
    return " ".join([row["task"], *(f"{key}={value}" for key, value in row["values"].items())])


def _describe(result: Result) -> str:
    rows = [["", "stat", "seeds", "trained", "95% interval", "random", "expert"]]
    for row in result["table"]:
        trained = number(row["trained"]["mean"]), " to ".join(map(number, row["trained"]["ci95"]))
        others = number(row["random"]), "-" if row["expert"] is None else number(row["expert"])
        rows.append([_label(row), row["stat"], str(row["seeds"]), *trained, *others])
    failures = [
        f"{_label(row)} seed {row['seed']} failed: {row['error']}" for row in result["failed"]
    ]
    ending = f"{result['folder']} has the runs, results.csv and results.json."
    return "\n".join([table(rows, "<<>>>>>"), "", *failures, ending])


def _parse_seeds(_: object, __: object, text: str) -> list[int]:
    seeds: list[int] = []
    for part in text.split(","):
        if not (match := re.fullmatch(r"\s*(\d{1,20})(?:-(\d{1,20}))?\s*", part)):
            raise click.BadParameter(f"expected seeds such as 0,1,2 or 0-4, not {text!r}")
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise click.BadParameter(f"{part!r} names no seed")
        if len(seeds) + last - first >= MOST_SWEEP_RUNS:
            raise click.BadParameter(f"the limit is {MOST_SWEEP_RUNS:,} runs")
        seeds += range(first, last + 1)
    return seeds


def _parse_values(_: object, __: object, pairs: tuple[str, ...]) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {}
    for pair in pairs:
        key, _, text = pair.partition("=")
        if not (key and text) or key.lower() in (*map(str.lower, values), "seed"):
            raise click.BadParameter(
                f"expected KEY=VALUE,VALUE with a new key but seed, not {pair!r}"
            )
        values[key] = list(map(parse_value, split_values(text)))
    return values


@click.command("sweep", context_settings={"show_default": True})
@click.argument("tasks", nargs=-1, required=True)
@click.option("--seeds", default="0-2", callback=_parse_seeds, help="Such as 0,1,2 or 0-4.")
@click.option(
    "--set",
    "values",
    multiple=True,
    metavar="KEY=VALUE,VALUE",
    callback=_parse_values,
    help="Values for a key of the config, such as algorithm.gamma=0.9,0.99. May be repeated.",
)
@common.config_flag
@click.option("--steps", type=click.IntRange(1), help="Replaces the configs' steps.")
@click.option("--out", type=common.PATH, default="runs/sweep", help="The sweep's folder.")
@common.workers_flag
@common.ray_flag
@common.options_flag
@prints(_describe)
def command(
    tasks: tuple[str, ...],
    seeds: list[int],
    values: dict[str, list[Any]],
    out: Path,
    workers: int | None,
    ray: str | None,
    **shared: Any,
) -> Result:
    """Train and evaluate on each of TASKS, with each combination of values and each seed.

    After an interruption, the same command goes on where it stopped.
    """
    if ray is None:
        require_training()
    with to_go_on("give the same command again"):
        return sweep(tasks, seeds, values, out, Workers(workers, ray), progress=True, **shared)
