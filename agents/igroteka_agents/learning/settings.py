"""What every learner of a network may be told."""

import math
from typing import Annotated

from pydantic import Field

from igroteka.support.documents import Typed
from igroteka_agents.networks.architecture import Architecture
from igroteka_agents.values import Count, NonNegative, Positive, Share


class Imitation(Typed):
    """How much copying the expert counts beside the usual loss, in the first `share` of a run."""

    share: Annotated[Share, Field(gt=0)] = 0.5
    first: Positive = 10.0
    last: Positive = 0.01

    def weight(self, remaining: float) -> float:
        """From 0 to 1. Its odds fall from `first` to `last` by a steady factor."""
        done = (1 - remaining) / self.share
        odds = math.pow(self.first, 1 - done) * math.pow(self.last, done) if done <= 1 else 0
        return odds / (1 + odds)


class Anchor(Typed):
    """A pull towards a frozen copy of the policy, which damps the circling of self-play."""

    weight: Positive = 0.2  # of the KL divergence from it
    steps: Count = 250_000  # after which it is copied anew


class Settings(Architecture):
    samples: bool = False  # whether the finished policy draws its actions, or takes the best
    learning_rate: Positive = 2e-3
    final_learning_rate: NonNegative | None = 0.0  # reached linearly at the last step
    muon_factor: NonNegative = 5.0  # the hidden matrices' rate over that; 0 gives them to Adam
    weight_decay: Share = 0.0  # of those matrices, in each step, times their rate
    max_grad_norm: Positive = 0.5


def scheduled(first: float, last: float | None, remaining: float) -> float:
    """A setting that goes linearly from `first` to `last`, with this share of the budget left."""
    return first if last is None else last + (first - last) * remaining
