"""The reader of policy files of versions 1 and 2, which hold layers. It is frozen.

An `mlp` maps an observation to a score for every choice. A `cnn` first puts what its convolutions
make of the picture before the observation's other numbers. A `set` takes a list for a picture of
one column, and keeps each channel's largest value. An `afterstate` network cuts the observation
into a row for each action, and scores every row with the same layers. A memory reads what the last
layer reads, and adds to the scores.

The arrays are float32. Each kind of layer has a `weight_N` of inputs x outputs and a `bias_N`:

    (no prefix)       the layers that end in the scores
    convolution_      its weight is size x size x inputs x outputs
    memory_           the GRU's input, state and output
    critic_           with critic_memory_, the critic
    planner_          the planner's tolls, and its wishes

`embedding` has the channels of each code of a map. `Layout` has the keys of the header.
"""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from igroteka.support.documents import Document, validate
from igroteka.support.mistakes import BadValue
from igroteka_agents import names
from igroteka_agents.limits import check_numbers
from igroteka_agents.policies.choosing import masked
from igroteka_agents.policies.fit import Size
from igroteka_agents.policies.layers import Critic, Layer, Memory, Picture, activate, convolved
from igroteka_agents.policies.network import Floats, Header, Network, Weights
from igroteka_agents.storage.archives import Arrays
from igroteka_agents.values import Activation


class Layout(Document):
    architecture: str
    activation: Activation
    picture: Picture | None = None  # what a `cnn` or a `set` looks at
    strides: list[Size] = Field(default=[])  # of its convolutions
    # What the last layer reads, or the first. Of an afterstate's rows: the best, or their mean.
    critic_reads: Literal["features", "inputs", "mean"] | None = None


