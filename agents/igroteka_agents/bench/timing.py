"""Stopwatches. Everything goes through the public API, as a user's loop would."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from igroteka_agents.environments import Env, Envs

ROUNDS = 5
_DRAWN_ACTIONS = 2**20  # a shorter cycle of actions would let the branch predictor learn it
_DRAWN_STEPS = 1024

_START = """
import time
began = time.perf_counter()
import sys, gymnasium, igroteka
env = gymnasium.make(sys.argv[1])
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
        _rate(work, seconds / ROUNDS)  # takes the lanes away from their common start
    rounds = [[_rate(work, seconds / ROUNDS) for work in works] for _ in range(ROUNDS)]
    return [max(column) for column in zip(*rounds, strict=True)]


def start_seconds(task_id: str) -> tuple[float, float]:
    """From import to the first step in a new process: with an empty cache, then with that one."""
    with tempfile.TemporaryDirectory() as cache:
        return _start(task_id, cache), _start(task_id, cache)


def _rate(work: Work, seconds: float) -> float:
    began = time.perf_counter()
    steps = work()
    while (elapsed := time.perf_counter() - began) < seconds:
        steps += work()
    return steps / elapsed


def _start(task_id: str, cache: str) -> float:
    command = [sys.executable, "-c", _START, task_id]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    return float(subprocess.check_output(command, env=environment, text=True))
