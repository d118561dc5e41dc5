"""Layers that read many rows alike: members of a list, rows of a table, columns of a map."""

import itertools
from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from igroteka_agents.networks.compiled import is_watched
from igroteka_agents.networks.dense import dense
from igroteka_agents.networks.mlp import HIDDEN_GAIN, activation_of, initialized

CONTEXT_GAIN = 0.5  # of the first weights that read a lane's other numbers


class RowLayers(nn.Module):
    """The first layer of every row also reads the `context` that all rows of its lane share."""

    def __init__(self, inputs: int, context: int, widths: Sequence[int], activation: str) -> None:
        super().__init__()
        self.layers, self.activation = linear_layers(inputs, widths), activation_of(activation)
        self.context = initialized(nn.Linear(context, widths[0]), CONTEXT_GAIN) if context else None

    @property
    def readers(self) -> list[nn.Linear]:
        return [self.context] if self.context else []

    def forward(self, rows: Tensor, context: Tensor, shift: Tensor | None = None) -> Tensor:
        """By lane and row. `shift` is added to the first layer's sums, and has a row for each."""
        (first, *later), count = self.layers, rows.shape[1]
        sums = through(rows.flatten(0, 1), [first], self.activation, last_too=False)
        sums = sums.view(-1, count, first.out_features)
        if self.context is not None:
            own = self.context(context)[:, None]
            shift = own if shift is None else own + shift
        sums = sums if shift is None else sums + shift
        rows = through(self.activation(sums).flatten(0, 1), later, self.activation, last_too=True)
        return rows.view(-1, count, self.layers[-1].out_features)


def linear_layers(inputs: int, widths: Sequence[int]) -> Any:
    pairs = itertools.pairwise([inputs, *widths])
    return nn.ModuleList(initialized(nn.Linear(*pair), HIDDEN_GAIN) for pair in pairs)


def through(rows: Tensor, layers: Sequence[Any], activation: nn.Module, last_too: bool) -> Tensor:
    """With the `activation` between the layers, and perhaps after the last."""
    if layers and isinstance(activation, nn.ReLU) and not any(map(is_watched, layers)):
        weights = [each for layer in layers for each in (layer.weight, layer.bias)]
        return dense(rows, weights, last_too)[-1]
    for layer in layers:
        rows = layer(rows)
        rows = activation(rows) if last_too or layer is not layers[-1] else rows
    return rows
