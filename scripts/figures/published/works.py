"""Work to be timed, in the states that play reaches rather than in those just after a reset."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from igroteka_agents.envs import Options, make_env, make_envs
from igroteka_agents.speed.timing import Work, batched_work, record_expert, recorded_work

_GAMES, _LEAD = 256, 500  # that are played first, and for how many steps
_RESTORES = 100


def settled_work(task: str, lanes: int, options: Options, threads: int = 1) -> Work:
    """Random play. A large batch would need long to leave its start, so it copies a small one."""
    small = make_envs(task, min(lanes, _GAMES), options)
    lead = batched_work(small)
    for _ in range(_LEAD):
        lead()
    envs = make_envs(task, lanes, options, num_threads=threads)
    work = batched_work(envs)
    envs.set_state(small.get_state()[np.arange(lanes) % small.num_envs], seed=0)
    return work


def expert_work(task: str, lanes: int, options: Options) -> Work:
    """The expert's play, whose actions are recorded first."""
    recording = record_expert(make_envs(task, 32, options), 300, 400)
    return recorded_work(make_envs(task, lanes, options), recording)


def restoring_work(task: str) -> Work:
    """`set_state` of one env."""
    env: Any = make_env(task, {}).unwrapped
    env.reset(seed=0)
    snapshot = env.get_state()

    def work() -> int:
        for _ in range(_RESTORES):
            env.set_state(snapshot)
        return _RESTORES

    return work


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """New processes inherit it."""
    with contextlib.ExitStack() as stack:
        if hasattr(os, "sched_setaffinity"):
            stack.callback(os.sched_setaffinity, 0, cores := os.sched_getaffinity(0))
            os.sched_setaffinity(0, {min(cores)})
        yield
