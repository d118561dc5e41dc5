"""The `set` network, for a list of like things whose order does not matter."""

import itertools
from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional

from igroteka_agents.envs import BadValue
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
        self.layers = nn.ModuleList(initialized(nn.Linear(*pair), HIDDEN_GAIN) for pair in pairs)
        self.activation = activation_of(activation)

    def forward(self, numbers: Tensor) -> Tensor:
        rows, count = numbers.reshape(-1, self._members.channels), self._members.rows
        for layer in self.layers:
            rows = self.activation(layer(rows))
        columns = rows.view(-1, count, 1, self.width).permute(0, 3, 1, 2)
        return functional.max_pool2d(columns, (count, 1)).flatten(1)  # faster than `amax`
