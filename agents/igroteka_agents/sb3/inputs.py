"""Showing a network only some parts of the observation."""

from typing import Any

import torch
from gymnasium.spaces import Space
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor


class ChosenInputs(BaseFeaturesExtractor):
    """Passes on the numbers at `places` of a flat observation."""

    places: torch.Tensor

    def __init__(self, observation_space: Space[Any], places: list[int]) -> None:
        super().__init__(observation_space, len(places))
        self.register_buffer("places", torch.tensor(places), persistent=False)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return observations.index_select(1, self.places)
