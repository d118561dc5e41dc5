"""The `set` network, for a list of like things whose order does not matter."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from igroteka.support.mistakes import BadValue
from igroteka_agents.networks.compiled import (
    WIDE,
    arrays,
    can_multiply,
    is_watched,
    kernel,
    simd,
    torchs_gradients,
)
from igroteka_agents.networks.mlp import MLP, Encoder, activation_of
from igroteka_agents.networks.rows import linear_layers, through
from igroteka_agents.networks.spec import Block, NetworkSpec


class SetNetwork(MLP):
    def __init__(
        self,
        spec: NetworkSpec,
        members: Sequence[int] | None = None,
        hidden: Sequence[int] = (64, 64),
        critic: Sequence[int] | None = None,
        activation: str = "relu",
        layer_norm: bool = False,
        blocks: int = 0,
        stretch: float = 0.0,
    ) -> None:
        if spec.members is None:
            raise BadValue(
                "the set network needs a list of things, such as obs_type 'swarm' or a row for "
                f"each, but it is shown none, in the shape {spec.observation_shape}"
            )
        encoder = SetEncoder(spec.members, members or (32, 32), activation, stretch)
        super().__init__(spec, hidden, critic, activation, layer_norm, blocks, encoder)


class SetEncoder(Encoder):
    """Reads every member with the same layers, and keeps each output's largest value."""

    def __init__(
        self, members: Block, widths: Sequence[int], activation: str, stretch: float
    ) -> None:
        super().__init__()
        self.parts, self.width, self._members = [members.part], widths[-1], members
        self._stretch = stretch
        self.layers = linear_layers(members.channels * (2 if stretch else 1), widths)
        self.activation = activation_of(activation)

    def forward(self, inputs: Tensor, others: Tensor) -> Tensor:
        rows, (*first, last) = inputs[:, self.parts[0]], self.layers
        rows = rows.reshape(-1, self._members.channels)
        if self._stretch:  # a soft sign, which is steep near 0
            rows = torch.cat([rows, rows / rows.abs().add_(1 / self._stretch)], dim=1)
        fast = can_multiply(rows) and not is_watched(last)
        rows = through(rows, first, self.activation, last_too=True)
        rows = rows.view(-1, self._members.rows, last.in_features)
        if fast and not (last.in_features % WIDE or last.out_features % WIDE):
            pooled = _LargestOutputs.apply(rows, last.weight, last.bias)  # type: ignore[no-untyped-call]
        else:
            pooled = last(rows).amax(dim=1).clone()
        return self.activation(pooled)  # type: ignore[no-any-return]


class _LargestOutputs(torch.autograd.Function):
    """Of a linear layer. Only the winners have a gradient, which torch would spread over all."""

    @staticmethod
    @np.errstate(all="ignore")
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        members, matrix = arrays(rows.flatten(0, 1), weight)
        largest = torch.empty(len(rows), len(weight))
        context.winners = np.empty(largest.shape, np.int32)
        _find_largest((members @ matrix.T).ravel(), largest.numpy(), context.winners)
        context.save_for_backward(rows, weight, bias)
        return largest.add_(bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        rows, weight, _ = saved = context.saved_tensors
        if torch.is_grad_enabled():
            again = nn.functional.linear(*saved).amax(dim=1)
            return torchs_gradients(context, [gradient], [again], *saved)
        found = torch.zeros(rows.shape), torch.zeros(weight.shape)
        flat = (each.ravel() for each in arrays(rows, weight, *found))
        _pass_to_winners(context.winners, *arrays(gradient), *flat)
        return *found, gradient.sum(dim=0)


@kernel
def _find_largest(outputs: Any, largest: Any, winners: Any) -> None:
    members, width = len(outputs) // largest.size, largest.shape[1]
    for lane in range(len(largest)):
        for i in range(0, width, WIDE):
            first = lane * members * width + i
            top, winner = simd.load(outputs, first, WIDE), simd.same(np.int32(0), WIDE)
            for member in range(1, members):
                own = simd.load(outputs, first + member * width, WIDE)
                top, winner = simd.where(own > top, own, top), simd.where(own > top, member, winner)
            simd.store(largest[lane], i, top)
            simd.store(winners[lane], i, winner)


@kernel
def _pass_to_winners(
    winners: Any, gradient: Any, rows: Any, weight: Any, of_rows: Any, of_weight: Any
) -> None:
    width, size = len(weight) // winners.shape[1], len(rows) // len(winners)
    for lane in range(len(winners)):
        for output in range(winners.shape[1]):
            slope, row = gradient[lane, output], lane * size + winners[lane, output] * width
            for i in range(0, width, WIDE):
                at, own = row + i, output * width + i
                to_row = simd.load(weight, own, WIDE) * slope
                to_weight = simd.load(rows, at, WIDE) * slope
                simd.store(of_rows, at, simd.load(of_rows, at, WIDE) + to_row)
                simd.store(of_weight, own, simd.load(of_weight, own, WIDE) + to_weight)
