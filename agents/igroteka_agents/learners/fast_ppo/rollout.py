"""The arrays that a rollout goes into, by step and lane. They are made once."""

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import check_memory
from igroteka_agents.learners.fast_ppo.view import View


class Rollout:
    def __init__(self, view: View, steps: int, lanes: int, sizes: list[int]) -> None:
        shape, pixels = (steps, lanes), view.pixel_count
        step_bytes = 4 * len(view.places) + pixels * np.dtype(view.pixel_type).itemsize + 64
        check_memory(f"a rollout of {steps:,} steps in {lanes:,} lanes", steps * lanes * step_bytes)
        self.numbers = np.zeros((*shape, len(view.places)), np.float32)
        self.pixels = np.zeros((*shape, pixels), view.pixel_type)
        self.starts = np.zeros(shape, np.bool_)
        self.masks = np.zeros((*shape, sum(sizes)), np.bool_)
        self.actions = np.zeros((*shape, len(sizes)), np.int64)
        self.advice = np.zeros_like(self.actions)  # the expert's, while it is imitated
        self.log_chances = np.zeros(shape, np.float32)
        self.values = np.zeros((steps + 1, lanes), np.float32)  # and of what follows the last step
        self.rewards = np.zeros(shape, np.float32)
        self.ended = np.zeros(shape, np.bool_)
        self.weights = np.zeros(shape, np.float32)

    def advantages(self, gamma: float, gae_lambda: float) -> NDArray[np.float32]:
        """Generalised advantage estimation."""
        discounts = np.float32(gamma) * ~self.ended
        advantages: NDArray[np.float32] = self.rewards + discounts * self.values[1:]
        advantages -= self.values[:-1]
        for step in reversed(range(len(advantages) - 1)):
            advantages[step] += gae_lambda * discounts[step] * advantages[step + 1]
        return advantages
