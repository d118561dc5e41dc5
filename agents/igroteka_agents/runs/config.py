"""What a training config may say."""

import functools
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, NonNegativeFloat, model_validator

from igroteka_agents.envs import BadValue, Document, core_count, read_toml, validate
from igroteka_agents.learners.settings import (
    Algorithm,
    Count,
    CountOrZero,
    CrossEntropy,
    Device,
    Lanes,
    Seed,
)

MOST_SEARCH_THREADS = 8  # by default


class RunConfig(Document):
    """What every kind of run is told."""

    version: Literal[1] = 1
    steps: Count
    seed: Seed = 0
    torch_threads: Annotated[int, Field(ge=1, le=1024)] | None = None
    device: Device = "cpu"
    options: dict[str, JsonValue] = Field(default={})
    algorithm: Algorithm

    @model_validator(mode="before")
    @classmethod
    def _device_may_stand_in_the_algorithm(cls, fields: Any) -> Any:
        """Stable-Baselines3's users look for it there."""
        algorithm = fields.get("algorithm") if isinstance(fields, dict) else None
        if not isinstance(algorithm, dict) or "device" not in algorithm:
            return fields
        rest = {key: value for key, value in algorithm.items() if key != "device"}
        return fields | {"device": algorithm["device"], "algorithm": rest}

    @property
    def threads(self) -> int:
        """A network's threads wait for each other at every product, so one busy core stalls all."""
        searches = isinstance(self.algorithm, CrossEntropy)
        return self.torch_threads or (min(core_count(), MOST_SEARCH_THREADS) if searches else 1)

    @property
    def env_options(self) -> dict[str, Any]:
        """Those of the envs that are learned on. A learner copies what it keeps."""
        return {"num_threads": self.threads, "copy": False, **self.options}

    @classmethod
    def read(cls, path: Path) -> Self:
        return validate(cls, read_toml(path), path)

    def overridden(self, options: dict[str, Any], changes: dict[str, Any]) -> Self:
        """With what the command line gives. `changes` are by dotted key."""
        fields = self.model_dump()
        fields["options"] |= options
        for key, value in changes.items():
            *path, last = key.split(".")
            functools.reduce(functools.partial(_table, key), path, fields)[last] = value
        return validate(type(self), fields, "the command line")


def _table(key: str, outer: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(table := outer.setdefault(name, {}), dict):
        raise BadValue(f"the command line: {key}: {name} is not a table")
    return table


class Evaluation(Document):
    episodes: Count = 100
    seed: Seed = 0
    options: dict[str, JsonValue] = Field(default={})  # laid over the options of training
    curve_points: CountOrZero = 10
    curve_episodes: Count = 20


class Config(RunConfig):
    num_envs: Lanes = 16
    checkpoint_seconds: NonNegativeFloat = 30.0
    practice: dict[str, JsonValue] = Field(default={})  # options for training alone
    evaluation: Evaluation = Evaluation()

    @property
    def env_options(self) -> dict[str, Any]:
        return self.practice | super().env_options

    @property
    def evaluation_options(self) -> dict[str, Any]:
        return self.options | self.evaluation.options
