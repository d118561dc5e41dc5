"""Convolutions over an image or a map, with its channels last."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from torch import Tensor, nn

from igroteka.support.mistakes import BadValue
from igroteka_agents.networks.convolution import convolved
from igroteka_agents.networks.mlp import (
    HIDDEN_GAIN,
    MLP,
    Encoder,
    activation_of,
    initialized,
    side_by_side,
)
from igroteka_agents.networks.rows import linear_layers, through
from igroteka_agents.networks.spec import Block, NetworkSpec

CODE_CHANNELS = 8  # that a map's codes are embedded in
OVERVIEW_WIDTH = 32  # of the layer that reads it
FIRST_SIDE = 14  # what the first convolution leaves of an image, at most, by default

Convolutions = Sequence[Mapping[str, int]]  # each has `channels`, `size` and `stride`


class CNN(MLP):
    def __init__(
        self,
        spec: NetworkSpec,
        convolutions: Convolutions | None = None,
        hidden: Sequence[int] = (64, 64),
        critic: Sequence[int] | None = None,
        activation: str = "relu",
        layer_norm: bool = False,
        blocks: int = 0,
    ) -> None:
        if (picture := spec.picture) is None:
            raise BadValue(
                "the cnn network needs an image or a map, such as obs_type 'pixels' or 'grid', "
                f"but it is shown none, in the shape {spec.observation_shape}"
            )
        if 4 * picture.rows <= min(picture.shape[1:]) and len(spec.observation_shape) == 3:
            raise BadValue(f"the image {picture.shape} seems to have its channels first, not last")
        if convolutions is None:
            convolutions = _usual_convolutions(min(picture.rows, picture.columns))
        encoder = ConvEncoder(picture, spec.overview, convolutions, activation)
        super().__init__(spec, hidden, critic, activation, layer_norm, blocks, encoder)


class ConvEncoder(Encoder):
    def __init__(
        self, picture: Block, overview: Block | None, convolutions: Convolutions, activation: str
    ) -> None:
        super().__init__()
        self.parts, self._shape = [picture.part], picture.shape
        self.embedding = nn.Embedding(picture.codes, CODE_CHANNELS) if picture.codes else None
        self.layers: Any = nn.ModuleList()
        self._rectifies = activation == "relu"
        rows, columns, channels = picture.shape
        channels = CODE_CHANNELS if picture.codes else channels
        self._covers = []  # whether each one's kernel is as large as its image
        for each in convolutions:
            size, stride = each["size"], each["stride"]
            if min(rows, columns) < size:
                raise BadValue(
                    f"a convolution of size {size} does not fit an image of {rows}x{columns}; "
                    "an image has its channels last"
                )
            layer = nn.Conv2d(channels, channels := each["channels"], size, stride)
            self.layers.append(initialized(layer, HIDDEN_GAIN))
            self._covers.append(rows == columns == size)
            rows, columns = (rows - size) // stride + 1, (columns - size) // stride + 1
        self.width = rows * columns * channels
        if overview is not None:
            self.parts = [picture.part, overview.part]
            self.overview = linear_layers(math.prod(overview.shape), [OVERVIEW_WIDTH])
            self.activation, self.width = activation_of(activation), self.width + OVERVIEW_WIDTH

    def forward(self, inputs: Tensor, others: Tensor) -> Tensor:
        images = inputs[:, self.parts[0]].reshape(-1, *self._shape)
        if self.embedding is not None:
            images = self.embedding(images[..., 0].long())
        for layer, covers in zip(self.layers, self._covers, strict=True):
            images = convolved(images, layer, covers, self._rectifies)
            images = images if self._rectifies else images.tanh()
        wholes = (inputs[:, part] for part in self.parts[1:])
        seen = (through(whole, self.overview, self.activation, last_too=True) for whole in wholes)
        return side_by_side([images.flatten(1), *seen])


def _usual_convolutions(side: int) -> Convolutions:
    """A large first stride keeps a frame near half a million multiplications."""
    stride = math.ceil(side / FIRST_SIDE)
    first = {"channels": 16, "size": min(max(stride, 3), side), "stride": stride}
    second = {"channels": 16, "size": 3, "stride": 2}
    left = (side - first["size"]) // stride + 1
    return [first, second] if left >= second["size"] else [first]
