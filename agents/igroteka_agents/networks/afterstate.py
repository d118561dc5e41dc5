"""The `afterstate` network, for an observation with a row of features for each action."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from igroteka.support.mistakes import BadValue
from igroteka_agents.networks.mlp import Extras, Stack
from igroteka_agents.networks.spec import NetworkSpec

CRITIC = (32,)  # a score of one row cannot value the position, so a critic has layers of its own
GAIN = 20.0  # of the scores: rivals differ by a small part of their features' spread


class Afterstate(nn.Module):
    """Scores every row with the same layers. The critic reads the best row, or else their mean."""

    def __init__(
        self,
        spec: NetworkSpec,
        hidden: Sequence[int] = (64, 64),
        critic: Sequence[int] | None = None,
        activation: str = "relu",
        layer_norm: bool = False,
        gain: float = GAIN,
        critic_reads_mean: bool = False,
    ) -> None:
        super().__init__()
        if len(spec.action_sizes) > 1 or spec.inputs % spec.choices:
            raise BadValue(
                "the afterstate network needs a row of features for each action, but there are "
                f"{spec.inputs} numbers for {list(spec.action_sizes)} actions"
            )
        self.rows, self._width = spec.choices, spec.inputs // spec.choices
        self.gain, self._reads_mean = gain, critic_reads_mean
        self.actor = Stack(self._width, hidden, 1, activation, layer_norm)
        widths = CRITIC if critic is None else critic
        has_critic = spec.outputs > spec.choices
        self.critic = Stack(self._width, widths, 1, activation, layer_norm) if has_critic else None

    @property
    def heads(self) -> list[nn.Linear]:
        return [stack.head for stack in (self.actor, self.critic) if stack]

    @property
    def readers(self) -> list[tuple[nn.Linear, float]]:
        return [(stack.linears[0], 1.0) for stack in (self.actor, self.critic) if stack]

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Extras]:
        rows = observations.reshape(-1, self.rows, self._width)
        scores, features = self.actor(observations.reshape(-1, self._width))
        outputs = scores.view(-1, self.rows) * self.gain
        if self.critic is not None:
            best = torch.where(masks, outputs.detach(), -math.inf).max(dim=1).indices
            places = best.view(-1, 1, 1).repeat(1, 1, self._width)
            read = rows.mean(dim=1) if self._reads_mean else rows.gather(1, places).flatten(1)
            outputs = torch.cat([outputs, self.critic(read)[0]], dim=1)
        return outputs, {"features": features.view(-1, self.rows, self.actor.head.in_features)}
