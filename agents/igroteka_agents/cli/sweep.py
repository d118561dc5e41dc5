"""`igroteka sweep`"""

import re
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from igroteka.support.mistakes import BadValue
from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.cli.train import advise
from igroteka_agents.cli.values import parse_value, split_values
from igroteka_agents.games import described
from igroteka_agents.jobs.learning import require_training
from igroteka_agents.limits import MOST_SWEEP_RUNS
from igroteka_agents.media.tables import ONE_SEED, Table, interval, number
from igroteka_agents.sweeps.ranges import Range, Space
from igroteka_agents.sweeps.search import FRESH_SEEDS, search
from igroteka_agents.sweeps.sweep import sweep
from igroteka_agents.workers import Workers

_END = r"\s*([-+]?\.?\d[\d_.e+-]{0,40}?)\s*"
_RANGE = re.compile(rf"\s*(log\s*:)?{_END}\.\.{_END}", re.IGNORECASE)


def _label(row: Result) -> str:
    values, options = row["values"], row.get("changed_options") or {}
    unsaid = {name: x for name, x in options.items() if f"options.{name}" not in values}
    return " ".join([described(row["task"], unsaid), *(f"{k}={x}" for k, x in values.items())])


def _describe(result: Result) -> str:
    failures = [
        f"{_label(row)} seed {row['seed']} failed: {row['error']}"
        for row in result["runs" if "best" in result else "failed"]
        if "error" in row
    ]
    ending = f"{result['folder']} has the runs, results.csv and results.json."
    verdict = _verdict(result["best"]) if "best" in result else []
    table = _trials(result) if "best" in result else _table(result)
    rows = result["table"]
    firsts = ", ".join(dict.fromkeys(str(x) for row in rows for x in row["evaluation_seeds"]))
    notes = [f"The episodes are those from seed {firsts}."] * bool(rows)
    notes += [ONE_SEED] * ("best" not in result and any(row["seeds"] == 1 for row in rows))
    heading = [f"{_label(result['runs'][-1] | {'values': {}})}:"] if "best" in result else []
    return "\n".join([*heading, str(table), "", *notes, *failures, *verdict, ending])


def _trials(result: Result) -> Table:
    keys, trials = list(result["best"]["values"]), dict[str, list[Result]]()
    for run in result["runs"]:
        if (name := Path(run["folder"]).parent.name).startswith("trial-") and "error" not in run:
            trials.setdefault(name.removeprefix("trial-"), []).append(run)
    rows = [
        ["trial", *(key.rpartition(".")[2] for key in keys), "seeds", result["table"][0]["stat"]]
    ]
    for name, runs in trials.items():
        figure = number(fmean(run["trained"] for run in runs))
        rows.append([name, *(str(runs[0]["values"][key]) for key in keys), str(len(runs)), figure])
    return Table(rows, ">" * len(rows[0]))


def _verdict(best: Result) -> list[str]:
    fresh, start = (
        f"{number(x['mean'])} ({interval(x['ci95'])})" if x else "a failure"
        for x in (best["fresh"], best["start"])
    )
    return [
        f"Trial {best['trial']} was the best, with {number(best['searched'])}: {best['config']}",
        f"On {FRESH_SEEDS} fresh seeds it has {fresh}, and the config as it was has {start}.",
    ]


def _table(result: Result) -> Table:
    rows = [["", "stat", "steps", "seeds", "trained", "95% interval", "random", "expert"]]
    for row in result["table"]:
        trained = number(row["trained"]["mean"]), interval(row["trained"]["ci95"])
        others = number(row["random"]), "-" if row["expert"] is None else number(row["expert"])
        sizes = f"{row['budget']:,}" if row["budget"] else "-", str(row["seeds"])
        rows.append([_label(row), row["stat"], *sizes, *trained, *others])
    return Table(rows, "<<>>>>>>")


def _parse_seeds(_: object, __: object, text: str | None) -> list[int]:
    seeds: list[int] = []
    for part in [] if text is None else text.split(","):
        if not (match := re.fullmatch(r"\s*(\d{1,20})(?:-(\d{1,20}))?\s*", part)):
            raise click.BadParameter(f"expected seeds such as 0,1,2 or 0-4, not {text!r}")
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise click.BadParameter(f"{part!r} names no seed")
        if len(seeds) + last - first >= MOST_SWEEP_RUNS:
            raise click.BadParameter(f"the limit is {MOST_SWEEP_RUNS:,} runs")
        seeds += range(first, last + 1)
    return seeds


def _parse_values(_: object, __: object, pairs: tuple[str, ...]) -> Space:
    values: Space = {}
    for pair in pairs:
        key, _, text = pair.partition("=")
        if not (key and text) or key.lower() in (*map(str.lower, values), "seed"):
            raise click.BadParameter(
                f"expected KEY=VALUE,VALUE with a new key but seed, not {pair!r}"
            )
        if ends := _RANGE.fullmatch(text):
            values[key] = Range(parse_value(ends[2]), parse_value(ends[3]), log=bool(ends[1]))
        else:
            values[key] = list(map(parse_value, split_values(text)))
    return values


@click.command(
    "sweep",
    context_settings={"show_default": True},
    epilog=examples(
        "sweep monster-land --set algorithm.gamma=0.9,0.99 --out runs/grid",
        "sweep monster-land --trials 20 --set algorithm.learning_rate=log:1e-4..1e-2",
    ),
)
@click.argument("tasks", nargs=-1, required=True)
@click.option(
    "--seeds", callback=_parse_seeds, help="Such as 0,1,2 or 0-4.  [default: 0-2; 0 with --trials]"
)
@click.option(
    "--set",
    "values",
    multiple=True,
    metavar="KEY=VALUE,VALUE",
    callback=_parse_values,
    help="Values for a key of the config, such as algorithm.gamma=0.9,0.99. With --trials also "
    "a range: 0.9..0.99, or log:1e-4..1e-2. May be repeated.",
)
@click.option(
    "--trials",
    type=click.IntRange(1, MOST_SWEEP_RUNS),
    help="Search with Optuna, in so many trials, and write the best config.",
)
@common.config_flag
@common.start_flag
@click.option("--steps", type=click.IntRange(1), help="Replaces the configs' steps.")
@click.option("--out", type=common.PATH, help="Its folder.  [default: runs/sweep, or the next]")
@click.option("--gifs", is_flag=True, help="Let each run draw its play.gif.")
@common.workers_flag
@common.ray_flag
@common.options_flag
@prints(_describe)
def command(
    tasks: tuple[str, ...],
    seeds: list[int],
    values: Space,
    trials: int | None,
    out: Path | None,
    gifs: bool,
    workers: int | None,
    ray: str | None,
    **shared: Any,
) -> Result:
    """Train and evaluate on each of TASKS, with each combination of values and each seed.

    After an interruption, the same command goes on where it stopped.
    """
    if ray is None:
        require_training()
    lists = {key: each for key, each in values.items() if isinstance(each, list)}
    if trials is None and lists != values:
        raise BadValue("a range needs --trials N; a sweep takes a list, such as 0.9,0.99")
    if trials is not None and len(tasks) > 1:
        raise BadValue("--trials searches for one task at a time")
    if trials is not None and gifs:
        raise BadValue("the runs of a search draw no pictures: leave --gifs out")
    try:
        if trials is None:
            return sweep(
                tasks, seeds or range(3), lists, out, Workers(workers, ray), True, gifs, **shared
            )
        return search(
            tasks[0], seeds or [0], values, trials, out, Workers(workers, ray), True, **shared
        )
    except KeyboardInterrupt:
        advise("give the same command again")
        raise
