"""What the `algorithm` table of a config may say."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, model_validator

from igroteka_agents.envs import WHOLE, BadValue, Typed, as_known, respell
from igroteka_agents.limits import MOST_CONFIG_LANES, MOST_LAYERS, check_weights, weights_of
from igroteka_agents.policies.layers import Activation, Window
from igroteka_agents.policies.network import Architecture

NAMES = ("FastPPO", "PPO", "MaskablePPO", "DQN", "CEM", "FVI")

Count = Annotated[int, Field(ge=1, le=2**40), WHOLE]
CountOrZero = Annotated[int, Field(ge=0, le=2**40), WHOLE]
Lanes = Annotated[int, Field(ge=1, le=MOST_CONFIG_LANES), WHOLE]
Widths = Annotated[list[Count], Field(max_length=MOST_LAYERS)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Share = Annotated[float, Field(ge=0, le=1)]
Device = Literal["cpu", "cuda", "mps", "auto"]


class Gradient(Typed):
    """What the learners of networks share. Names and defaults are Stable-Baselines3's."""

    name: str
    network: Architecture | None = "mlp"
    hidden: Widths = Field(default=[64, 64])
    ignore: list[str] = Field(default=[])  # parts of the observation that it is not shown
    activation: Activation = "tanh"
    learning_rate: PositiveFloat = 3e-4
    final_learning_rate: NonNegativeFloat | None = None  # reached linearly at the last step
    gamma: Share = 0.99

    @classmethod
    def prepared(cls, given: dict[str, Any]) -> dict[str, Any]:
        fields = super().prepared(given)
        for key in fields:
            if key in Fast.model_fields and key not in cls.model_fields:
                raise BadValue(f"{key} is a key of FastPPO, not of {fields.get('name')}")
        return fields

    def rate(self, remaining: float) -> float:
        """With this share of the budget left."""
        first, last = self.learning_rate, self.final_learning_rate
        return first if last is None else last + (first - last) * remaining

    def weights(self, inputs: int) -> int:
        """About how many its dense layers have."""
        stacks = self.hidden, getattr(self, "critic", None) or []
        return sum(weights_of([inputs, *widths, 1]) for widths in stacks)

    @model_validator(mode="after")
    def _network_suits(self) -> Self:
        check_weights(self.weights(inputs=1))
        if self.name == "FVI" and (self.network or self.ignore):
            raise BadValue("FVI has a network of its own, so it takes neither network nor ignore")
        if self.network == "afterstate" and self.name not in ("FastPPO", "MaskablePPO"):
            raise BadValue(f"the afterstate network needs FastPPO or MaskablePPO, not {self.name}")
        if self.network == "afterstate" and self.ignore:
            raise BadValue("the afterstate network can ignore nothing")
        if self.network in ("cnn", "set", "planner") and self.name != "FastPPO":
            raise BadValue(f"the {self.network} network needs FastPPO, not {self.name}")
        return self


class Proximal(Gradient):
    critic: Widths | None = Field(default=[64, 64])
    samples: bool = False  # whether the finished policy draws its actions, as it does in training
    n_steps: Annotated[Count, Field(ge=2)] = 2048
    batch_size: Annotated[Count, Field(ge=2)] = 64
    n_epochs: Count = 10
    gae_lambda: Share = 0.95
    clip_range: PositiveFloat = 0.2
    ent_coef: NonNegativeFloat = 0.0
    vf_coef: NonNegativeFloat = 0.5
    max_grad_norm: PositiveFloat = 0.5
    target_kl: PositiveFloat | None = None


SB3_NAMES = {  # the settings of a `Proximal` that go to Stable-Baselines3 as they are
    *("learning_rate", "gamma", "n_steps", "batch_size", "n_epochs", "gae_lambda"),
    *("clip_range", "ent_coef", "vf_coef", "max_grad_norm", "target_kl"),
}


class PPO(Proximal):
    name: Literal["PPO", "MaskablePPO"]
    network: Architecture = "mlp"
    critic: Widths = Field(default=[64, 64])


class Convolution(Typed):
    channels: Count
    size: Count
    stride: Count


Convolutions = Annotated[list[Convolution], Field(max_length=MOST_LAYERS)]


