"""The CPU time that a run's updates have taken, kept apart from its results, which repeat."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeFloat

from igroteka.support.documents import Document
from igroteka.support.mistakes import Mistake
from igroteka.support.textfiles import read_text
from igroteka_agents.storage.formats import Format
from igroteka_agents.storage.writing import write_json

CLOCK = "clock.json"
CLOCK_FORMAT = Format("clock")
_GROWTH = 1.05  # of the steps from one point to the next


class _Times(Document):
    points: list[Annotated[list[NonNegativeFloat], Field(min_length=2, max_length=2)]]


def read_times(folder: Path) -> list[list[float]]:
    """Pairs of steps and CPU seconds. A run must not fail for want of them."""
    try:
        return CLOCK_FORMAT.parse(_Times, read_text(folder / CLOCK), folder / CLOCK).points
    except (Mistake, OSError):
        return []


class Clock:
    """It is saved before each checkpoint, so that it has the point which a run resumes from."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._points: list[list[float]] = []  # none, if the earlier part of the run was not timed
        self._now = [0, 0.0]
        self._spent: list[float] = []  # on the first updates in this process

    @property
    def seconds(self) -> float:
        return self._now[1]

    def go_on_from(self, steps: int) -> None:
        earlier = [point for point in read_times(self._folder) if point[0] <= steps] or [[0, 0.0]]
        self._points, self._now = earlier * (earlier[-1][0] == steps), earlier[-1]

    @contextlib.contextmanager
    def timing(self, learner: Any, cpu_seconds: Callable[[], float]) -> Iterator[None]:
        began = cpu_seconds()
        yield
        self._spent = [*self._spent, cpu_seconds() - began][:3]
        if len(self._spent) == 2:  # the first update also compiled and warmed up
            self._now[1] -= max(self._spent[0] - self._spent[1], 0)
        self._now = [learner.steps, self._now[1] + cpu_seconds() - began]
        if self._points and learner.steps > _GROWTH * self._points[-1][0]:
            self._points.append(self._now)

    def save(self) -> None:
        if self._points:
            self._points += [self._now] * (self._now != self._points[-1])
            write_json(self._folder / CLOCK, CLOCK_FORMAT.stamp(_Times(points=self._points)))
