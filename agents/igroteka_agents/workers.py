"""Spreading jobs over local processes or a Ray cluster. A job carries all that it needs."""

import _thread
import contextlib
import gc
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from multiprocessing import connection
from typing import Any

from igroteka.support.extras import lent_environment, require
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import WORDED, core_count
from igroteka_agents.interrupts import handle_endings, polite_endings

RETRIES = 3  # of a job whose Ray worker or node dies
GRACE_SECONDS = 30

_OUR_FLAG = "igroteka"  # any text sets one of Python's variables; this tells it from a user's

_stopped, _busy = threading.Event(), threading.Lock()  # in a worker

Work = Callable[[Any], Any]
Done = Iterator[tuple[int, Any]]  # a job's position, and its result or its `Failure`


@dataclass(frozen=True)
class Failure:
    cause: str

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        worded = isinstance(error, WORDED)
        return cls(" ".join((str(error) if worded else f"{type(error).__name__}: {error}").split()))


@dataclass(frozen=True)
class Workers:
    count: int | None = None  # jobs at once; by default a core's or a cluster CPU's worth each
    ray: str | None = None  # the cluster's address

    def spread(self, work: Work, jobs: Sequence[Any]) -> Done:
        """Results as they come. A job that raises or crashes fails alone."""
        if not jobs:
            return iter(())
        if self.ray is not None:
            return _on_ray(work, jobs, self.count or len(jobs), self.ray)
        return _in_processes(work, jobs, self.count or core_count())


class Helper(futures.ProcessPoolExecutor):
    """One fresh process."""

    def __init__(self, settle: Callable[[Any], None], argument: Any) -> None:
        with starting_processes():
            context = multiprocessing.get_context("spawn")
            super().__init__(1, context, begin_process, (settle, argument))

    def submit(self, work: Callable[..., Any], /, *given: Any, **named: Any) -> futures.Future[Any]:
        with starting_processes():
            return super().submit(work, *given, **named)


def starting_processes() -> contextlib.AbstractContextManager[None]:
    """Python would start them, and its tracker of resources, with the current folder ahead of the
    standard library. The one thread is as in Ray: else each worker would take all cores."""
    return lent_environment(PYTHONSAFEPATH=_OUR_FLAG, OMP_NUM_THREADS="1")


def begin_process(work: Callable[..., None], *arguments: Any) -> None:
    if os.environ.get("PYTHONSAFEPATH") == _OUR_FLAG:  # a job's own scripts start as usual
        del os.environ["PYTHONSAFEPATH"]
    collect_seldom()
    _follow_parent()
    work(*arguments)


def collect_seldom() -> None:
    """For a process of our own. torch leaves a million objects, and walking them takes seconds."""
    gc.set_threshold(5_000, 20, 100)


def attempt(work: Work, job: Any) -> Any:
    try:
        return work(job)
    except (Exception, SystemExit) as error:
        if not isinstance(error, WORDED):
            traceback.print_exc()
        return Failure.of(error)


def _in_processes(work: Work, jobs: Sequence[Any], count: int) -> Done:
    """A pool for each worker, as a crash breaks a whole pool.

    However this ends, the workers see their pipe close, and stop their jobs as Ctrl-C would.
    """
    waiting = list(enumerate(jobs))[::-1]
    running: dict[futures.Future[Any], tuple[int, futures.Executor]] = {}
    idle: list[futures.Executor] = []
    theirs, ours = multiprocessing.Pipe(duplex=False)
    with theirs, contextlib.ExitStack() as pools, ours:
        while waiting or running:
            while waiting and len(running) < count:
                place, job = waiting.pop()
                if not idle:
                    idle.append(pools.enter_context(Helper(_settle, theirs)))
                pool = idle.pop()
                running[pool.submit(_attempt_here, work, job)] = place, pool
            for future in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                place, pool = running.pop(future)
                try:
                    result = future.result()
                    idle.append(pool)
                except BrokenProcessPool:
                    result = Failure("its process died")
                yield place, result


def _settle(pipe: Any) -> None:
    """In a worker: keep off standard output, and let only a job be interrupted."""
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # even if it was ignored: `listen` needs it
    handle_endings(lambda *_: None)

    def listen() -> None:
        connection.wait([pipe])
        _stopped.set()
        _thread.interrupt_main(signal.SIGTERM)

    threading.Thread(target=listen, daemon=True).start()


def _attempt_here(work: Work, job: Any) -> Any:
    with _busy, polite_endings():
        if _stopped.is_set():
            raise KeyboardInterrupt
        return attempt(work, job)


def _follow_parent() -> None:
    """Do not outlive a parent that is killed by more than a job needs to save its work."""
    parent: Any = multiprocessing.parent_process()

    def follow() -> None:
        parent.join()
        _busy.acquire(timeout=GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _on_ray(work: Work, jobs: Sequence[Any], count: int, address: str) -> Done:
    ray = require("ray", "ray")
    try:
        ray.init(address, log_to_driver=False, logging_level="ERROR")
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise BadValue(f"cannot reach the Ray cluster at {address}: {error}") from None
    remote = ray.remote(num_cpus=1, max_retries=RETRIES)(attempt)
    waiting = list(enumerate(jobs))[::-1]
    running: dict[Any, int] = {}
    try:
        while waiting or running:
            while waiting and len(running) < count:
                place, job = waiting.pop()
                running[remote.remote(work, job)] = place
            (ready,), _ = ray.wait(list(running))
            yield running.pop(ready), attempt(ray.get, ready)
    finally:
        ray.shutdown()