class Layered(Network):
    further_inputs = 0  # that a subclass puts before the observation

    def __init__(self, header: Header, arrays: Arrays) -> None:
        self.header, self.arrays, left = header, arrays, dict(arrays)
        self.layout = layout = validate(Layout, header.layers, "its header")
        if layout.architecture not in names.NETWORKS:
            raise BadValue(f"there is no architecture {layout.architecture!r}")
        for name, array in arrays.items():
            if array.dtype != np.float32:
                raise BadValue(f"{name!r} must be float32, not {array.dtype}")
        self._embedding = left.pop("embedding", None)
        prefixes = (
            "",
            "convolution_",
            "memory_",
            "critic_",
            "critic_memory_",
            f"{layout.architecture}_",
        )
        found = (_take_layers(left, prefix) for prefix in prefixes)
        self.layers, self._convolutions, memory, valuing, recall, self.own_layers = found
        if left or len(memory) not in (0, len(Memory._fields)) or len(recall) > bool(valuing):
            extra = ", ".join(map(repr, left)) or "a part of a memory"
            raise BadValue(f"expected weight_N and bias_N for each layer, not {extra}")
        self._memory = Memory(*memory) if memory else None
        self._critic = Critic(valuing, *recall) if valuing else None
        self._rows = sum(header.fit.action_sizes) if layout.architecture == "afterstate" else 1
        self.state_size = self._check()

    def forward(
        self, observations: NDArray[Any], masks: NDArray[Any], state: Floats
    ) -> tuple[Floats, Callable[[], Floats | None]]:
        scores, _, values = self.through_layers(self._inputs(observations), masks, state)
        return scores, values

    def through_layers(
        self, numbers: Floats, masks: NDArray[Any], state: Floats
    ) -> tuple[Floats, Floats, Callable[[], Floats | None]]:
        """The scores, what the last layer has read, and the way to the values."""
        # A stack of products, one a lane, is slower than one large product. But BLAS rounds a row
        # of a large one according to its position, and a near tie would then depend on the batch.
        lanes = len(numbers)
        features = inputs = numbers.reshape(lanes, -1, len(self.layers[0].weight))
        for layer in self.layers[:-1]:
            features = activate(layer(features), self.layout.activation)
        scores = self.layers[-1](features).reshape(lanes, -1)
        if self._memory is not None:
            held = state[:, None]
            held[:] = self._memory.advance(features.mean(axis=1, keepdims=True), held)
            scores += self._memory.recall(held).reshape(lanes, -1)
        return scores, features, functools.partial(self._values, masks, state, inputs, features)

    def weights(self) -> Weights:
        """Under the names that today's networks have for them."""
        layout, critic, actor = self.layout, self._critic, list(self.layers)
        architecture: dict[str, Any] = {
            "network": layout.architecture,
            "activation": layout.activation,
            "hidden": [len(layer.bias) for layer in actor[:-1]],
        }
        layers: dict[str, Layer] = {}
        if critic and layout.critic_reads == "features":
            actor[-1] = _side_by_side(actor[-1], critic.layers[0])
        elif critic:
            architecture["critic"] = [len(layer.bias) for layer in critic.layers[:-1]]
            layers |= _as_stack("network.critic", list(critic.layers))
        if self._rows > 1:
            architecture["network_settings"] = {"critic_reads_mean": layout.critic_reads == "mean"}
        layers |= _as_stack("network.actor", actor)
        if memory := self._memory:
            architecture["memory"] = self.state_size
            head = (
                _side_by_side(memory.recall, critic.recall)
                if critic and critic.recall
                else memory.recall
            )
            layers |= {
                "memory.from_inputs": memory.seen,
                "memory.from_state": memory.held,
                "memory.head": head,
            }
        arrays = {f"{name}.weight": layer.weight.T for name, layer in layers.items()}
        arrays |= {f"{name}.bias": layer.bias for name, layer in layers.items()}
        self._add_encoder(architecture, arrays)
        return Weights(architecture, "critic" if critic else "none", arrays, read_raw_numbers=True)

    def _add_encoder(self, architecture: dict[str, Any], arrays: Arrays) -> None:
        if (picture := self.layout.picture) is None:
            return
        is_set, pairs = (
            self.layout.architecture == "set",
            zip(self._convolutions, self.layout.strides, strict=True),
        )
        sizes = [{"channels": len(x.bias), "size": len(x.weight), "stride": n} for x, n in pairs]
        architecture |= (
            {"members": [x["channels"] for x in sizes]} if is_set else {"convolutions": sizes}
        )
        architecture["window"] = picture.window and picture.window.model_dump()
        for place, (weight, bias) in enumerate(self._convolutions):
            kernel = weight[0, 0].T if is_set else weight.transpose(3, 2, 0, 1)
            arrays[f"network.encoder.layers.{place}.weight"] = kernel
            arrays[f"network.encoder.layers.{place}.bias"] = bias
        if self._embedding is not None:
            arrays["network.encoder.embedding.weight"] = self._embedding

    def _values(self, masks: Any, state: Floats, inputs: Floats, features: Floats) -> Floats | None:
        if self._critic is None:
            return None
        rows = features if self.layout.critic_reads == "features" else inputs
        read = rows.mean(axis=1)
        if self._rows > 1 and self.layout.critic_reads != "mean":
            own = masked(self.layers[-1](features)[..., 0], masks)  # without the memory's part
            read = rows[np.arange(len(rows)), own.argmax(axis=1)]
        return self._critic.value(read, state, self.layout.activation)

    def _inputs(self, observations: NDArray[Any]) -> Floats:
        """What the first of `layers` reads."""
        numbers = observations.reshape(len(observations), -1)
        if (picture := self.layout.picture) is None:
            return np.ascontiguousarray(numbers, np.float32)
        images = picture.seen(numbers).astype(np.float32)
        if self._embedding is not None:
            images = self._embedding.take(images[..., 0].astype(np.intp), axis=0, mode="clip")
        for layer, stride in zip(self._convolutions, self.layout.strides, strict=True):
            images = activate(layer.convolve(images, stride), self.layout.activation)
        if self.layout.architecture == "set":
            images = images.max(axis=(1, 2))
        before, after = numbers[:, : picture.start], numbers[:, picture.part.stop :]
        return np.hstack([images.reshape(len(numbers), -1), before, after], dtype=np.float32)

    def _check(self) -> int:
        """Return the width of its state."""
        choices, state = sum(self.header.fit.action_sizes), 0.0
        widths = [self._check_encoder() / self._rows + self.further_inputs]
        for index, layer in enumerate(self.layers):
            widths.append(layer.check(f"layer {index}", widths[-1]))
        if not self.layers or widths[-1] * self._rows != choices:
            raise BadValue(f"the layers do not end in a score for each of {choices} choices")
        if self.own_layers and not self.further_inputs:
            raise BadValue("its architecture and its layers do not fit each other")
        if self._memory is not None:
            state = self._memory.seen.check("the memory", widths[-2]) / 3
            held, recall = (layer.check("the memory", state) for layer in self._memory[1:])
            if (held, recall) != (3 * state, choices):
                raise BadValue("the memory's layers do not fit each other")
        if (self._critic is None) != (self.layout.critic_reads is None):
            raise BadValue("its critic and critic_reads do not fit each other")
        if self._critic is not None:
            self._critic.check(
                widths[-2 if self.layout.critic_reads == "features" else 0], int(state)
            )
        return int(state)

    def _check_encoder(self) -> int:
        """Return how many numbers `_inputs` gives."""
        layout, picture = self.layout, self.layout.picture
        numbers, coded = (
            math.prod(self.header.fit.observation_shape),
            bool(picture and picture.codes),
        )
        if (
            (layout.architecture in ("cnn", "set")) != (picture is not None)
            or len(self._convolutions) != (len(layout.strides) if picture else 0)
            or coded != (self._embedding is not None)
            or (picture and (picture.part.stop > numbers or (coded and picture.channels > 1)))
        ):
            raise BadValue("its picture, strides and convolutions do not fit each other")
        if picture is None:
            return numbers
        rows, columns, channels = picture.seen_shape
        if self._embedding is not None:
            table = Layer(self._embedding, np.zeros(self._embedding.shape[1:], np.float32))
            channels = table.check("the embedding", picture.codes)
        check_numbers("the picture", rows * columns * channels)
        for index, layer in enumerate(self._convolutions):
            size, stride = len(np.atleast_1d(layer.weight)), layout.strides[index]
            patch = size * size * channels
            channels = layer.check(f"convolution {index}", size, size, channels)
            rows, columns = convolved(rows, size, stride), convolved(columns, size, stride)
            if min(rows, columns, size, channels) < 1:
                raise BadValue(f"convolution {index} does not fit its image")
            check_numbers(f"convolution {index}", rows * columns * max(patch, channels))
        cells = 1 if layout.architecture == "set" else rows * columns
        return cells * channels + numbers - picture.size


def _take_layers(arrays: Arrays, prefix: str) -> tuple[Layer, ...]:
    pairs = ((f"{prefix}weight_{index}", f"{prefix}bias_{index}") for index in itertools.count())
    whole = itertools.takewhile(lambda pair: arrays.keys() >= set(pair), pairs)
    return tuple(Layer(*map(arrays.pop, pair)) for pair in whole)


def _side_by_side(first: Layer, second: Layer) -> Layer:
    return Layer(*map(np.hstack, zip(first, second, strict=True)))


def _as_stack(name: str, layers: list[Layer]) -> dict[str, Layer]:
    trunk = {f"{name}.trunk.{2 * place}": layer for place, layer in enumerate(layers[:-1])}
    return trunk | {f"{name}.head": layers[-1]}
