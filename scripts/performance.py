"""Measure all that docs/performance.md shows, and rewrite its tables. It takes 15 minutes.

Name PARTS to measure only those. The others' figures are kept if they are from the same machine.
"""

import json
import platform
import re
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

import peers
import scaling
import speed_goals
from igroteka.engine.threads import core_count
from igroteka.entries import GAME_TASKS, TASKS
from igroteka_agents.envs import address, declaration
from igroteka_agents.speed.measures import Bench
from igroteka_agents.speed.timing import rates, start_seconds
from published import tables
from published.results import Results as Baselines
from published.tables import SPEEDS, Rows, figure, with_tables
from published.works import restoring_work, settled_work

DOCS = Path(__file__).parents[1] / "docs"
RESULTS = SPEEDS
SECONDS, THREADED_LANES = 0.5, 4096

Results = dict[str, Any]


def machine() -> str:
    described = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    name = re.search(r"model name\s*: (.*)", described)
    vectors = " with AVX-512" * ("avx512vbmi" in described)
    python = f"Python {platform.python_version()} on {platform.system()}"
    return f"{core_count()} cores of {name[1] if name else platform.machine()}{vectors}; {python}"


def uses(task: str) -> Results:
    bench = Bench(task, {}, SECONDS)
    pair = [settled_work(task, THREADED_LANES, {}, threads) for threads in (1, 2)]
    one, two = rates(2 * SECONDS, *pair)
    return {
        "expert": bench.expert()[0]["value"],
        "single": bench.single()[0]["value"],
        "threads": two / one,
        "restore": 1 / rates(SECONDS, restoring_work(task))[0],
    }


def heavy() -> Results:
    dodging, raids = Bench("bullet-hell-dodge", {}, SECONDS), Bench("fleet-battle", {}, SECONDS)
    return {"crowded": speed_goals.crowded(dodging)[0], "shots": speed_goals.shots(raids)[0]}


def machine_table(results: Results) -> Rows:
    yield "machine", "Y, steps a second"
    yield results["machine"], figure(statistics.median(row["Y"] for row in results["sizes"]), 2)


def uses_table(results: Results) -> Rows:
    heads = "the expert's play, in Y", "one env, times CartPole's", "two threads, times one"
    yield "task", *heads, "`set_state`, microseconds"
    for task, row in results["uses"].items():
        values = row["expert"], row["single"], row["threads"], 1e6 * row["restore"]
        yield f"`{task}`", *(figure(value, 2) for value in values)


def heavy_table(results: Results) -> Rows:
    yield "work", "a second", "in Y"
    names = "steps of dodging among over 1,000 bullets", "shots in the simulator's `armada`"
    for name, row in zip(names, results["heavy"].values(), strict=True):
        yield name, figure(row["steps_per_second"]), figure(row["value"], 2)


def starts_table(results: Results) -> Rows:
    yield "task", "cold start, s", "warm start, s"
    for task, seconds in results["starts"].items():
        yield f"`{task}`", *(f"{each:.1f}" for each in seconds)


TABLES: dict[str, Callable[[Results], Rows]] = {
    "machine": machine_table,
    "peers": lambda results: peers.table(results["peers"]),
    "speeds": lambda results: scaling.speed_table(results["sizes"]),
    "sizes": lambda results: scaling.size_table(results["sizes"]),
    "uses": uses_table,
    "heavy": heavy_table,
    "starts": starts_table,
}
PARTS: dict[str, Callable[..., Any]] = {
    "sizes": lambda: [scaling.measure(*case) for case in scaling.cases()],
    "uses": lambda: {task: uses(task) for task in GAME_TASKS},
    "heavy": heavy,
    "starts": lambda: {task: start_seconds(address(declaration(task).id)) for task in TASKS},
    "peers": partial(peers.measure_all, rounds=3, seconds=1.0),
}


def fill_in(page: str, results: Results) -> str:
    return with_tables(page, {name: partial(table, results) for name, table in TABLES.items()})


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@peers.folder_flag
@peers.python_flag
def main(parts: tuple[str, ...], **for_peers: Any) -> None:
    results: Results = json.loads(RESULTS.read_text()) if parts else {"machine": machine()}
    if results["machine"] != machine():
        raise click.UsageError(f"the other parts are from {results['machine']}: measure them all")
    for part in parts or PARTS:
        click.echo(f"measuring {part}")
        results[part] = PARTS[part](**for_peers if part == "peers" else {})
        RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    readme = DOCS.with_name("README.md")
    readme.write_text(tables.fill_in(readme.read_text(), Baselines.load(DOCS / "baselines.json")))
    page = DOCS / "performance.md"
    page.write_text(fill_in(page.read_text(), results))
    peers.chart(results["peers"], DOCS / "images" / "speed.png")


if __name__ == "__main__":
    main()
