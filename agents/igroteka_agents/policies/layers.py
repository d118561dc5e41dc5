"""The parts of a network, on NumPy. Values have a lane on their first axis."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pydantic import NonNegativeInt, PositiveInt

from igroteka_agents.envs import BadValue, Document

Floats = NDArray[np.float32]
Activation = Literal["tanh", "relu"]


def activate(values: Floats, activation: Activation) -> Floats:
    return np.tanh(values) if activation == "tanh" else np.maximum(values, 0)


def floats_of(tensor: Any) -> Floats:
    """A copy of a torch tensor."""
    return np.array(tensor.detach().cpu().numpy(), order="C")


class Layer(NamedTuple):
    weight: Floats  # (inputs, outputs); in a convolution (rows, columns, inputs, outputs)
    bias: Floats

    @classmethod
    def of(cls, linear: Any) -> "Layer":
        """A copy of a torch `Linear`."""
        bias = linear.weight.new_zeros(linear.out_features) if linear.bias is None else linear.bias
        return cls(floats_of(linear.weight.T), floats_of(bias))

    def __call__(self, values: Floats) -> Floats:
        return values @ self.weight + self.bias

    def convolve(self, images: Floats, stride: int) -> Floats:
        """Of images with their channels last, and with no padding."""
        windows = sliding_window_view(images, self.weight.shape[:2], axis=(1, 2))
        patches = windows[:, ::stride, ::stride].transpose(0, 1, 2, 4, 5, 3)
        lanes, rows, columns = patches.shape[:3]
        flat = Layer(self.weight.reshape(-1, len(self.bias)), self.bias)
        return flat(patches.reshape(lanes, rows * columns, -1)).reshape(lanes, rows, columns, -1)

    def check(self, name: str, *inputs: float) -> int:
        """Refuse weights that do not take inputs of this shape; return the number of outputs."""
        if self.bias.ndim != 1 or self.weight.shape != (*inputs, len(self.bias)):
            raise BadValue(
                f"{name} gets {inputs[-1]:g} inputs, but has weights of shape "
                f"{self.weight.shape} and biases of shape {self.bias.shape}"
            )
        if not (np.isfinite(self.weight).all() and np.isfinite(self.bias).all()):
            raise BadValue(f"{name} has weights that are not finite")
        return len(self.bias)


class Memory(NamedTuple):
    """A GRU. Its two layers give the reset gate, the update gate and the candidate, in a row."""

    seen: Layer
    held: Layer
    recall: Layer  # from the state to what it adds to the scores

    def advance(self, features: Floats, state: Floats) -> Floats:
        seen, held = np.split(self.seen(features), 3, -1), np.split(self.held(state), 3, -1)
        reset, keep = _sigmoid(seen[0] + held[0]), _sigmoid(seen[1] + held[1])
        candidate = np.tanh(seen[2] + reset * held[2])
        advanced: Floats = candidate + keep * (state - candidate)
        return advanced


class Picture(Document):
    """Where a flattened observation has an image, with its channels last."""

    start: NonNegativeInt
    rows: PositiveInt
    columns: PositiveInt
    channels: PositiveInt
    codes: NonNegativeInt = 0  # if any, each number is one of so many codes for what a cell holds

    @property
    def size(self) -> int:
        return self.rows * self.columns * self.channels

    @property
    def part(self) -> slice:
        return slice(self.start, self.start + self.size)

    def images(self, numbers: Any) -> Any:
        """From an array or a tensor that has the numbers of `part` on its last axis."""
        return numbers.reshape(-1, self.rows, self.columns, self.channels)


def convolved(side: int, size: int, stride: int) -> int:
    """What a convolution leaves of an image's side. Under 1, it does not fit."""
    return (side - size) // stride + 1


def _sigmoid(values: Floats) -> Floats:
    bent: Floats = np.tanh(0.5 * values)  # unlike exp, it cannot overflow
    return (bent + np.float32(1)) / np.float32(2)
