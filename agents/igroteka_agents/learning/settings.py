"""What every learner of a network may be told."""

import math
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, JsonValue, NonNegativeInt

from igroteka.support.documents import Typed
from igroteka.support.mistakes import BadValue
from igroteka.support.values import as_known
from igroteka_agents import names
from igroteka_agents.limits import MOST_LAYERS
from igroteka_agents.values import (
    Activation,
    Count,
    CountOrZero,
    NonNegative,
    Positive,
    Share,
    Widths,
)


class Convolution(Typed):
    channels: Count
    size: Count
    stride: Count


class Window(Typed):
    """A square of an image, around the brightest pixel of a channel, or else around its middle."""

    channel: NonNegativeInt | None = None
    side: Annotated[int, Field(ge=1, le=1024)]
    overview: Count | None = None  # also shows the whole, in squares of this side


class Imitation(Typed):
    """How much copying the expert counts beside the usual loss, in the first `share` of a run."""

    share: Annotated[Share, Field(gt=0)] = 0.5
    first: Positive = 10.0
    last: Positive = 0.01

    def weight(self, remaining: float) -> float:
        """From 0 to 1. Its odds fall from `first` to `last` by a steady factor."""
        done = (1 - remaining) / self.share
        odds = math.pow(self.first, 1 - done) * math.pow(self.last, done) if done <= 1 else 0
        return odds / (1 + odds)


def _network_name(given: Any) -> Any:
    if callable(given) and not isinstance(given, type):
        raise BadValue("give the network's class, and its arguments as network_settings")
    return as_known(names.name_of(given), (names.AUTO, *names.NETWORKS))


class Architecture(Typed):
    """All that decides which weights a model has, and what they mean."""

    network: Annotated[str | None, BeforeValidator(_network_name)] = None  # see `fitted`
    network_settings: dict[str, JsonValue] = Field(default={})
    hidden: Widths = Field(default=[64, 64])
    critic: Widths | None = None  # by default the value comes from the policy's own layers
    activation: Activation = "relu"
    layer_norm: bool = False
    blocks: Annotated[int, Field(ge=0, le=MOST_LAYERS)] = 0  # gated, after the hidden layers
    convolutions: Annotated[list[Convolution], Field(max_length=MOST_LAYERS)] | None = None
    members: Annotated[Widths, Field(min_length=1)] | None = None  # the layers that rows share
    stretch: NonNegative = 0.0  # how much `set` enlarges a member's numbers that are near 0
    nearest: Count | None = None  # how many members of a list it is shown, from the first
    memory: CountOrZero = 0  # the width of a recurrent state
    window: Window | None = None
    ignore: list[str] = Field(default=[])  # parts of the observation that it is not shown
    least_variance: Positive = 0.01  # is added to that of each input before it is normalized


class Settings(Architecture):
    samples: bool = False  # whether the finished policy draws its actions, or takes the best
    learning_rate: Positive = 2e-3
    final_learning_rate: NonNegative | None = 0.0  # reached linearly at the last step
    muon_factor: NonNegative = 5.0  # the hidden matrices' rate over that; 0 gives them to Adam
    max_grad_norm: Positive = 0.5


def scheduled(first: float, last: float | None, remaining: float) -> float:
    """A setting that goes linearly from `first` to `last`, with this share of the budget left."""
    return first if last is None else last + (first - last) * remaining
