"""Dense layers: the `mlp` network, and the end of every other."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from igroteka_agents.networks.compiled import is_watched
from igroteka_agents.networks.dense import dense
from igroteka_agents.networks.spec import NetworkSpec

HIDDEN_GAIN, HEAD_GAIN = math.sqrt(2), 0.01  # of the first weights; the first policy is uniform

Extras = dict[str, Tensor]


class Stack(nn.Module):
    """A trunk of hidden layers, and a linear head on its features."""

    def __init__(
        self, inputs: int, hidden: Sequence[int], outputs: int, activation: str, layer_norm: bool
    ) -> None:
        super().__init__()
        self.trunk = nn.Sequential()
        for before, width in itertools.pairwise([inputs, *hidden]):
            self.trunk.append(initialized(nn.Linear(before, width), HIDDEN_GAIN))
            self.trunk.extend([nn.LayerNorm(width)] * layer_norm + [activation_of(activation)])
        self.head = initialized(nn.Linear([inputs, *hidden][-1], outputs), HEAD_GAIN)

    @property
    def linears(self) -> list[nn.Linear]:
        return [layer for layer in (*self.trunk, self.head) if isinstance(layer, nn.Linear)]

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        if inputs.ndim == 2 and self._is_plain():
            weights = [each for layer in self.linears for each in (layer.weight, layer.bias)]
            *_, features, outputs = inputs, *dense(inputs, weights, last_relu=False)
            return outputs, features
        features = self.trunk(inputs)
        return self.head(features), features

    def _is_plain(self) -> bool:
        """Linear layers and ReLUs alone, and none that anybody watches."""
        layers = [*self.trunk, self.head]
        kinds = [nn.Linear, nn.ReLU] * (len(layers) // 2) + [nn.Linear]
        return [*map(type, layers)] == kinds and not any(map(is_watched, (self.trunk, *layers)))


class Encoder(nn.Module):
    """Turns a `part` of the flattened observation into `width` numbers."""

    part = slice(0, 0)
    width = 0


class MLP(nn.Module):
    """With an `encoder`, the observation's other numbers join what that makes of its part."""

    def __init__(
        self,
        spec: NetworkSpec,
        hidden: Sequence[int] = (64, 64),
        critic: Sequence[int] | None = None,
        activation: str = "relu",
        layer_norm: bool = False,
        encoder: Encoder | None = None,
    ) -> None:
        super().__init__()
        self.encoder = encoder = encoder or Encoder()
        self.unscaled, self._inputs = encoder.part, spec.inputs
        width = encoder.width + spec.inputs - (encoder.part.stop - encoder.part.start)
        apart = critic is not None and spec.outputs > spec.choices
        self.actor = Stack(width, hidden, spec.outputs - apart, activation, layer_norm)
        self.critic = Stack(width, critic or (), 1, activation, layer_norm) if apart else None

    @property
    def heads(self) -> list[nn.Linear]:
        return [stack.head for stack in (self.actor, self.critic) if stack]

    @property
    def readers(self) -> list[tuple[nn.Linear, float]]:
        """The layers whose last inputs are the normalized numbers, times a gain."""
        return [(stack.linears[0], 1.0) for stack in (self.actor, self.critic) if stack]

    def forward(self, observations: Tensor) -> tuple[Tensor, Extras]:
        inputs, part = observations.flatten(1), self.encoder.part
        if self.encoder.width:
            others = inputs[:, : part.start], inputs[:, part.stop :]
            inputs = self.encoder(inputs[:, part])
            if part.stop - part.start < self._inputs:
                inputs = torch.cat([inputs, *others], dim=1)
        outputs, features = self.actor(inputs)
        if self.critic is not None:
            outputs = torch.cat([outputs, self.critic(inputs)[0]], dim=1)
        return outputs, {"features": features}


def activation_of(name: str) -> nn.Module:
    return nn.Tanh() if name == "tanh" else nn.ReLU(inplace=True)


def initialized(layer: nn.Linear | nn.Conv2d, gain: float) -> Any:
    if not layer.weight.is_meta:
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.get_parameter("bias"))
    return layer
