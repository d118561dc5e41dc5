"""A study in one small subclass: does a bonus for rare observations help PPO to explore?

Observations are counted by a hash that puts like ones together (Tang and others, 2017). From this
folder:

    igroteka benchmark --learner exploration_bonus:CountingPPO --task monster-land-escape --seeds 5
"""

import torch

import igroteka_agents as agents
from igroteka_agents.learning import NonNegative

BITS = 20  # of the hash


class CountingPPO(agents.FastPPO):
    class Settings(agents.FastPPO.Settings):
        bonus: NonNegative = 0.01  # is paid for an observation that is seen for the first time

    def build(self) -> None:
        super().build()
        self.planes = torch.randn(self.model.spec.inputs, BITS, device=self.device)
        self.counts = torch.zeros(2**BITS, device=self.device)

    def estimate_advantages(self) -> None:
        rollout = self.rollout
        reached = [*rollout["observations"][1:], self.lanes.inputs.observations]
        codes = torch.stack([self.hashed(observations) for observations in reached])
        self.counts += self.team.sum(torch.bincount(codes.flatten(), minlength=2**BITS))
        bonuses = self.settings.bonus / self.counts[codes].sqrt()
        rollout["rewards"] += bonuses * ~rollout["ended"]
        super().estimate_advantages()

    def hashed(self, observations: torch.Tensor) -> torch.Tensor:
        """A bit for each random plane: on which side of it the observation lies."""
        sides = self.model.normalizer(observations).flatten(1) @ self.planes > 0
        return (sides * 2 ** torch.arange(BITS, device=self.device)).sum(dim=1)
