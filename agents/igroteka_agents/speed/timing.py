"""Stopwatches. Everything goes through the public API, as a user's loop would."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import Env, Envs, GameVectorEnv

ROUNDS = 5
_DRAWN_ACTIONS = 2**20  # a shorter cycle of actions would let the branch predictor learn it
_DRAWN_STEPS = 1024

_START = """
import time
began = time.perf_counter()
import sys, gymnasium, igroteka
env = gymnasium.make(igroteka.registry.resolve_id(sys.argv[1]))
env.reset(seed=0)
env.step(env.action_space.sample())
print(time.perf_counter() - began)
"""

Work = Callable[[], int]  # takes some steps, and says how many


def batched_work(envs: Envs) -> Work:
    envs.reset(seed=0)
    envs.action_space.seed(0)
    count = min(_DRAWN_STEPS, max(_DRAWN_ACTIONS // envs.num_envs, 1))
    actions = itertools.cycle([envs.action_space.sample() for _ in range(count)])

    def work() -> int:
        envs.step(next(actions))
        return envs.num_envs

    return work


class Recording(NamedTuple):
    """Snapshots of games in mid-play, and the expert's actions from there on."""

    snapshots: NDArray[np.uint8]
    actions: NDArray[np.int64]  # by step and lane

    def of(self, lanes: NDArray[np.int64]) -> "Recording":
        return Recording(self.snapshots[lanes], np.ascontiguousarray(self.actions[:, lanes]))


def record_expert(
    envs: GameVectorEnv, lead: int, steps: int, watch: Callable[[], None] = lambda: None
) -> Recording:
    """`steps` steps after the first `lead`; `watch` is called after each of them."""
    envs.reset(seed=0)
    for _ in range(lead):
        envs.step(envs.expert_action())
    snapshots, actions = envs.get_state(), []
    for _ in range(steps):
        actions.append(envs.expert_action())
        envs.step(actions[-1])
        watch()
    return Recording(snapshots, np.array(actions))


def recorded_work(envs: GameVectorEnv, recording: Recording) -> Work:
    """Play a recording over and over, its lanes repeated to fill the batch."""
    snapshots, actions = recording.of(np.arange(envs.num_envs) % len(recording.snapshots))

    def work() -> int:
        envs.set_state(snapshots)
        for step in actions:
            envs.step(step)
        return int(envs.num_envs * len(actions))

    return work


def single_work(env: Env) -> Work:
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(_DRAWN_STEPS)]

    def work() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(actions)

    return work


def rates(seconds: float, *works: Work) -> list[float]:
    """Steps a second of each work in its best round. They take turns, as speed drifts."""
    for work in works:
        work()  # compiles
        rate(work, seconds / ROUNDS)  # takes the lanes away from their common start
    rounds = [[rate(work, seconds / ROUNDS) for work in works] for _ in range(ROUNDS)]
    return [max(column) for column in zip(*rounds, strict=True)]


def start_seconds(task_id: str) -> tuple[float, float]:
    """From import to the first step in a new process: with an empty cache, then with that one."""
    with tempfile.TemporaryDirectory() as cache:
        return _start(task_id, cache), _start(task_id, cache)


def rate(work: Work, seconds: float) -> float:
    began = time.perf_counter()
    steps = work()
    while (elapsed := time.perf_counter() - began) < seconds:
        steps += work()
    return steps / elapsed


def _start(task_id: str, cache: str) -> float:
    command = [sys.executable, "-P", "-c", _START, task_id]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    return float(subprocess.check_output(command, env=environment, text=True))
