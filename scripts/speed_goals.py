"""What `igroteka speed` measures, and two heavier cases, each beside its floor and its aim."""

import functools
from collections.abc import Callable
from typing import Any

import click
import numpy as np

from igroteka.entries import GAME_TASKS as TASKS
from igroteka.fleet_battle import simulate
from igroteka_agents.cli import speed
from igroteka_agents.cli.output import Result, prints
from igroteka_agents.envs import declaration, make_envs
from igroteka_agents.media.tables import Table, number
from igroteka_agents.speed.measures import Bench, Row, measure_all
from igroteka_agents.speed.timing import record_expert, recorded_work
from igroteka_agents.storage.shipped import shipped_file
from published import goals

CROWD = 1000  # live bullets
CROWDED_SIZES = (16, 32, 128)


def measures(task: str, startup: bool, seconds: float) -> list[Callable[[], list[Row]]]:
    bench = Bench(task, goals.OPTIONS.get(task, {}), seconds)
    peers = [
        functools.partial(_beside_peer, Bench(task, peer.options, seconds), obs_type, peer)
        for obs_type in declaration(task).observers
        if (peer := goals.PEERS.get((task, obs_type)))
    ]
    heavy = [work for work, of in ((crowded, goals.CROWDED), (shots, goals.SHOTS)) if task in of]
    return [*bench.measures(startup), *peers, *(functools.partial(work, bench) for work in heavy)]


def _beside_peer(bench: Bench, obs_type: str, peer: goals.PeerGoal) -> list[Row]:
    (row,) = bench.batched(obs_type)
    value = row["steps_per_second"] / peer.speed
    return [row | {"measure": "frames", "value": value, "unit": f"x {peer.peer}"}]


def crowded(bench: Bench) -> list[Row]:
    """Random play is hit too soon to see many bullets, so the expert's is recorded first."""
    options = {"difficulty": "lunatic"}
    source = make_envs(bench.name, 64, options)
    live: list[Any] = []
    counts = source.batch.games["bullets"]["count"]
    recording = record_expert(source, 200, 400, lambda: live.append(counts.copy()))
    lanes = np.flatnonzero(np.min(live, axis=0) >= CROWD)
    batches = [make_envs(bench.name, size, options) for size in CROWDED_SIZES]
    works = [recorded_work(envs, recording.of(lanes)) for envs in batches]
    row = bench.fastest("crowded", works, CROWDED_SIZES)
    return [row | {"bullets": np.array(live)[:, lanes].mean()}]


def shots(bench: Bench) -> list[Row]:
    def work() -> int:
        result = simulate(shipped_file("battles/armada"), 300, threads=1)
        return int(result["shots"] * result["runs"])

    return [bench.fastest("shots", [work], [None])]


def judged(row: Row) -> Row:
    task, seen = row["task"], (row["task"], row.get("obs_type", ""))
    goal = {
        "batched": goals.BATCHED.get(seen),
        "frames": goals.PEERS[seen].goal if seen in goals.PEERS else None,
        "crowded": goals.CROWDED.get(task),
        "shots": goals.SHOTS.get(task),
        "single": goals.SINGLE.get(task),
        "two threads": goals.TWO_THREADS,
        "cold start": goals.COLD_START.get(TASKS[task].game, goals.OTHER_COLD_START),
        "warm start": goals.WARM_START,
    }.get(row["measure"])
    if goal is None:
        return row
    met = row["value"] <= goal.floor if row["unit"] == "s" else row["value"] >= goal.floor
    return row | goal._asdict() | {"meets_floor": met}


def _describe(result: Result) -> str:
    rows = [[*speed.HEADINGS, "floor", "aim", ""]]
    for row in result["results"]:
        verdict = ["", "", ""]
        if "floor" in row:
            said = "ok" if row["meets_floor"] else "MISSES THE FLOOR"
            verdict = [number(row["floor"]), number(row["aim"]), said]
        rows.append([*speed.cells(row), *verdict])
    return f"Y = {number(result['Y'])} steps/s\n\n{Table(rows, speed.ALIGNMENT + '>><')}"


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, type=click.Choice(list(TASKS)), metavar="[TASK]...")
@click.option("--startup", is_flag=True, help="Also time a cold and a warm start.")
@click.option("--seconds", type=click.FloatRange(0.001, 600), default=0.5, help="A batch size.")
@prints(_describe)
def main(tasks: tuple[str, ...], startup: bool, seconds: float) -> Result:
    result = measure_all([x for task in tasks or TASKS for x in measures(task, startup, seconds)])
    return result | {"results": list(map(judged, result["results"]))}


if __name__ == "__main__":
    main()
