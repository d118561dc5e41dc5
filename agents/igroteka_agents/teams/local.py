"""Workers on one machine. Numbers go through shared memory, and pipes say when they are there."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import traceback
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from torch import Tensor

from igroteka_agents.envs import WORDED
from igroteka_agents.teams.team import Team, WorkerFailed
from igroteka_agents.workers import Failure, begin_process, starting_processes

SLOT_BYTES = 2**20  # what is longer goes in pieces
_GLANCE = 0.25  # seconds. Waiting is counted in these, so that a laptop's sleep does not count
_FAILED = b"!"  # begins a worker's last message, which has the cause


class LocalTeam(Team):
    def __init__(self, rank: int, size: int, memory: Any, pipes: list[Any]) -> None:
        """The leader has a pipe to each of the others, and they have only that one."""
        super().__init__()
        self.rank, self.size, self._pipes = rank, size, pipes
        self.processes: list[Any] = []
        # Two sets of slots take turns, so nobody writes into one that is still being read.
        self._slots = np.frombuffer(memory, np.uint8).reshape(2, size, SLOT_BYTES)

    def _sum(self, flat: Tensor, patience: float) -> None:
        numbers, purpose = flat.numpy(), f"{len(flat)} of {flat.dtype}".encode()
        for start in range(0, max(len(numbers), 1), length := SLOT_BYTES // numbers.itemsize):
            piece, self._slots = numbers[start : start + length], self._slots[::-1]
            slots = self._slots[0].view(piece.dtype)[:, : len(piece)]
            slots[self.rank] = piece
            self._meet(purpose, patience)
            np.add(slots[0], slots[1], out=piece)
            for slot in slots[2:]:
                piece += slot

    def _meet(self, purpose: bytes, patience: float) -> None:
        """The last worker is told first, as it knows that it has come itself."""
        if self.rank:
            self._pipes[0].send_bytes(purpose)
            if self._pipes[0].recv_bytes() != purpose:
                self._pipes[0].recv_bytes()  # the leader has seen that too, and ends the run
            return
        others = range(len(self._pipes) - 1)
        for other in others:
            self._await(other, purpose, patience)
        self._tell(len(others), purpose)
        self._await(len(others), purpose, patience)
        for other in others:
            self._tell(other, purpose)

    def _tell(self, other: int, purpose: bytes) -> None:
        with contextlib.suppress(OSError):  # its pipe may still hold the cause
            self._pipes[other].send_bytes(purpose)

    def _await(self, other: int, purpose: bytes, patience: float) -> None:
        pipe, process, waited = self._pipes[other], self.processes[other], 0.0
        who = f"worker {other + 1} (process {process.pid})"
        try:
            while not pipe.poll(_GLANCE):
                if (waited := waited + _GLANCE) > patience:
                    raise WorkerFailed(f"{who} hangs: it has not answered for {waited:.0f} seconds")
            message = pipe.recv_bytes()
        except (EOFError, OSError):
            process.join(1)
            raise WorkerFailed(f"{who} has died, {_ending(process.exitcode or 0)}") from None
        if message.startswith(_FAILED):
            raise WorkerFailed(f"{who} has failed: {message[1:].decode()}")
        if message != purpose:
            raise WorkerFailed(
                f"{who} has taken another path through the update than the first: what a learner "
                "decides must be the same in all of them, as it is from self.team.mean(...)"
            )


@contextlib.contextmanager
def local_team(size: int, serve: Callable[[Team], object]) -> Iterator[Team]:
    """This process leads, and new ones `serve`. However it ends, none of them is left."""
    context = multiprocessing.get_context("spawn")
    memory = context.RawArray("B", 2 * size * SLOT_BYTES)
    team = LocalTeam(0, size, memory, pipes := list[Any]())
    with contextlib.ExitStack() as ending:
        with starting_processes(), _without_main():
            for rank in range(1, size):
                ours, theirs = context.Pipe()
                pipes.append(ending.enter_context(ours))
                given = _work, serve, rank, size, memory, theirs
                process = context.Process(target=begin_process, args=given)
                with theirs, _deaf_to_ctrl_c():
                    process.start()
                team.processes.append(process)
                ending.callback(process.join)
                ending.callback(process.kill)
        yield team


def _work(serve: Callable[[Team], None], rank: int, size: int, memory: Any, pipe: Any) -> None:
    os.dup2(2, 1)
    try:
        serve(LocalTeam(rank, size, memory, [pipe]))
    except (EOFError, ConnectionError, KeyboardInterrupt):
        pass  # the leader has gone, or is going
    except Exception as error:
        if not isinstance(error, WORDED):
            traceback.print_exc()
        pipe.send_bytes(_FAILED + Failure.of(error).cause.encode(errors="replace"))


@contextlib.contextmanager
def _without_main() -> Iterator[None]:
    """Else a new process would run the caller's script again, unless that has a guard."""
    main, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextlib.contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A new process stays so, and leaves that to the leader even while it imports."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, usual)
        yield


def _ending(code: int) -> str:
    return f"by {signal.Signals(-code).name}" if code < 0 else f"with the status {code}"
