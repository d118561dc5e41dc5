"""The parts of a policy file of version 1 or 2, on NumPy. Values have a lane first."""

from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, model_validator

from igroteka.support.documents import Document, Typed
from igroteka.support.mistakes import BadValue
from igroteka_agents.policies.fit import Size
from igroteka_agents.values import Activation

Floats = NDArray[np.float32]

OUTSIDE = 64  # the shade of what a window shows beyond its image, so that edges are seen


def activate(values: Floats, activation: Activation) -> Floats:
    return np.tanh(values) if activation == "tanh" else np.maximum(values, 0)


class Layer(NamedTuple):
    weight: Floats  # (inputs, outputs); in a convolution (rows, columns, inputs, outputs)
    bias: Floats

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


class Critic(NamedTuple):
    """What training expected the return to be. It is only ever shown, and decides nothing."""

    layers: tuple[Layer, ...]
    recall: Layer | None = None  # from a memory's state to what it adds to the value

    def value(self, read: Floats, state: Floats, activation: Activation) -> Floats:
        for layer in self.layers[:-1]:
            read = activate(layer(read), activation)
        return (self.layers[-1](read) + (self.recall(state) if self.recall else 0))[:, 0]

    def check(self, inputs: float, state: int) -> None:
        for index, layer in enumerate(self.layers):
            inputs = layer.check(f"the critic's layer {index}", inputs)
        if inputs != 1 or (self.recall and self.recall.check("the critic's memory", state) != 1):
            raise BadValue("the critic does not end in one value")


class Window(Typed):
    """A square of an image, around the brightest pixel of a channel: the leftmost of equals.

    With no channel, it is around the image's middle.
    """

    channel: NonNegativeInt | None = None
    side: Annotated[int, Field(ge=1, le=1024)]

    def cut(self, images: NDArray[Any]) -> NDArray[Any]:
        count, rows, columns, _ = images.shape
        if self.channel is None:
            top, left = (side // 2 - self.side // 2 for side in (rows, columns))
            return images[:, top : top + self.side, left : left + self.side]
        marks = images[..., self.channel].transpose(0, 2, 1).reshape(count, -1)
        offsets = np.arange(self.side) - self.side // 2
        across, down = (x[:, None] + offsets for x in np.divmod(marks.argmax(axis=1), rows))
        ys, xs = down.clip(0, rows - 1), across.clip(0, columns - 1)
        cut: NDArray[Any] = images[np.arange(count)[:, None, None], ys[:, :, None], xs[:, None]]
        cut[(ys != down)[:, :, None] | (xs != across)[:, None]] = OUTSIDE
        return cut


class Picture(Document):
    """Where a flattened observation has an image, with its channels last."""

    start: NonNegativeInt
    rows: Size
    columns: Size
    channels: Size
    codes: NonNegativeInt = 0  # if any, each number is one of so many codes for what a cell holds
    window: Window | None = None  # if any, all that is looked at

    @model_validator(mode="after")
    def _window_suits(self) -> Self:
        if self.window is None:
            return self
        side, channel = self.window.side, self.window.channel
        if channel is None and side > min(self.rows, self.columns):
            raise BadValue(
                f"a window of {side} does not fit an image of {self.rows}x{self.columns}"
            )
        if channel is not None and (self.codes or channel >= self.channels):
            raise BadValue(f"a window needs an image with a channel {channel}")
        return self

    @property
    def seen_shape(self) -> tuple[int, int, int]:
        rows, columns = (self.window.side,) * 2 if self.window else (self.rows, self.columns)
        return rows, columns, self.channels

    @property
    def size(self) -> int:
        return self.rows * self.columns * self.channels

    @property
    def part(self) -> slice:
        return slice(self.start, self.start + self.size)

    def seen(self, flat: NDArray[Any]) -> NDArray[Any]:
        """The images that are looked at, from a batch of flattened observations."""
        images = flat[:, self.part].reshape(-1, self.rows, self.columns, self.channels)
        return self.window.cut(images) if self.window else images


def convolved(side: int, size: int, stride: int) -> int:
    """What a convolution leaves of an image's side. Under 1, it does not fit."""
    return (side - size) // stride + 1


def _sigmoid(values: Floats) -> Floats:
    bent: Floats = np.tanh(0.5 * values)  # unlike exp, it cannot overflow
    return (bent + np.float32(1)) / np.float32(2)
