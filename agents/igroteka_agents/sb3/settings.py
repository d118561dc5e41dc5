"""What a config may tell Stable-Baselines3's learners. Names and defaults are the library's."""

from typing import Annotated, Literal

from pydantic import Field

from igroteka.support.documents import Typed
from igroteka_agents.values import (
    Activation,
    Count,
    CountOrZero,
    NonNegative,
    Positive,
    Share,
    Widths,
)

OURS = {"network", "hidden", "critic", "activation", "ignore", "final_learning_rate", "samples"}


class Shared(Typed):
    network: Literal["mlp", "afterstate"] = "mlp"
    hidden: Widths = Field(default=[64, 64])
    ignore: list[str] = Field(default=[])
    activation: Activation = "tanh"
    learning_rate: Positive = 3e-4
    final_learning_rate: NonNegative | None = None  # reached linearly at the last step
    gamma: Share = 0.99


class OfPPO(Shared):
    critic: Widths = Field(default=[64, 64])
    samples: bool = False
    n_steps: Annotated[Count, Field(ge=2)] = 2048
    batch_size: Annotated[Count, Field(ge=2)] = 64
    n_epochs: Count = 10
    gae_lambda: Share = 0.95
    clip_range: Positive = 0.2
    ent_coef: NonNegative = 0.0
    vf_coef: NonNegative = 0.5
    max_grad_norm: Positive = 0.5
    target_kl: Positive | None = None


class OfDQN(Shared):
    activation: Activation = "relu"
    learning_rate: Positive = 1e-4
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
    max_grad_norm: Positive = 10.0
