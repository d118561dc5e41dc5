"""A trained network that runs on NumPy alone, and the policy file that holds it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt

import igroteka
from igroteka.documents import Document, Format
from igroteka_agents.archives import Arrays, read_archive, write_archive
from igroteka_agents.environments import Env, Envs, action_sizes, native, spaces_of
from igroteka_agents.policies.choosing import best, masked, sample
from igroteka_agents.policies.interface import Policy

POLICY_FORMAT = Format("policy", 1)

Architecture = Literal["mlp", "afterstate"]
Activation = Literal["tanh", "relu"]


class Fit(Document):
    """The environments that a policy can play."""

    task: str
    observation_options: dict[str, Any]
    observation_shape: list[PositiveInt]
    action_sizes: list[PositiveInt] = Field(min_length=1)

    @classmethod
    def of(cls, envs: Env | Envs) -> "Fit":
        observations, actions = spaces_of(envs)
        return cls(
            task=native(envs).task.id,
            observation_options=native(envs).observation_options,
            observation_shape=list(observations.shape or ()),
            action_sizes=action_sizes(actions),
        )

    def check(self, envs: Env | Envs, source: object) -> None:
        here = Fit.of(envs)
        if self.task != here.task:
            raise ValueError(f"{source}: is a policy for {self.task}, not for {here.task}")
        # An option that a later release adds is absent from older files, which used its default.
        declared = native(envs).task.options
        trained = {name: declared[name].default for name in here.observation_options}
        for name, value in (trained | self.observation_options).items():
            if (given := here.observation_options.get(name)) != value:
                raise ValueError(
                    f"{source}: was trained with the option {name}={value!r}, "
                    f"but this environment has {name}={given!r}"
                )
        if (self.observation_shape, self.action_sizes) != (
            here.observation_shape,
            here.action_sizes,
        ):
            raise ValueError(f"{source}: is for {self._shapes}, but this task has {here._shapes}")

    @property
    def _shapes(self) -> str:
        return f"observations of shape {self.observation_shape} and {self.action_sizes} actions"


class Header(Document):
    release: str = igroteka.__version__
    fit: Fit
    architecture: Architecture
    activation: Activation
    masks: bool  # whether it keeps to the unmasked actions
    samples: bool  # whether it draws from the softmax of its scores, or takes the best


class Layer(NamedTuple):
    weight: NDArray[np.float32]  # (inputs, outputs)
    bias: NDArray[np.float32]


@dataclass(frozen=True)
class Network:
    """An `mlp` maps an observation to a score for every choice.

    An `afterstate` network cuts the observation into a row for each action, and scores every row
    with the same layers.
    """

    header: Header
    layers: tuple[Layer, ...]

    def __post_init__(self) -> None:
        choices = sum(self.header.fit.action_sizes)
        width: float = math.prod(self.header.fit.observation_shape) / self._rows
        for index, (weight, bias) in enumerate(self.layers):
            if bias.ndim != 1 or weight.shape != (width, len(bias)):
                raise ValueError(
                    f"layer {index} gets {width:g} inputs, but has weights of shape "
                    f"{weight.shape} and biases of shape {bias.shape}"
                )
            if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
                raise ValueError(f"layer {index} has weights that are not finite")
            width = len(bias)
        if not self.layers or width * self._rows != choices:
            raise ValueError(f"the layers do not end in a score for each of {choices} choices")

    def scores(self, observations: NDArray[Any], exact: bool = True) -> NDArray[np.float32]:
        """Unless they must be `exact`, the last bits may depend on the rest of the batch."""
        # A stack of products, one a lane, is slower than one large product. But BLAS rounds a row
        # of a large one according to its position, and a near tie would then depend on the batch.
        lanes = len(observations)
        shape = (lanes, self._rows, -1) if exact else (lanes * self._rows, -1)
        values = np.ascontiguousarray(observations, np.float32).reshape(shape)
        for weight, bias in self.layers[:-1]:
            values = values @ weight + bias
            values = np.tanh(values) if self.header.activation == "tanh" else np.maximum(values, 0)
        weight, bias = self.layers[-1]
        return (values @ weight + bias).reshape(lanes, -1)

    def choose(
        self, scores: NDArray[Any], masks: NDArray[Any], noise: Callable[[int], NDArray[Any]]
    ) -> NDArray[np.int64]:
        """`noise(count)` gives so many uniform numbers for each row of `scores`."""
        sizes = self.header.fit.action_sizes
        if self.header.masks:
            scores = masked(scores, masks)
        if self.header.samples:
            return sample(scores, sizes, noise(len(sizes)))
        return best(scores, sizes)

    def policy(self, envs: Env | Envs, source: object = "the network") -> Policy:
        self.header.fit.check(envs, source)
        noise = native(envs).policy_noise
        return lambda observations, masks, _: self.choose(self.scores(observations), masks, noise)

    def save(self, path: Path) -> None:
        arrays: Arrays = {}
        for index, layer in enumerate(self.layers):
            arrays[f"weight_{index}"], arrays[f"bias_{index}"] = layer
        write_archive(path, POLICY_FORMAT, self.header, arrays)

    @classmethod
    def load(cls, path: Path) -> "Network":
        header, arrays = read_archive(path, POLICY_FORMAT, Header)
        try:
            return cls(header, _layers_in(arrays))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    @property
    def _rows(self) -> int:
        return sum(self.header.fit.action_sizes) if self.header.architecture == "afterstate" else 1


def _layers_in(arrays: Arrays) -> tuple[Layer, ...]:
    pairs = [(f"weight_{index}", f"bias_{index}") for index in range(len(arrays) // 2)]
    if set(arrays) != {name for pair in pairs for name in pair}:
        raise ValueError(f"expected weight_N and bias_N for each layer, not {', '.join(arrays)}")
    for name, array in arrays.items():
        if array.dtype != np.float32:
            raise ValueError(f"{name} must be float32, not {array.dtype}")
    return tuple(Layer(arrays[weight], arrays[bias]) for weight, bias in pairs)
