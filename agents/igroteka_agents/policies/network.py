"""A trained network that runs on NumPy alone, and the policy file that holds it."""

import functools
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from igroteka_agents.envs import (
    RELEASE,
    BadValue,
    Document,
    Env,
    Envs,
    charting,
    game_in,
    spaces_of,
)
from igroteka_agents.games import Game
from igroteka_agents.limits import check_numbers
from igroteka_agents.policies.choosing import best, chances, in_space, masked, sample
from igroteka_agents.policies.fit import Fit, Size
from igroteka_agents.policies.interface import Policy, Thinker, Thoughts, check_lanes
from igroteka_agents.policies.layers import (
    Activation,
    Critic,
    Floats,
    Layer,
    Memory,
    Picture,
    activate,
    convolved,
)
from igroteka_agents.policies.planner import Planner
from igroteka_agents.storage.archives import Arrays, read_archive, write_archive
from igroteka_agents.storage.formats import Format

Architecture = Literal["mlp", "afterstate", "cnn", "set", "planner"]
# What the head reads, or the first layer. Of an afterstate network's rows: the best, or their mean.
CriticReads = Literal["features", "inputs", "mean"]
Noise = Callable[[int], NDArray[Any]]  # so many uniform numbers for each lane


def _without_a_picture(header: dict[str, Any]) -> dict[str, Any]:
    return header | {"picture": None, "strides": []}


POLICY_FORMAT = Format("policy", (_without_a_picture,))


class Header(Document):
    release: str = RELEASE
    fit: Fit
    architecture: Architecture
    activation: Activation
    masks: bool  # whether it keeps to the unmasked actions
    samples: bool  # whether it draws from the softmax of its scores, or takes the best
    picture: Picture | None = None  # what a `cnn` or a `set` looks at
    strides: list[Size] = Field(default=[])  # of its convolutions
    critic_reads: CriticReads | None = None  # none, if it has no critic
    game: Game | None = None  # in which its run was evaluated


