"""The network in torch: an encoder, perhaps a memory, and one head for all logits and the value."""

import itertools
import math

import torch
from torch import Tensor, nn

from igroteka_agents.envs import BadValue, charting
from igroteka_agents.learners.fast_ppo.planning import Planning
from igroteka_agents.learners.fast_ppo.view import View
from igroteka_agents.learners.settings import Convolution, Fast, Gradient
from igroteka_agents.policies.layers import Picture, convolved

HIDDEN_GAIN, HEAD_GAIN = math.sqrt(2), 0.01  # of the first weights; the first policy is uniform
CODE_CHANNELS = 8  # that a map's codes are turned into
AFTERSTATE_CRITIC = [32]  # a score of one row cannot value the position, so it always has a critic
AFTERSTATE_GAIN = 20.0  # of the scores: rivals differ by a small part of their features' spread
LEAST_SHARE = 0.01  # of a rollout in the scales; one in which nothing happens is not blown up
MEMBERS = [32, 32]  # the widths of a set's layers, by default
FIRST_SIDE = 14  # what the first convolution leaves of an image, at most, by default


class Scaler(nn.Module):
    """A running mean and spread of each number."""

    mean: Tensor
    variance: Tensor
    batches: Tensor

    def __init__(
        self, width: int, least_variance: float, least_share: float = 0, first_variance: float = 1
    ) -> None:
        """A new batch counts for at least `least_share`, so that old ones can be forgotten."""
        super().__init__()
        self._least_variance, self._least_share = least_variance, least_share
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("variance", torch.full((width,), float(first_variance)))
        self.register_buffer("batches", torch.zeros(()))

    @property
    def spread(self) -> Tensor:
        return (self.variance + self._least_variance).sqrt()

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.spread

    def restore(self, scaled: Tensor) -> Tensor:
        return scaled * self.spread + self.mean

    def observe(self, values: Tensor) -> None:
        rows = values.reshape(-1, len(self.mean))
        self.batches += 1
        share = max(1 / float(self.batches), self._least_share)
        mean = rows.mean(dim=0)
        variance = (rows - mean).square().mean(dim=0) + (1 - share) * (mean - self.mean).square()
        self.variance.lerp_(variance, share)
        self.mean.lerp_(mean, share)


class Eye(nn.Module):
    """Convolutions over a picture."""

    def __init__(self, view: View, picture: Picture, settings: Fast) -> None:
        super().__init__()
        self.picture = picture
        self.embedding = nn.Embedding(picture.codes, CODE_CHANNELS) if picture.codes else None
        self.brightest = 1.0 if picture.codes else view.full_scale
        self.pooled = view.architecture == "set"
        self.activation = _activation(settings)
        self.layers = nn.ModuleList()
        self.strides: list[int] = []
        rows, columns, _ = picture.seen_shape
        channels = CODE_CHANNELS if picture.codes else picture.channels
        chosen = settings.convolutions
        if self.pooled:
            chosen = [
                Convolution(channels=x, size=1, stride=1) for x in settings.members or MEMBERS
            ]
        for each in _default_convolutions(min(rows, columns)) if chosen is None else chosen:
            if min(rows, columns) < each.size:
                raise BadValue(
                    f"a convolution of size {each.size} does not fit an image of {rows}x{columns}; "
                    "an image has its channels last"
                )
            self.layers.append(nn.Conv2d(channels, each.channels, each.size, each.stride))
            self.strides.append(each.stride)
            rows, columns = (convolved(side, each.size, each.stride) for side in (rows, columns))
            channels = each.channels
        self.width = channels if self.pooled else rows * columns * channels

    def forward(self, pixels: Tensor) -> Tensor:
        images = pixels.reshape(-1, *self.picture.seen_shape)
        images = self.embedding(images[..., 0].long()) if self.embedding else images.float()
        for layer, weight, stride in zip(self.layers, self.kernels(), self.strides, strict=True):
            images = self.activation(_convolve(images, weight, layer.get_parameter("bias"), stride))
        if self.pooled:
            images = nn.functional.max_pool2d(images.permute(0, 3, 1, 2), images.shape[1:3])
        return images.reshape(*pixels.shape[:-1], self.width)

    def kernels(self) -> list[Tensor]:
        """The first one is scaled in place of the image, which is far larger."""
        first, *rest = (layer.get_parameter("weight") for layer in self.layers)
        return [first / self.brightest, *rest]


