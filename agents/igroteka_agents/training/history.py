"""The points of a learning curve, and when they are due."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

TRAINING_POINTS = 100

History = dict[str, list[list[float]]]  # "training" and "held_out", each to its [steps, value]


def blank_history() -> History:
    return {"training": [], "held_out": []}


@dataclass(frozen=True)
class Recorder:
    """Notes the mean `stat` of training episodes, and what `measure` says at `points` times."""

    bar: Any
    stat: str
    steps: int  # the budget
    measure: Callable[[], float] | None = None
    points: int = 0

    def advance(self, steps: int) -> None:
        self.bar.update(min(steps, self.steps) - self.bar.n)

    def note(self, history: History, steps: int, recent: list[float]) -> dict[str, float]:
        """Add the points that are due, using up the `recent` stats. Returns them for the log."""
        values = {}
        if recent and self._is_due(history["training"], steps, TRAINING_POINTS):
            values["training"] = fmean(recent)
            recent.clear()
        if self.measure and self._is_due(history["held_out"], steps, self.points):
            values["held_out"] = self.measure()
        for curve, value in values.items():
            history[curve].append([steps, value])
        if values:
            latest = (history["held_out"] or history["training"])[-1][1]
            self.bar.set_postfix_str(f"{self.stat} {latest:,.1f}", refresh=False)
        return {f"{curve}/{self.stat}": value for curve, value in values.items()}

    def _is_due(self, noted: list[list[float]], steps: int, points: int) -> bool:
        """Whether training has passed another of `points` evenly spaced marks."""
        last = noted[-1][0] if noted else 0
        return steps * points // self.steps > last * points // self.steps
