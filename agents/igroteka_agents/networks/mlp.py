"""Dense layers: the `mlp` network, and the end of every other."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from igroteka.support.mistakes import BadValue
from igroteka_agents.networks.compiled import is_watched
from igroteka_agents.networks.dense import dense
from igroteka_agents.networks.spec import NetworkSpec, stretches

HIDDEN_GAIN, HEAD_GAIN = math.sqrt(2), 0.01  # of the first weights; the first policy is uniform

Extras = dict[str, Tensor]


class Gated(nn.Module):
    """A residual block, in which one half of a layer gates the other."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.layer = nn.LayerNorm(width), initialized(nn.Linear(width, 2 * width), 1)

    def forward(self, inputs: Tensor) -> Tensor:
        values, gates = self.layer(self.norm(inputs)).chunk(2, dim=-1)
        return torch.addcmul(inputs, values, gates.sigmoid())


class Stack(nn.Module):
    """A trunk of hidden layers and then gated `blocks`, and a linear head on its features."""

    def __init__(
        self,
        inputs: int,
        hidden: Sequence[int],
        outputs: int,
        activation: str,
        layer_norm: bool,
        blocks: int = 0,
    ) -> None:
        super().__init__()
        if blocks and not hidden:
            raise BadValue("blocks are as wide as the last hidden layer, so there must be one")
        self.trunk = nn.Sequential()
        for before, width in itertools.pairwise([inputs, *hidden]):
            self.trunk.append(initialized(nn.Linear(before, width), HIDDEN_GAIN))
            self.trunk.extend([nn.LayerNorm(width)] * layer_norm + [activation_of(activation)])
        self.trunk.extend([Gated(hidden[-1]) for _ in range(blocks)])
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
    """Turns some `parts` of the flattened observation into `width` numbers.

    It is called with the whole of that, and with the numbers that lie outside its parts.
    """

    parts: Sequence[slice] = ()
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
        blocks: int = 0,
        encoder: Encoder | None = None,
    ) -> None:
        super().__init__()
        self.encoder = encoder = encoder or Encoder()
        self.unscaled = [x for part in encoder.parts for x in range(part.start, part.stop)]
        self._others = stretches(~np.isin(np.arange(spec.inputs), self.unscaled))
        width = encoder.width + spec.inputs - len(self.unscaled)
        apart = critic is not None and spec.outputs > spec.choices
        self.actor = Stack(width, hidden, spec.outputs - apart, activation, layer_norm, blocks)
        self.critic = Stack(width, critic or (), 1, activation, layer_norm) if apart else None

    @property
    def heads(self) -> list[nn.Linear]:
        return [stack.head for stack in (self.actor, self.critic) if stack]

    @property
    def readers(self) -> list[tuple[nn.Linear, float]]:
        """The layers whose last inputs are the normalized numbers, times a gain."""
        layers = [stack.linears[0] for stack in (self.actor, self.critic) if stack]
        return [(layer, 1.0) for layer in (*layers, *getattr(self.encoder, "readers", ()))]

    def forward(self, observations: Tensor) -> tuple[Tensor, Extras]:
        inputs = observations.flatten(1)
        if not self.encoder.width:
            return self.decide(inputs)
        others = self.others(inputs)
        return self.decide(self.encoder(inputs, others), others)

    def others(self, inputs: Tensor) -> Tensor:
        return side_by_side([inputs[:, part] for part in self._others or [slice(0)]])

    def decide(self, inputs: Tensor, others: Tensor | None = None) -> tuple[Tensor, Extras]:
        if others is not None and self._others:
            inputs = torch.cat([inputs, others], dim=1)
        outputs, features = self.actor(inputs)
        if self.critic is not None:
            outputs = torch.cat([outputs, self.critic(inputs)[0]], dim=1)
        return outputs, {"features": features}


def side_by_side(pieces: list[Tensor]) -> Tensor:
    """A piece that is alone is not copied."""
    return torch.cat(pieces, dim=1) if len(pieces) > 1 else pieces[0]


def activation_of(name: str) -> nn.Module:
    return nn.Tanh() if name == "tanh" else nn.ReLU(inplace=True)


def initialized(layer: nn.Linear | nn.Conv2d, gain: float) -> Any:
    if not layer.weight.is_meta:
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.get_parameter("bias"))
    return layer
