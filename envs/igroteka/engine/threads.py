"""Running a kernel over a batch, on one thread or several.

This is a plain thread pool rather than `prange`, because GNU OpenMP kills a forked child.
"""

import functools
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from igroteka.engine.compiling import Kernel

MIN_SHARE = 100e-6  # seconds of work that make it worth waking one more thread
HEAD_START = 70e-6  # seconds that waking one takes


@functools.cache
def _pool(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="igroteka")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # threads do not survive a fork


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_worlds(world: Any, threads: int) -> list[Any]:
    """A world for each thread: the same tables, and scratch memory of its own."""
    if not hasattr(world, "scratch"):
        return [world] * threads
    return [world._replace(scratch=np.zeros_like(world.scratch)) for _ in range(threads)]


class Runner:
    """Calls `kernel(start, stop, world, *arguments)` until all games are covered."""

    def __init__(
        self, kernel: Kernel, games: int, worlds: list[Any], checked: bool = False
    ) -> None:
        self._kernel, self._checked = kernel, checked
        self._games = games
        self._worlds = worlds[:games]
        self._entry: Callable[..., int] | None = None
        self._work = 0.0  # seconds that one thread would need, going by the last call

    def __call__(self, *arguments: Any) -> int:
        """The sum of what the calls return."""
        worlds, games = self._worlds, self._games
        entry = self._entry
        if entry is None:
            entry = self._entry = self._kernel.bind(
                (0, games, worlds[0], *arguments), self._checked
            )
        if len(worlds) == 1:
            return entry(0, games, worlds[0], *arguments)

        shares = max(1, min(len(worlds), int(self._work / MIN_SHARE)))
        # This thread starts first, and should end last, so as not to be woken in its turn.
        ahead = int(games * min(HEAD_START / self._work, 1 / 3)) if shares > 1 else 0
        cuts = [0, *(ahead + (games - ahead) * (i + 1) // shares for i in range(shares))]
        others = [
            _pool(len(worlds) - 1).submit(entry, cuts[i], cuts[i + 1], worlds[i], *arguments)
            for i in range(1, shares)
        ]
        try:
            began = time.perf_counter()
            total = entry(0, cuts[1], worlds[0], *arguments)
            self._work = (time.perf_counter() - began) * games / max(cuts[1], 1)
            return total + sum(other.result() for other in others)
        except BaseException:
            wait(others)  # even after Ctrl-C, no thread may go on writing to the games
            raise