class Recurrence(nn.Module):
    """A GRU that forgets where an episode starts. `policies.layers.Memory` is its twin."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.seen = nn.Linear(inputs, 3 * width)
        self.held = nn.Linear(width, 3 * width)
        self.recall = nn.Linear(width, outputs)

    def forward(self, features: Tensor, starts: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        gates, states = 2 * state.shape[-1], []
        for seen, going_on in zip(self.seen(features), ~starts[..., None], strict=True):
            state = state * going_on
            (seen, seen_new), (held, held_new) = (
                x.split(gates, 1) for x in (seen, self.held(state))
            )
            reset, keep = torch.sigmoid(seen + held).chunk(2, dim=1)
            state = torch.lerp(torch.tanh(torch.addcmul(seen_new, reset, held_new)), state, keep)
            states.append(state)
        return self.recall(torch.stack(states)), state


class Model(nn.Module):
    def __init__(self, view: View, choices: int, settings: Fast) -> None:
        super().__init__()
        self.rows = view.rows
        self.gain = AFTERSTATE_GAIN if view.rows > 1 else 1.0
        width = len(view.places) // view.rows
        # The floor keeps a number that is hardly ever set from becoming huge when it is.
        unit = view.full_scale**2
        self.scaler = Scaler(width, settings.least_variance * unit, first_variance=unit)
        self.value_scaler = Scaler(1, least_variance=1e-8, least_share=LEAST_SHARE)
        self.advantage_scaler = Scaler(1, least_variance=1e-12, least_share=LEAST_SHARE)
        self.eye = Eye(view, view.picture, settings) if view.picture else None
        numbers, kinds = width, len(charting().kinds) if view.has_chart else 0
        width += self.eye.width if self.eye else kinds
        critic = AFTERSTATE_CRITIC if settings.critic is None and view.rows > 1 else settings.critic
        features = [width, *settings.hidden][-1]
        self.trunk = stack(width, settings.hidden, settings)
        self.head = nn.Linear(features, choices // view.rows + (critic is None))
        self.planning = Planning(numbers, features) if view.has_chart else None
        self.critic = None if critic is None else stack(width, critic, settings)
        self.value_head = None if critic is None else nn.Linear([width, *critic][-1], 1)
        self.memory = (
            Recurrence(features, settings.memory, choices + 1) if settings.memory else None
        )

    def forward(
        self, numbers: Tensor, pixels: Tensor, starts: Tensor, masks: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The logits and then the scaled value, by step and lane; and the memory's last state.

        `numbers` are scaled already: that is done once, as they enter the rollout.
        """
        inputs = numbers.view(*starts.shape, self.rows, len(self.scaler.mean))
        if self.eye is not None:
            inputs = torch.cat([self.eye(pixels)[..., None, :], inputs], dim=-1)
        if self.planning is not None:
            survey = self.planning.survey(inputs.flatten(0, -2), pixels.flatten(0, -2))
            inputs = torch.cat([survey.nearness.view(*starts.shape, 1, -1), inputs], dim=-1)
        features = self.trunk(inputs.flatten(0, -2))
        outputs = self.head(features)
        if self.planning is not None:
            outputs = self.planning.steer(outputs, features, survey)
        outputs = outputs.view(*starts.shape, -1)
        if self.rows > 1:  # a position is worth what its best afterstate is
            outputs = outputs * self.gain
            best = torch.where(masks, outputs.detach(), -math.inf).max(dim=-1).indices
            inputs = inputs.take_along_dim(best[..., None, None], dim=-2)
        if self.critic is not None and self.value_head is not None:
            values = self.value_head(self.critic(inputs.flatten(0, -2)))
            outputs = torch.cat([outputs, values.view(*starts.shape, 1)], dim=-1)
        if self.memory is not None:
            seen = features.view(*starts.shape, self.rows, -1).mean(dim=-2)
            recalled, state = self.memory(seen, starts, state)
            outputs = outputs + recalled
        return outputs, state

    def hidden_matrices(self) -> list[Tensor]:
        return [layer.weight for layer in self._layers() if layer not in self._heads()]

    def _layers(self) -> list[nn.Linear | nn.Conv2d]:
        return [layer for layer in self.modules() if isinstance(layer, nn.Linear | nn.Conv2d)]

    def _heads(self) -> tuple[nn.Module | None, ...]:
        planning = self.planning.children() if self.planning else ()
        return self.head, self.value_head, self.memory and self.memory.recall, *planning

    def initialise(self, random: torch.Generator) -> None:
        gates = (self.memory.seen, self.memory.held) if self.memory else ()
        for layer in self._layers():
            gain = HEAD_GAIN if layer in self._heads() else 1 if layer in gates else HIDDEN_GAIN
            nn.init.orthogonal_(layer.weight, gain, random)
            nn.init.zeros_(layer.get_parameter("bias"))
        if self.eye and self.eye.embedding:
            nn.init.normal_(self.eye.embedding.weight, generator=random)

    @torch.no_grad()
    def soften(self, factor: float) -> None:
        """Scale the head's logits, so that it explores again but keeps its features and value."""
        logits = slice(-1 if self.critic is None else None)
        self.head.weight[logits] *= factor
        self.head.bias[logits] *= factor


def _convolve(images: Tensor, weight: Tensor, bias: Tensor, stride: int) -> Tensor:
    """Of images with their channels last, which is faster. So is a product, where it serves."""
    if weight.shape[2:] == images.shape[1:3]:
        flat = weight.permute(0, 2, 3, 1).flatten(1)
        return nn.functional.linear(images.flatten(1), flat, bias)[:, None, None]
    if weight.shape[-1] == stride == 1:
        return nn.functional.linear(images, weight.flatten(1), bias)
    return nn.functional.conv2d(images.permute(0, 3, 1, 2), weight, bias, stride).permute(
        0, 2, 3, 1
    )


def _activation(settings: Gradient) -> nn.Module:
    return nn.Tanh() if settings.activation == "tanh" else nn.ReLU(inplace=True)


def stack(inputs: int, widths: list[int], settings: Gradient) -> nn.Sequential:
    pairs = itertools.pairwise([inputs, *widths])
    return nn.Sequential(*(x for pair in pairs for x in (nn.Linear(*pair), _activation(settings))))


def _default_convolutions(side: int) -> list[Convolution]:
    """A large first stride keeps a frame near half a million multiplications."""
    stride = math.ceil(side / FIRST_SIDE)
    first = Convolution(channels=16, size=min(max(stride, 3), side), stride=stride)
    second = Convolution(channels=16, size=3, stride=2)
    return [first, second] if convolved(side, first.size, stride) >= second.size else [first]
