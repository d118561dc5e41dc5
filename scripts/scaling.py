"""Speed by batch size, and memory over many resets: both, or the one that is named."""

import sys
from typing import Any

import numpy as np

from igroteka.entries import GAME_TASKS, TASKS
from igroteka_agents.envs import declaration, make_envs
from igroteka_agents.speed.measures import yardstick
from igroteka_agents.speed.timing import batched_work, rates
from published.tables import Rows, figure, markdown
from published.works import settled_work

SIZES = (32, 256, 1024, 4096, 16384)
MOST_BYTES = 2**29  # of a batch's games and observations


def cases() -> list[tuple[str, str]]:
    """Each game's observations, but for those that the benchmark's tasks have by default."""
    own = {name: list(declaration(name).observers) for name in TASKS}
    posed = [(name, kinds[0]) for name, kinds in own.items() if name not in GAME_TASKS]
    taken = {kind for _, kind in posed} - {"vector", "pixels"}
    return [(name, kind) for name in GAME_TASKS for kind in own[name] if kind not in taken] + posed


def measure(task: str, kind: str, seconds: float = 0.4) -> dict[str, Any]:
    """Steps a second at each size, and those of only filling the fastest batch's observations."""
    options = {"obs_type": kind}
    one = make_envs(task, 1, options)
    observed = one.single_observation_space.sample().nbytes
    sizes = [size for size in SIZES if size * (observed + one.game_bytes) <= MOST_BYTES]
    y, *speeds = rates(seconds, yardstick(), *(settled_work(task, n, options) for n in sizes))
    memory = np.empty((sizes[speeds.index(max(speeds))], observed), np.uint8)

    def fill() -> int:
        memory.fill(1)
        return len(memory)

    figures = {"Y": y, "speeds": speeds, "filling": rates(seconds / 4, fill)[0]}
    return {"task": task, "kind": kind, "observed": observed, "game": one.game_bytes, **figures}


def speed_table(results: list[Any]) -> Rows:
    yield "task", "observation", "steps a second", "in Y", "bytes written", "writing's share"
    for row in results:
        best = max(row["speeds"])
        figures = figure(best), figure(best / row["Y"], 2), f"{row['observed']:,}"
        yield f"`{row['task']}`", f"`{row['kind']}`", *figures, f"{best / row['filling']:.0%}"


def size_table(results: list[Any]) -> Rows:
    yield "task", "observation", *(f"{size:,}" for size in SIZES), "bytes a game"
    for row in results:
        shares = [f"{speed / max(row['speeds']):.0%}" for speed in row["speeds"]]
        shares += [""] * (len(SIZES) - len(shares))
        yield f"`{row['task']}`", f"`{row['kind']}`", *shares, f"{row['game']:,}"


def sizes() -> None:
    results = [measure(*case) for case in cases()]
    print(markdown(speed_table(results)), markdown(size_table(results)), sep="\n")


def _resident() -> float:
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * 4096 / 2**20


def memory() -> None:
    """Megabytes gained over a million steps, each of them the end of an episode and a reset."""
    for name in GAME_TASKS:
        work = batched_work(make_envs(name, 128, {"step_limit": 1}, autoreset_mode="SameStep"))
        marks = []
        for steps in (100_000, 1_000_000):
            while steps > 0:
                steps -= work()
            marks.append(_resident())
        print(f"{name}: {marks[1] - marks[0]:+.1f} MB", flush=True)


if __name__ == "__main__":
    for part in (sizes, memory):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
