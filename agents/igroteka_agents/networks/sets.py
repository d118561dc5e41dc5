"""The `set` network, for a list of like things whose order does not matter."""

import itertools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from igroteka_agents.envs import BadValue, cached_njit
from igroteka_agents.networks.compiled import arrays, can_multiply, torchs_gradients
from igroteka_agents.networks.dense import Dense, product
from igroteka_agents.networks.mlp import HIDDEN_GAIN, MLP, Encoder, activation_of, initialized
from igroteka_agents.networks.spec import Block, NetworkSpec


class SetNetwork(MLP):
    def __init__(
        self,
        spec: NetworkSpec,
        members: Sequence[int] = (32, 32),
        hidden: Sequence[int] = (64, 64),
        critic: Sequence[int] | None = None,
        activation: str = "relu",
        layer_norm: bool = False,
    ) -> None:
        if spec.members is None:
            raise BadValue(
                "the set network needs a list of things, such as obs_type 'swarm' or a row for "
                f"each, but it is shown none, in the shape {spec.observation_shape}"
            )
        encoder = SetEncoder(spec.members, members, activation)
        super().__init__(spec, hidden, critic, activation, layer_norm, encoder)


class SetEncoder(Encoder):
    """Reads every member with the same layers, and keeps each output's largest value."""

    def __init__(self, members: Block, widths: Sequence[int], activation: str) -> None:
        super().__init__()
        self.part, self.width, self._members = members.part, widths[-1], members
        pairs = itertools.pairwise([members.channels, *widths])
        layers = (Dense(*x, rectifies=activation == "relu") for x in pairs)
        self.layers: Any = nn.ModuleList(initialized(layer, HIDDEN_GAIN) for layer in layers)
        self.activation = activation_of(activation)

    def forward(self, numbers: Tensor) -> Tensor:
        rows, (*first, last) = numbers.reshape(-1, self._members.channels), self.layers
        for layer in first:
            rows = layer(rows) if layer.rectifies else self.activation(layer(rows))
        given = rows.view(-1, self._members.rows, last.in_features), last.weight, last.bias
        pool: Any = _LargestOutputs.apply if can_multiply(rows) else _by_torch
        return self.activation(pool(*given))  # type: ignore[no-any-return]


def _by_torch(rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return nn.functional.linear(rows, weight, bias).amax(dim=1).clone()


class _LargestOutputs(torch.autograd.Function):
    """Of a linear layer. Only the winners have a gradient, which torch would spread over all."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        members, matrix = arrays(rows.flatten(0, 1), weight)
        outputs = product(members, matrix.T).reshape(len(rows), -1, len(weight))
        largest = torch.empty(len(rows), len(weight))
        context.winners = torch.empty(largest.shape, dtype=torch.int32).numpy()
        _find_largest(outputs, largest.numpy(), context.winners)
        context.save_for_backward(rows, weight, bias)
        return largest.add_(bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        rows, weight, _ = saved = context.saved_tensors
        if torch.is_grad_enabled():
            return torchs_gradients(context, gradient, _by_torch(*saved), *saved)
        found = torch.zeros(rows.shape), torch.zeros(weight.shape)
        _pass_to_winners(context.winners, *arrays(gradient, rows, weight, *found))
        return *found, gradient.sum(dim=0)


@cached_njit
def _find_largest(outputs: Any, largest: Any, winners: Any) -> None:
    for lane in range(len(outputs)):
        top, winner = largest[lane], winners[lane]
        for member in range(outputs.shape[1]):
            for i in range(len(top)):
                wins = (member == 0) | (outputs[lane, member, i] > top[i])
                winner[i] = member if wins else winner[i]
                top[i] = outputs[lane, member, i] if wins else top[i]


@cached_njit
def _pass_to_winners(
    winners: Any, gradient: Any, rows: Any, weight: Any, of_rows: Any, of_weight: Any
) -> None:
    for lane in range(len(rows)):
        for i in range(len(weight)):
            slope, member = gradient[lane, i], winners[lane, i]
            if slope:
                for j in range(weight.shape[1]):
                    of_rows[lane, member, j] += slope * weight[i, j]
                for j in range(weight.shape[1]):
                    of_weight[i, j] += slope * rows[lane, member, j]