class Imitation(Typed):
    """How much copying the expert counts beside PPO's own loss, in the first `share` of a run."""

    share: Annotated[Share, Field(gt=0)] = 0.5
    first: PositiveFloat = 10.0
    last: PositiveFloat = 0.01

    def weight(self, remaining: float) -> float:
        """From 0 to 1. Its odds fall from `first` to `last` by a steady factor."""
        done = (1 - remaining) / self.share
        odds = math.pow(self.first, 1 - done) * math.pow(self.last, done) if done <= 1 else 0
        return odds / (1 + odds)


class Fast(Proximal):
    name: Literal["FastPPO"] = "FastPPO"
    network: Architecture | None = None  # by default, the one that suits the observation
    convolutions: Convolutions | None = None  # by default they suit the picture's size
    window: Window | None = None  # the part of an image that `cnn` looks at
    members: Annotated[Widths, Field(min_length=1)] | None = None  # layers of `set`, for each thing
    memory: CountOrZero = 0  # the width of a recurrent state
    least_variance: PositiveFloat = 0.01  # is added to that of each input before it is scaled
    critic: Widths | None = None  # by default the value comes from the policy's own layers
    activation: Activation = "relu"
    learning_rate: PositiveFloat = 2e-3
    final_learning_rate: NonNegativeFloat | None = 0.0
    muon_factor: NonNegativeFloat = 5.0  # the hidden matrices' rate over that; 0 gives them to Adam
    n_steps: Annotated[Count, Field(ge=2)] = 32
    batch_size: Annotated[Count, Field(ge=2)] = 1024
    n_epochs: Count = 4
    gae_lambda: Share = 0.9
    ent_coef: NonNegativeFloat = 0.01
    imitation: Imitation | None = None


class DQN(Gradient):
    name: Literal["DQN"]
    network: Architecture = "mlp"
    activation: Activation = "relu"
    learning_rate: PositiveFloat = 1e-4
    buffer_size: Count = 1_000_000
    learning_starts: CountOrZero = 100
    batch_size: Count = 32
    tau: Share = 1.0
    train_freq: Count = 4
    gradient_steps: Count = 1
    n_steps: Count = 1
    target_update_interval: Count = 10_000
    exploration_fraction: Annotated[Share, Field(gt=0)] = 0.1
    exploration_initial_eps: Share = 1.0
    exploration_final_eps: Share = 0.05
    max_grad_norm: PositiveFloat = 10.0


class ValueIteration(Gradient):
    name: Literal["FVI"]
    network: Architecture | None = None
    hidden: Widths = Field(default=[96, 48])
    activation: Activation = "relu"
    learning_rate: PositiveFloat = 2e-3
    final_learning_rate: NonNegativeFloat | None = 0.0
    muon_factor: NonNegativeFloat = 0.0
    gamma: Annotated[Share, Field(gt=0)] = 0.9
    buffer_size: Count = 65_536
    batch_size: Count = 512
    gradient_steps: Count = 3  # for each round, in which every well gives a new target
    exploration: Share = 0.06  # the share of random moves, without which danger is hardly met


class Bend(Typed):
    """How far a weighted sum of afterstate features passes a threshold."""

    of: dict[str, float] = Field(min_length=1)
    at: float


class CrossEntropy(Typed):
    name: Literal["CEM"]
    population: Lanes = 64  # games a generation
    elite: Annotated[Count, Field(ge=2)] = 16
    noise: Share = 0.02  # keeps the spread up; the weights have length 1
    bends: list[Bend] = Field(default=[])

    @model_validator(mode="after")
    def _elite_is_a_part(self) -> Self:
        if self.elite >= self.population:
            raise BadValue(f"elite must be under population = {self.population}")
        return self


def _named(table: Any) -> Any:
    """The name chooses a class before any class sees the table."""
    if not isinstance(table, dict):
        return table
    key = next((key for key in table if respell(key) == "name"), None)
    if key is None or sum(respell(each) == "name" for each in table) > 1:
        return table
    return {k: x for k, x in table.items() if k != key} | {"name": as_known(table[key], NAMES)}


_BY_NAME = Field(discriminator="name")
Algorithm = Annotated[
    Fast | PPO | DQN | CrossEntropy | ValueIteration, _BY_NAME, BeforeValidator(_named)
]
OnPolicy = Annotated[Fast | PPO, _BY_NAME, BeforeValidator(_named)]
