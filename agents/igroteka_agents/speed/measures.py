"""What `igroteka speed` measures of a task."""

import functools
import math
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

import gymnasium as gym

from igroteka_agents.envs import Options, address, make_env, make_envs
from igroteka_agents.progress import progress_bar
from igroteka_agents.speed.timing import (
    Work,
    batched_work,
    rates,
    record_expert,
    recorded_work,
    single_work,
    start_seconds,
)

YARDSTICK = "CartPole-v1"
YARDSTICK_LANES = 4096
BATCH_SIZES = (32, 128, 256, 512, 1024, 2048, 4096, 8192, 16384)
THREADED_BATCH_SIZES = (1024, 4096, 8192, 16384, 65536)
EXPERT_BATCH_SIZES = (32, 512)

_MOST_OBSERVED = 2**25  # numbers in one batch of observations
_MOST_BYTES = 2**28  # in one batch of games

Row = dict[str, Any]


def yardstick() -> Work:
    return batched_work(gym.make_vec(YARDSTICK, YARDSTICK_LANES, "vector_entry_point"))


class Bench:
    def __init__(self, task: str, options: Options, seconds: float) -> None:
        self.name = task
        self._options = options
        self._seconds = seconds
        self._task = make_envs(task, 1, options).task

    def measures(self, startup: bool) -> list[Callable[[], list[Row]]]:
        chosen = self._options.get("obs_type")
        types = [chosen] if chosen else self._task.observers
        batched = [functools.partial(self.batched, obs_type) for obs_type in types]
        others = [*([self.expert] if self._task.expert else []), self.single, self.threads]
        return [*batched, *others, *([self.start] if startup else [])]

    def batched(self, obs_type: str) -> list[Row]:
        options = {**self._options, "obs_type": obs_type}
        sizes = self._sizes_that_fit(BATCH_SIZES, options)
        works = [batched_work(make_envs(self.name, size, options)) for size in sizes]
        return [self.fastest("batched", works, sizes) | {"obs_type": obs_type, "options": options}]

    def fastest(self, measure: str, works: Sequence[Work], sizes: Sequence[int | None]) -> Row:
        """Of works with these batch sizes, in multiples of the yardstick."""
        y, *speeds = rates(self._seconds, yardstick(), *works)
        speed, size = max(zip(speeds, sizes, strict=True))
        return self._row(
            measure, speed / y, "Y", num_envs=size, steps_per_second=speed, reference=y
        )

    def expert(self) -> list[Row]:
        """Good play reaches heavier states than random play. Choosing the actions is not timed."""
        recording = record_expert(make_envs(self.name, 32, self._options), 300, 400)
        sizes = self._sizes_that_fit(EXPERT_BATCH_SIZES, self._options)
        batches = [make_envs(self.name, size, self._options) for size in sizes]
        works = [recorded_work(envs, recording) for envs in batches]
        return [self.fastest("expert's actions", works, sizes)]

    def single(self) -> list[Row]:
        envs = gym.make(YARDSTICK), make_env(self.name, self._options)
        cartpole, speed = rates(self._seconds, *map(single_work, envs))
        details = {"num_envs": 1, "steps_per_second": speed, "reference": cartpole}
        return [self._row("single", speed / cartpole, "x CartPole", **details)]

    def threads(self) -> list[Row]:
        """Two threads against one on the same batch, at the size where they gain most."""
        results = []
        for size in self._sizes_that_fit(THREADED_BATCH_SIZES, self._options):
            pair = [make_envs(self.name, size, self._options, num_threads=n) for n in (1, 2)]
            one, two = rates(self._seconds, *map(batched_work, pair))
            results.append((two / one, size, two, one))
        gain, size, two, one = max(results)
        details = {"num_envs": size, "steps_per_second": two, "reference": one}
        return [self._row("two threads", gain, "x one thread", **details)]

    def start(self) -> list[Row]:
        cold, warm = start_seconds(address(self._task.id))
        return [self._row("cold start", cold, "s"), self._row("warm start", warm, "s")]

    def _sizes_that_fit(self, sizes: tuple[int, ...], options: Options) -> list[int]:
        envs = make_envs(self.name, 1, options)
        numbers = math.prod(envs.single_observation_space.shape or ())
        most = max(min(_MOST_OBSERVED // numbers, _MOST_BYTES // envs.game_bytes), 2)
        return sorted({min(size, most) for size in sizes})

    def _row(self, measure: str, value: float, unit: str, **details: Any) -> Row:
        return {"task": self.name, "measure": measure, **details, "value": value, "unit": unit}


def measure_all(measures: Sequence[Callable[[], list[Row]]]) -> dict[str, Any]:
    """The JSON document of `igroteka speed`."""
    rows = []
    with progress_bar("timing", len(measures), "measures", shown=True) as bar:
        for measure in measures:
            rows += measure()
            bar.update()
    return {"Y": median(row["reference"] for row in rows if row["unit"] == "Y"), "results": rows}
