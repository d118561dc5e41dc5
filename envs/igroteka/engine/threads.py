"""Running a kernel over a batch, on one thread or several.

This is a plain thread pool rather than `prange`, because GNU OpenMP kills a forked child.
"""

import contextlib
import functools
import itertools
import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from igroteka.engine.compiling import Form, Kernel
from igroteka.engine.records import lined_zeros

MIN_SHARE = 100e-6  # seconds of work that make it worth waking one more thread
PIECES = (0, 1 / 2, 3 / 4, 7 / 8, 15 / 16, 1)  # where a thread's share is cut

Piece = tuple[int, int]  # of a batch: where it starts and stops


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
    shape, dtype = world.scratch.shape, world.scratch.dtype
    blanks = (lined_zeros(math.prod(shape), dtype).reshape(shape) for _ in range(threads))
    return [world._replace(scratch=blank) for blank in blanks]


class Runner:
    """Calls `kernel(start, stop, world, *arguments)` until all games are covered."""

    def __init__(self, kernel: Kernel, games: int, worlds: list[Any], form: Form = "fast") -> None:
        self._kernel, self._form = kernel, form
        self.count = games  # its owner may lower this between calls
        self._worlds = worlds[:games]
        self._entry: Callable[..., int] | None = None
        self._work = 0.0  # seconds that one thread would need, going by the last call

    def __call__(self, *arguments: Any) -> int:
        """The sum of what the calls return."""
        worlds, games = self._worlds, self.count
        entry = self._entry
        if entry is None:
            entry = self._entry = self._kernel.bind((0, games, worlds[0], *arguments), self._form)
        if len(worlds) == 1:
            return entry(0, games, worlds[0], *arguments)

        count = max(1, min(len(worlds), int(self._work / MIN_SHARE)))
        shares = list(map(deque, _shares(games, count)))

        def work(thread: int) -> tuple[int, int]:
            total = done = 0
            for start, stop in _pieces(shares, thread):
                total += entry(start, stop, worlds[thread], *arguments)
                done += stop - start
            return total, done

        others = [_pool(len(worlds) - 1).submit(work, thread) for thread in range(1, count)]
        try:
            began = time.perf_counter()
            total, done = work(0)
            self._work = (time.perf_counter() - began) * games / max(done, 1)
            return total + sum(other.result()[0] for other in others)
        except BaseException:
            wait(others)  # even after Ctrl-C, no thread may go on writing to the games
            raise


@functools.lru_cache
def _shares(games: int, threads: int) -> list[list[Piece]]:
    parts = PIECES if threads > 1 else (0, 1)
    cuts = [[int(games * (thread + x) / threads) for x in parts] for thread in range(threads)]
    return [[(a, b) for a, b in itertools.pairwise(each) if a < b] for each in cuts]


def _pieces(shares: list[deque[Piece]], thread: int) -> Iterator[Piece]:
    """A thread's own, whose games are in its cache; then, as games differ in cost, the others'."""
    for take in (shares[thread].popleft, *(share.pop for share in shares)):
        with contextlib.suppress(IndexError):
            while True:
                yield take()
