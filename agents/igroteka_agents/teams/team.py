"""Workers that each have some of a run's lanes, and that take every step of learning together.

All of them run the same code, and meet wherever it calls their team. The first leads.
"""

import contextlib
import itertools
import pickle
import time
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

import torch
from torch import Tensor

from igroteka.support.mistakes import Mistake
from igroteka_agents.seeds import stream_seed

T = TypeVar("T")

PATIENCE = 10.0  # seconds that a worker may be late, or so many times what its own work took


class WorkerFailed(Mistake, RuntimeError):
    """It has died, hangs, or has raised an error."""


class Team:
    """This one has a single worker. A larger one brings `_sum`."""

    rank, size = 0, 1

    def __init__(self) -> None:
        self.weight = 1  # of this worker in a mean of gradients: the rows of its minibatch
        self.least_patience = PATIENCE
        self._met = time.monotonic()

    def share(self, count: int) -> range:
        """This worker's part of so many lanes or rows."""
        return range(count * self.rank // self.size, count * (self.rank + 1) // self.size)

    def seed(self, shared: int) -> int:
        """This worker's own. The leader keeps that of a run with one worker."""
        return stream_seed(shared, self.rank) if self.rank else shared

    def sum(self, tensor: Tensor) -> Tensor:
        """Over all workers, each of which gets the same bits."""
        if self.size == 1:
            return tensor
        own = tensor.detach().to("cpu", memory_format=torch.contiguous_format, copy=True)
        self._sum(own.view(-1), max(self.least_patience, PATIENCE * (time.monotonic() - self._met)))
        self._met = time.monotonic()
        return own.to(tensor.device)

    def mean(self, values: Tensor) -> Tensor:
        """Of the numbers of all workers, with no gradient."""
        if self.size == 1:
            return values.detach().mean()
        sums = self.sum(torch.tensor([values.detach().sum().item(), values.numel()]))
        return (sums[0] / sums[1]).to(values.device)

    def average(self, gradients: Sequence[Tensor]) -> None:
        """In place: they become those of the mean loss over the minibatches of all workers."""
        if self.size == 1 or not gradients:
            return
        flat = torch.cat([*(each.reshape(-1) for each in gradients), gradients[0].new_ones(1)])
        *sums, weight = torch.split(
            self.sum(flat.mul_(self.weight)), [*map(torch.numel, gradients), 1]
        )
        for gradient, total in zip(gradients, sums, strict=True):
            torch.div(total.view_as(gradient), weight[0], out=gradient)

    def gather(self, own: T) -> list[T]:
        """What each worker has brought."""
        if self.size == 1:
            return [own]
        data, sizes = bytearray(pickle.dumps(own)), torch.zeros(self.size, dtype=torch.int64)
        sizes[self.rank] = len(data)
        edges = [0, *self.sum(sizes).cumsum(0).tolist()]
        whole = torch.zeros(edges[-1], dtype=torch.uint8)
        whole[edges[self.rank] : edges[self.rank + 1]] = torch.frombuffer(data, dtype=torch.uint8)
        every = self.sum(whole).numpy()
        return [
            own if rank == self.rank else pickle.loads(every[start:stop].data)
            for rank, (start, stop) in enumerate(itertools.pairwise(edges))
        ]

    def announce(self, news: Any = None) -> Any:
        """The leader's. The others wait for it however long it takes."""
        with self.patient(float("inf") if self.rank else self.least_patience):
            return self.gather(news)[0]

    @contextlib.contextmanager
    def patient(self, seconds: float) -> Iterator[None]:
        before, self.least_patience, self._met = self.least_patience, seconds, time.monotonic()
        try:
            yield
        finally:
            self.least_patience = before

    @contextlib.contextmanager
    def joined(self) -> Iterator[None]:
        """Inside, it is the one that optimizers, normalizers and rollouts consult."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def _sum(self, flat: Tensor, patience: float) -> None:
        """In place. A worker that has not come after `patience` seconds hangs."""
        raise NotImplementedError


_current: ContextVar[Team | None] = ContextVar("team", default=None)


def current_team() -> Team:
    return _current.get() or Team()
