"""What a training config may say."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, NonNegativeFloat, PositiveFloat, model_validator

from igroteka.documents import D, Document, validate
from igroteka.textfiles import read_toml
from igroteka_agents.files import file_or_shipped, shipped_file
from igroteka_agents.policies.network import Activation, Architecture

Count = Annotated[int, Field(ge=1, le=2**40)]
CountOrZero = Annotated[int, Field(ge=0, le=2**40)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Lanes = Annotated[int, Field(ge=1, le=2**16)]
Threads = Annotated[int, Field(ge=1, le=1024)]
Share = Annotated[float, Field(ge=0, le=1)]


class Learner(Document):
    """What Stable-Baselines3's algorithms share. Their other keys have its defaults."""

    name: str
    network: Architecture = "mlp"
    hidden: list[Count] = Field(default=[64, 64])
    ignore: list[str] = Field(default=[])  # parts of the observation that it is not shown
    activation: Activation = "tanh"
    learning_rate: PositiveFloat = 3e-4
    final_learning_rate: NonNegativeFloat | None = None  # reached linearly at the last step
    gamma: Share = 0.99

    @model_validator(mode="after")
    def _afterstates_need_masks(self) -> Self:
        if self.network == "afterstate" and self.name != "MaskablePPO":
            raise ValueError(f"the afterstate network needs MaskablePPO, not {self.name}")
        if self.network == "afterstate" and self.ignore:
            raise ValueError("the afterstate network can ignore nothing")
        return self


class PPO(Learner):
    name: Literal["PPO", "MaskablePPO"]
    critic: list[Count] = Field(default=[64, 64])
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


class DQN(Learner):
    name: Literal["DQN"]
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


class Bend(Document):
    """How far a weighted sum of afterstate features passes a threshold."""

    of: dict[str, float] = Field(min_length=1)
    at: float


class CrossEntropy(Document):
    name: Literal["CEM"]
    population: Lanes = 64  # games a generation
    elite: Annotated[Count, Field(ge=2)] = 16
    noise: Share = 0.02  # keeps the spread up; the weights have length 1
    bends: list[Bend] = Field(default=[])

    @model_validator(mode="after")
    def _elite_is_a_part(self) -> Self:
        if self.elite >= self.population:
            raise ValueError(f"elite must be under population = {self.population}")
        return self


Algorithm = Annotated[PPO | DQN | CrossEntropy, Field(discriminator="name")]


class Evaluation(Document):
    episodes: Count = 100
    seed: Seed = 0
    options: dict[str, JsonValue] = Field(default={})  # laid over the options of training
    curve_points: CountOrZero = 10
    curve_episodes: Count = 20


class Config(Document):
    version: Literal[1] = 1
    steps: Count
    seed: Seed = 0
    num_envs: Lanes = 16
    torch_threads: Threads | None = None
    checkpoint_seconds: NonNegativeFloat = 30.0
    options: dict[str, JsonValue] = Field(default={})
    algorithm: Algorithm
    evaluation: Evaluation = Evaluation()

    @property
    def evaluation_options(self) -> dict[str, Any]:
        return self.options | self.evaluation.options

    def overridden(
        self, steps: int | None, seed: int | None, options: dict[str, Any], changes: dict[str, Any]
    ) -> "Config":
        return overridden(self, {"steps": steps, "seed": seed}, options, changes)


def overridden(
    config: D, flags: dict[str, Any], options: dict[str, Any], changes: dict[str, Any]
) -> D:
    """With what the command line gives. Flags may be `None`; `changes` are by dotted key."""
    fields = config.model_dump()
    fields["options"] |= options
    fields |= {key: value for key, value in flags.items() if value is not None}
    for key, value in changes.items():
        *path, last = key.split(".")
        table: Any = fields
        for step in path:
            if not isinstance(table := table.setdefault(step, {}), dict):
                raise ValueError(f"the command line: {key}: {step} is not a table")
        table[last] = value
    return validate(type(config), fields, "the command line")


def read_config(path: Path) -> Config:
    """The file at `path`, or else the config that ships under that name."""
    path = file_or_shipped(Path(path))
    return validate(Config, read_toml(path), path)


def shipped_config(name: str) -> Config:
    """The config that comes with the task of this short name."""
    return read_shipped(Config, name, f"no training config ships for {name}")


def read_shipped(kind: type[D], name: str, complaint: str) -> D:
    if not (path := shipped_file(name)).is_file():
        raise ValueError(f"{complaint}: name one with --config")
    return validate(kind, read_toml(path), path)
