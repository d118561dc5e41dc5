"""What `igroteka bench` measures of a task, each result beside its goal."""

import functools
import math
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from igroteka.engine.records import dtype_of
from igroteka.registry import TASKS
from igroteka_agents.bench import goals
from igroteka_agents.bench.timing import (
    Work,
    batched_work,
    rates,
    record_expert,
    recorded_work,
    single_work,
    start_seconds,
)
from igroteka_agents.environments import Options, make_env, make_envs, native
from igroteka_agents.files import shipped_file

YARDSTICK = "CartPole-v1"
YARDSTICK_LANES = 4096
BATCH_SIZES = (32, 128, 256, 512, 1024, 2048, 4096, 8192, 16384)
THREADED_BATCH_SIZES = (1024, 4096, 8192, 16384, 65536)
EXPERT_BATCH_SIZES = (32, 512)
CROWD = 1000  # live bullets

_MOST_OBSERVED = 2**25  # numbers in one batch of observations
_MOST_BYTES = 2**28  # in one batch of games

Row = dict[str, Any]


def yardstick() -> Work:
    return batched_work(gym.make_vec(YARDSTICK, YARDSTICK_LANES, "vector_entry_point"))


class Bench:
    def __init__(self, task: str, options: Options, seconds: float) -> None:
        self._name = task
        self._options = options
        self._seconds = seconds
        game = native(make_envs(task, 1, options))
        self._task = game.task
        # Goals hold for a built-in task as it comes, whichever observation is asked for.
        self._has_goals = not set(options) - {"obs_type"} and game.spec.id == game.task.id

    def measures(self, startup: bool) -> list[Callable[[], list[Row]]]:
        chosen = self._options.get("obs_type")
        types = [chosen] if chosen else self._task.observations
        batched: list[Callable[[], list[Row]]] = [
            functools.partial(self._batched, obs_type) for obs_type in types
        ]
        batched.append(self._expert)
        if self._task.name in goals.CROWDED and not self._options:
            batched.append(self._crowded)
        if self._task.name in goals.SHOTS:
            batched.append(self._shots)
        return [*batched, self._single, self._threads, *([self._start] if startup else [])]

    def _batched(self, obs_type: str) -> list[Row]:
        peer = goals.PEERS.get((self._task.name, obs_type)) if self._has_goals else None
        options = {**self._options, "obs_type": obs_type, **(peer.options if peer else {})}
        options |= goals.OPTIONS.get(self._task.name, {}) if self._has_goals else {}
        sizes = self._sizes_that_fit(BATCH_SIZES, options)
        batches = [make_envs(self._name, size, options) for size in sizes]
        y, *speeds = rates(self._seconds, yardstick(), *map(batched_work, batches))
        speed, size = max(zip(speeds, sizes, strict=True))
        goal = goals.BATCHED.get((self._task.name, obs_type))
        details = {"obs_type": obs_type, "num_envs": size, "steps_per_second": speed}
        details |= {"options": options}
        rows = [self._row("batched", speed / y, "Y", goal, reference=y, **details)]
        if peer:
            unit, details["reference"] = f"x {peer.peer}", peer.speed
            rows.append(self._row("batched", speed / peer.speed, unit, peer.goal, **details))
        return rows

    def _expert(self) -> list[Row]:
        """Good play reaches heavier states than random play. Choosing the actions is not timed."""
        recording = record_expert(native(make_envs(self._name, 32, self._options)), 300, 400)
        sizes = self._sizes_that_fit(EXPERT_BATCH_SIZES, self._options)
        batches = [native(make_envs(self._name, size, self._options)) for size in sizes]
        works = [recorded_work(envs, recording) for envs in batches]
        y, *speeds = rates(self._seconds, yardstick(), *works)
        speed, size = max(zip(speeds, sizes, strict=True))
        details = {"num_envs": size, "steps_per_second": speed, "reference": y}
        return [self._row("expert's actions", speed / y, "Y", None, **details)]

    def _crowded(self) -> list[Row]:
        """Random play is hit too soon to see many bullets, so the expert's is recorded first."""
        options = {"difficulty": "lunatic"}
        source = native(make_envs(self._name, 64, options))
        live: list[Any] = []
        counts = source.batch.games["bullets"]["count"]
        recording = record_expert(source, 200, 400, lambda: live.append(counts.copy()))
        crowded = np.flatnonzero(np.min(live, axis=0) >= CROWD)
        sizes = (16, 32, 128)
        batches = [native(make_envs(self._name, size, options)) for size in sizes]
        works = [recorded_work(envs, recording.of(crowded)) for envs in batches]
        y, *speeds = rates(self._seconds, yardstick(), *works)
        speed, size = max(zip(speeds, sizes, strict=True))
        details = {"num_envs": size, "steps_per_second": speed, "reference": y}
        details |= {"bullets": np.array(live)[:, crowded].mean()}
        goal = goals.CROWDED[self._task.name]
        return [self._row(f"{CROWD:,} bullets", speed / y, "Y", goal, **details)]

    def _shots(self) -> list[Row]:
        from igroteka.fleet_battle import simulate

        def work() -> int:
            result = simulate(shipped_file("battles/armada"), 300, threads=1)
            return int(result["shots"] * result["runs"])

        y, speed = rates(self._seconds, yardstick(), work)
        details = {"steps_per_second": speed, "reference": y}
        return [self._row("shots", speed / y, "Y", goals.SHOTS[self._task.name], **details)]

    def _single(self) -> list[Row]:
        envs = gym.make(YARDSTICK), make_env(self._name, self._options)
        cartpole, speed = rates(self._seconds, *map(single_work, envs))
        goal = goals.SINGLE.get(self._task.name)
        details = {"num_envs": 1, "steps_per_second": speed, "reference": cartpole}
        return [self._row("single", speed / cartpole, "x CartPole", goal, **details)]

    def _threads(self) -> list[Row]:
        """Two threads against one on the same batch, at the size where they gain most."""
        results = []
        for size in self._sizes_that_fit(THREADED_BATCH_SIZES, self._options):
            pair = [make_envs(self._name, size, self._options, num_threads=n) for n in (1, 2)]
            one, two = rates(self._seconds, *map(batched_work, pair))
            results.append((two / one, size, two, one))
        gain, size, two, one = max(results)
        details = {"num_envs": size, "steps_per_second": two, "reference": one}
        return [self._row("two threads", gain, "x one thread", goals.TWO_THREADS, **details)]

    def _start(self) -> list[Row]:
        cold, warm = start_seconds(self._task.id)
        cold_goal = goals.COLD_START.get(TASKS[self._task.name].game, goals.OTHER_COLD_START)
        return [
            self._row("cold start", cold, "s", cold_goal),
            self._row("warm start", warm, "s", goals.WARM_START),
        ]

    def _sizes_that_fit(self, sizes: tuple[int, ...], options: Options) -> list[int]:
        shape = make_envs(self._name, 1, options).single_observation_space.shape or ()
        record = dtype_of(self._task.state).itemsize
        most = max(min(_MOST_OBSERVED // math.prod(shape), _MOST_BYTES // record), 2)
        return sorted({min(size, most) for size in sizes})

    def _row(
        self, measure: str, value: float, unit: str, goal: goals.Goal | None, **details: Any
    ) -> Row:
        row = {"task": self._name, "measure": measure, **details, "value": value, "unit": unit}
        if goal is None or not self._has_goals:
            return row | {"floor": None, "aim": None, "meets_floor": None}
        met = value <= goal.floor if unit == "s" else value >= goal.floor
        return row | {"floor": goal.floor, "aim": goal.aim, "meets_floor": met}
