"""Following a model as it learns: the progress bar and the points of its curve."""

from collections.abc import Callable
from statistics import fmean
from typing import Any

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback

TRAINING_POINTS = 100


def history_of(model: BaseAlgorithm) -> dict[str, list[list[float]]]:
    """The [steps, value] points so far. They live on the model, so a checkpoint includes them."""
    history: dict[str, list[list[float]]] = vars(model).setdefault(
        "igroteka_history", {"training": [], "held_out": []}
    )
    return history


class Tracker(BaseCallback):
    """Notes the mean `stat` of training episodes, and what `measure` says at `points` times."""

    def __init__(
        self,
        bar: Any,
        stat: str,
        steps: int,
        measure: Callable[[], float] | None = None,
        points: int = 0,
    ) -> None:
        super().__init__()
        self._bar = bar
        self._stat = stat
        self._steps = steps
        self._measure = measure
        self._points = points
        self._recent: list[float] = []

    def _on_step(self) -> bool:
        infos = self.locals["infos"]
        ended = np.flatnonzero(self.locals["dones"])
        self._recent += [infos[lane]["stats"][self._stat] for lane in ended]
        self._bar.update(min(self.num_timesteps, self._steps) - self._bar.n)
        return True

    def _on_rollout_start(self) -> None:
        if self._recent and self._is_due("training", TRAINING_POINTS):
            self._note("training", fmean(self._recent))
            self._recent.clear()
        if self._measure and self._is_due("held_out", self._points):
            self._note("held_out", self._measure())

    def _on_training_end(self) -> None:
        self._on_rollout_start()
        self.logger.dump(self.model.num_timesteps)

    def _is_due(self, curve: str, points: int) -> bool:
        """Whether training has passed another of `points` evenly spaced marks."""
        noted = history_of(self.model)[curve]
        last = noted[-1][0] if noted else 0
        return self.model.num_timesteps * points // self._steps > last * points // self._steps

    def _note(self, curve: str, value: float) -> None:
        history = history_of(self.model)
        history[curve].append([self.model.num_timesteps, value])
        self.logger.record(f"{curve}/{self._stat}", value)
        latest = history["held_out" if history["held_out"] else "training"][-1][1]
        self._bar.set_postfix_str(f"{self._stat} {latest:,.1f}", refresh=False)
