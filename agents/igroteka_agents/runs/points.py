"""The points of a learning curve, and when they are due."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from igroteka_agents.learning.checkpoints import Notes

TRAINING_POINTS = 100


@dataclass(frozen=True)
class CurvePoints:
    """Notes the mean `stat` of training episodes, and what `measure` says at `points` times."""

    stat: str
    steps: int  # the budget
    measure: Callable[[], float] | None = None
    points: int = 0

    def note(self, notes: Notes, steps: int, scores: list[float], bar: Any) -> dict[str, float]:
        """Take in an update's `scores`, and add the points that are due. Returns them."""
        (history, recent), values = notes, {}
        recent += scores
        if recent and self._is_due(history["training"], steps, TRAINING_POINTS):
            values["training"] = fmean(recent)
            recent.clear()
        if self.measure and self._is_due(history["held_out"], steps, self.points):
            values["held_out"] = self.measure()
        for curve, value in values.items():
            history[curve].append([steps, value])
        if values:
            latest = (history["held_out"] or history["training"])[-1][1]
            bar.set_postfix_str(f"{self.stat} {latest:,.2f}", refresh=False)
        return {f"{curve}/{self.stat}": value for curve, value in values.items()}

    def _is_due(self, noted: list[list[float]], steps: int, points: int) -> bool:
        """Whether training has passed another of `points` evenly spaced marks."""
        last = noted[-1][0] if noted else 0
        return steps * points // self.steps > last * points // self.steps
