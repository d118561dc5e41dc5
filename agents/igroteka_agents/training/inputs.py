"""Showing a network only some parts of the observation."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from gymnasium.spaces import Space
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from igroteka.engine.options import refuse_unknown


class ChosenInputs(BaseFeaturesExtractor):
    """Passes on the numbers at `places` of a flat observation."""

    def __init__(self, observation_space: Space[Any], places: list[int]) -> None:
        super().__init__(observation_space, len(places))
        self.places = torch.tensor(places)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return observations.index_select(1, self.places)


def places_outside(ignored: Sequence[str], layout: Mapping[str, slice]) -> list[int]:
    refuse_unknown(dict.fromkeys(ignored), tuple(layout), "part of the observation")
    kept = [part for name, part in layout.items() if name not in ignored]
    if not kept:
        raise ValueError("algorithm.ignore leaves nothing of the observation")
    return [place for part in kept for place in range(part.start, part.stop)]
