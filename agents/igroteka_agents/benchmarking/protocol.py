"""What is fixed: the budgets, the episodes, and the two ends of each task's scale."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

BUDGETS = {"quick": 1, "full": 10}  # times a problem's steps
SLACK = 0.05  # of a budget, so that a learner may finish its last batch

# The evaluation's. Training is refused these seeds, and its generated levels are numbered lower.
SEEDS = range(2**63, 2**63 + 10**6)
# Between the seeds that `learn` is given. No vector env has so many lanes, so under `seed + i` two
# runs share no episode; and a hundred seeds stay under 2^31, which every library takes.
SEED_STRIDE = 2**24
FIRST_LEVEL = 2**31 - 1


@dataclass(frozen=True)
class Problem:
    """Its figure is the task's main stat."""

    steps: int  # at `quick`
    episodes: int
    random: float  # the figure that is scaled to 0
    ceiling: float  # and to 1
    knee: float | None = None  # if any, the scale is that of log(1 + figure / knee)

    def scaled(self, figure: Any) -> Any:
        low, here, high = (self._bent(x) for x in (self.random, figure, self.ceiling))
        return (here - low) / (high - low)

    def _bent(self, figure: Any) -> Any:
        return figure if self.knee is None else np.log1p(np.maximum(figure, 0) / self.knee)

    def budget(self, name: str | None) -> float:
        return math.inf if name is None else self.steps * BUDGETS[name]


# A ceiling is the expert's figure, or the game's own limit: winning every match, all of a map's
# gold, lasting 30 seconds, and all that the planets can yield with no loss.
PROBLEMS = {
    "tetris-cells": Problem(18_000_000, 256, 0.0, 70_000.0, knee=50),
    "kombat-arenas": Problem(8_000_000, 1000, -1.0, 1.0),
    "kombat-pixels": Problem(7_000_000, 500, -1.0, 1.0),
    "monster-land-escape": Problem(12_000_000, 2000, 0.02, 66.5),
    "monster-land-fog": Problem(8_000_000, 2000, 2.02, 75.0),
    "bullet-hell-swarm": Problem(6_000_000, 500, 2.545, 30.0),
    "bullet-hell-pixels": Problem(6_000_000, 200, -4.78, 42.8),
    "fleet-market": Problem(12_000_000, 2000, -0.995, 11.8),
}
