"""The `set` network, for a list of like things whose order does not matter."""

import itertools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from igroteka_agents.envs import BadValue, cached_njit
from igroteka_agents.networks.compiled import can_compile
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
        self.layers: Any = nn.ModuleList(initialized(nn.Linear(*x), HIDDEN_GAIN) for x in pairs)
        self.activation = activation_of(activation)

    def forward(self, numbers: Tensor) -> Tensor:
        rows, (*first, last) = numbers.reshape(-1, self._members.channels), self.layers
        for layer in first:
            rows = self.activation(layer(rows))
        rows = rows.view(-1, self._members.rows, last.in_features)
        if can_compile(rows) and rows.dtype == torch.float32:
            pooled = _LargestOutputs.apply(rows, last.weight, last.bias)  # type: ignore[no-untyped-call]
        else:
            pooled = last(rows).amax(dim=1).clone()
        return self.activation(pooled)  # type: ignore[no-any-return]


class _LargestOutputs(torch.autograd.Function):
    """Of a linear layer. Only the winners have a gradient, which torch would spread over all."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        outputs = (rows.detach() @ weight.detach().T).numpy()
        largest = torch.empty(len(rows), len(weight))
        context.winners = torch.empty(largest.shape, dtype=torch.int32).numpy()
        _find_largest(outputs, largest.numpy(), context.winners)
        context.save_for_backward(rows, weight)
        return largest.add_(bias)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: Tensor) -> Any:
        given = [each.detach().contiguous() for each in (gradient, *context.saved_tensors)]
        found = [torch.zeros_like(each) for each in given[1:]]
        _pass_to_winners(context.winners, *(each.numpy() for each in (*given, *found)))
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
