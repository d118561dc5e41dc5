"""Measure the tables of docs/performance.md that `igroteka speed` does not: all, or those named."""

import sys
import time
from typing import Any

import igroteka
from igroteka.entries import GAME_TASKS as TASKS
from igroteka_agents.envs import make_envs
from igroteka_agents.speed.timing import batched_work, rates

SIZES = (256, 1024, 4096, 16384, 65536)
HEAVY_SIZES = SIZES[:3]
CASES = [(name, kind) for name in TASKS for kind in igroteka.registry.load_task(name).observers]
SECONDS, FEWEST_STEPS = 0.7, 6  # for the largest batch


def _steps_in(seconds: float, envs: Any, lanes: int) -> int:
    return max(int(seconds * rates(0.2, batched_work(envs))[0] / lanes), FEWEST_STEPS)


def _speed(envs: Any, steps: int) -> float:
    work = batched_work(envs)
    work()
    began = time.perf_counter()
    return sum(work() for _ in range(steps)) / (time.perf_counter() - began)


def sizes() -> None:
    """Nanoseconds a step by batch size, and the bytes of a game and of its observation.

    Every size takes the same number of steps from a reset, and so meets the same states.
    """
    for name, kind in CASES:
        heavy = kind == "pixels" or name.startswith("bullet-hell")
        chosen, speeds, steps = HEAVY_SIZES if heavy else SIZES, [], 0
        for size in chosen:
            envs = make_envs(name, size, {"obs_type": kind})
            steps = steps or _steps_in(SECONDS, envs, chosen[-1])
            speeds.append(max(_speed(envs, steps) for _ in range(min(chosen[-1] // size + 1, 4))))
        held = envs.batch.games.itemsize, envs.single_observation_space.sample().nbytes
        costs = [f"{1e9 / speed:,.0f}" for speed in speeds] + [""] * (len(SIZES) - len(speeds))
        cells = [name, kind, *costs, f"{max(speeds) / min(speeds):.1f}", *(f"{n:,}" for n in held)]
        print("|", " | ".join(cells), "|", flush=True)


def _resident() -> float:
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * 4096 / 2**20


def memory() -> None:
    """Megabytes gained over a million steps, each of them the end of an episode and a reset."""
    for name in TASKS:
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