@dataclass(frozen=True)
class Network:
    """An encoder, perhaps a memory, and a head, which is the last of `layers`.

    An `mlp` maps an observation to a score for every choice. A `cnn` first puts what its
    convolutions make of the picture before the observation's other numbers. A `set` takes a list
    for a picture of one column, and keeps each channel's largest value. An `afterstate` network
    cuts the observation into a row for each action, and scores every row with the same layers. A
    memory reads what the head reads, and adds to the scores. A `planner` puts the nearness of each
    kind of cell before the observation, and adds to the scores of the steps.
    """

    header: Header
    layers: tuple[Layer, ...]
    convolutions: tuple[Layer, ...] = ()
    embedding: Floats | None = None  # the channels of each code, for a picture of codes
    memory: Memory | None = None
    critic: Critic | None = None
    planner: Planner | None = None

    def __post_init__(self) -> None:
        choices = sum(self.header.fit.action_sizes)
        numbers = self._check_encoder()
        widths = [numbers / self._rows + (len(charting().kinds) if self.planner else 0)]
        for index, layer in enumerate(self.layers):
            widths.append(layer.check(f"layer {index}", widths[-1]))
        if not self.layers or widths[-1] * self._rows != choices:
            raise BadValue(f"the layers do not end in a score for each of {choices} choices")
        if self.planner is not None:
            self.planner.check(self.header.fit, widths[-2], self.memory is not None)
        if self.memory is not None:
            state = self.memory.seen.check("the memory", widths[-2]) / 3
            held, recall = (layer.check("the memory", state) for layer in self.memory[1:])
            if (held, recall) != (3 * state, choices):
                raise BadValue("the memory's layers do not fit each other")
        if (self.critic is None) != (self.header.critic_reads is None):
            raise BadValue("its critic and critic_reads do not fit each other")
        if self.critic is not None:
            read = widths[-2 if self.header.critic_reads == "features" else 0]
            self.critic.check(read, self.blank_state(1).size)

    def blank_state(self, lanes: int) -> Floats:
        """What the lanes remember at the start of an episode."""
        width = len(self.memory.held.weight) if self.memory else 0
        return np.zeros((lanes, charting().memory_size if self.planner else width), np.float32)

    def scores(
        self, observations: NDArray[Any], state: Floats | None = None, exact: bool = True
    ) -> Floats:
        """A memory or a planner moves its `state` on by one step, in place.

        Unless they must be `exact`, the last bits may depend on the rest of the batch.
        """
        return self._forward(observations, state, exact)[0]

    def _forward(
        self, observations: NDArray[Any], state: Floats | None, exact: bool
    ) -> tuple[Floats, Floats, Floats]:
        """The scores, and what the first layer and the head have read."""
        # A stack of products, one a lane, is slower than one large product. But BLAS rounds a row
        # of a large one according to its position, and a near tie would then depend on the batch.
        lanes, rows = len(observations), self._rows
        stack = (lanes, -1) if exact else (-1,)
        inputs = self._inputs(observations)
        if self.planner is not None:
            assert state is not None
            survey = self.planner.survey(inputs, state)
            inputs = np.hstack([survey.nearness, inputs])
        values = inputs = inputs.reshape(*stack, len(self.layers[0].weight))
        for layer in self.layers[:-1]:
            values = activate(layer(values), self.header.activation)
        scores = self.layers[-1](values).reshape(lanes, -1)
        if self.planner is not None:
            self.planner.steer(scores, values, survey)
        if self.memory is not None:
            assert state is not None
            features = values.reshape(lanes, rows, -1).mean(axis=1, keepdims=exact)
            held = state[:, None] if exact else state
            held[:] = self.memory.advance(features, held)
            scores += self.memory.recall(held).reshape(lanes, -1)
        return scores, inputs, values

    def _thoughts(
        self, masks: NDArray[Any], state: Floats, scores: Floats, inputs: Floats, features: Floats
    ) -> Thoughts:
        header, values = self.header, None
        if self.critic is not None:
            rows = features if header.critic_reads == "features" else inputs
            read = rows.mean(axis=1)
            if self._rows > 1 and header.critic_reads != "mean":
                own = masked(self.layers[-1](features)[..., 0], masks)  # without the memory's part
                read = rows[np.arange(len(rows)), own.argmax(axis=1)]
            values = self.critic.value(read, state, header.activation)
        scores = masked(scores, masks) if header.masks else scores
        return Thoughts(chances(scores, header.fit.action_sizes), values)

    def choose(self, scores: NDArray[Any], masks: NDArray[Any], noise: Noise) -> NDArray[np.int64]:
        sizes = self.header.fit.action_sizes
        if self.header.masks:
            scores = masked(scores, masks)
        if self.header.samples:
            return sample(scores, sizes, noise(len(sizes)))
        return best(scores, sizes)

    def act(
        self, observations: NDArray[Any], masks: NDArray[Any], state: Floats, noise: Noise
    ) -> tuple[NDArray[np.int64], Callable[[], Thoughts]]:
        """The choices, and the way to what it thought of them."""
        with np.errstate(over="ignore", invalid="ignore"):
            scores, *read = self._forward(observations, state, exact=True)
            scores = np.nan_to_num(scores)
            thoughts = functools.partial(self._thoughts, masks, state, scores, *read)
            return self.choose(scores, masks, noise), thoughts

    def __call__(self, envs: Env | Envs, source: object = "the network") -> Policy:
        """A network is a factory of policies."""
        self.header.fit.check(envs, source)
        state, noise = self.blank_state(getattr(envs, "num_envs", 1)), noise_of(envs)
        space = spaces_of(envs)[1]
        last: list[Callable[[], Thoughts]] = []

        def policy(observations: NDArray[Any], masks: NDArray[Any], starts: Any) -> NDArray[Any]:
            if state.size:
                check_lanes(observations, len(state))
                state[starts] = 0
            choices, *last[:] = self.act(observations, masks, state, noise)
            return in_space(choices, space)

        return Thinker(policy, lambda: last[0](), self)

    def playing(self, game: Game) -> "Network":
        return replace(self, header=self.header.model_copy(update={"game": game}))

    def arrays(self) -> Arrays:
        arrays: Arrays = {} if self.embedding is None else {"embedding": self.embedding}
        valuing, recall = self.critic or Critic(())
        groups = self.layers, self.convolutions, self.memory or (), valuing, filter(None, [recall])
        for prefix, layers in zip(_PREFIXES, (*groups, self.planner or ()), strict=True):
            for index, layer in enumerate(layers):
                arrays[f"{prefix}weight_{index}"], arrays[f"{prefix}bias_{index}"] = layer
        return arrays

    def save(self, path: str | PathLike[str]) -> None:
        write_archive(Path(path), POLICY_FORMAT, self.header, self.arrays())

    @classmethod
    def load(cls, path: Path) -> "Network":
        return cls.of(*read_archive(path, POLICY_FORMAT, Header), path)

    @classmethod
    def of(cls, header: Header, arrays: Arrays, source: object) -> "Network":
        """It uses up the arrays."""
        try:
            for name, array in arrays.items():
                if array.dtype != np.float32:
                    raise BadValue(f"{name} must be float32, not {array.dtype}")
            embedding = arrays.pop("embedding", None)
            layers, convolutions, memory, valuing, recall, planning = (
                _take_layers(arrays, prefix) for prefix in _PREFIXES
            )
            if arrays or len(memory) not in (0, len(Memory._fields)) or len(recall) > bool(valuing):
                names = ", ".join(map(repr, arrays)) or "a part of a memory"
                raise BadValue(f"expected weight_N and bias_N for each layer, not {names}")
            if len(planning) != len(Planner._fields) * (header.architecture == "planner"):
                raise BadValue("its architecture and its planner's layers do not fit each other")
            gru = Memory(*memory) if memory else None
            critic = Critic(valuing, *recall) if valuing else None
            planner = Planner(*planning) if planning else None
            return cls(header, layers, convolutions, embedding, gru, critic, planner)
        except BadValue as error:
            raise BadValue(f"{source}: {error}") from None

    @property
    def _rows(self) -> int:
        return sum(self.header.fit.action_sizes) if self.header.architecture == "afterstate" else 1

    def _inputs(self, observations: NDArray[Any]) -> Floats:
        """What the first of `layers` reads."""
        numbers = observations.reshape(len(observations), -1)
        if (picture := self.header.picture) is None:
            return np.ascontiguousarray(numbers, np.float32)
        images = picture.seen(numbers).astype(np.float32)
        if self.embedding is not None:
            images = self.embedding.take(images[..., 0].astype(np.intp), axis=0, mode="clip")
        for layer, stride in zip(self.convolutions, self.header.strides, strict=True):
            images = activate(layer.convolve(images, stride), self.header.activation)
        if self.header.architecture == "set":
            images = images.max(axis=(1, 2))
        before, after = numbers[:, : picture.start], numbers[:, picture.part.stop :]
        return np.hstack([images.reshape(len(numbers), -1), before, after], dtype=np.float32)

    def _check_encoder(self) -> int:
        """Return how many numbers `_inputs` gives."""
        header, picture = self.header, self.header.picture
        numbers, coded = math.prod(header.fit.observation_shape), bool(picture and picture.codes)
        if (
            (header.architecture in ("cnn", "set")) != (picture is not None)
            or len(self.convolutions) != (len(header.strides) if picture else 0)
            or coded != (self.embedding is not None)
            or (picture and (picture.part.stop > numbers or (coded and picture.channels > 1)))
        ):
            raise BadValue("its picture, strides and convolutions do not fit each other")
        if picture is None:
            return numbers
        rows, columns, channels = picture.seen_shape
        if self.embedding is not None:
            table = Layer(self.embedding, np.zeros(self.embedding.shape[1:], np.float32))
            channels = table.check("the embedding", picture.codes)
        check_numbers("the picture", rows * columns * channels)
        for index, layer in enumerate(self.convolutions):
            size, stride = len(np.atleast_1d(layer.weight)), header.strides[index]
            patch = size * size * channels
            channels = layer.check(f"convolution {index}", size, size, channels)
            rows, columns = convolved(rows, size, stride), convolved(columns, size, stride)
            if min(rows, columns, size, channels) < 1:
                raise BadValue(f"convolution {index} does not fit its image")
            check_numbers(f"convolution {index}", rows * columns * max(patch, channels))
        cells = 1 if header.architecture == "set" else rows * columns
        return cells * channels + numbers - picture.size


def noise_of(envs: Env | Envs) -> Noise:
    game, lanes, random = game_in(envs), getattr(envs, "num_envs", 1), np.random.default_rng(0)
    return game.policy_noise if game else lambda count: random.random((lanes, count))


_PREFIXES = "", "convolution_", "memory_", "critic_", "critic_memory_", "planner_"


def _take_layers(arrays: Arrays, prefix: str) -> tuple[Layer, ...]:
    names = ((f"{prefix}weight_{index}", f"{prefix}bias_{index}") for index in itertools.count())
    whole = itertools.takewhile(lambda pair: arrays.keys() >= set(pair), names)
    return tuple(Layer(*map(arrays.pop, pair)) for pair in whole)
