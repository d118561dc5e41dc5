"""What a training config may say."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from igroteka_agents.envs import (
    MOST_THREADS,
    BadValue,
    OptionValue,
    Typed,
    as_known,
    core_count,
    read_toml,
    validate,
    with_known_keys,
)
from igroteka_agents.evaluation.seeds import EVALUATION_SEED
from igroteka_agents.games import OF_LEARNING
from igroteka_agents.learners.settings import (
    Algorithm,
    Count,
    CountOrZero,
    CrossEntropy,
    Device,
    Lanes,
    Seed,
    ValueIteration,
)
from igroteka_agents.limits import MOST_EPISODES

MOST_SEARCH_THREADS = 8  # by default


class RunConfig(Typed):
    """What every kind of run is told."""

    version: Literal[1] = 1
    steps: Count
    seed: Seed = 0
    torch_threads: Annotated[int, Field(ge=1, le=MOST_THREADS)] | None = None
    device: Device = "cpu"
    options: dict[str, OptionValue] = Field(default={})
    algorithm: Algorithm

    @classmethod
    def prepared(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Stable-Baselines3's users look for `device` in the algorithm."""
        fields = super().prepared(given)
        if isinstance(algorithm := fields.get("algorithm"), dict):
            fields["algorithm"] = rest = dict(algorithm)
            if (key := as_known("device", rest)) in rest:
                fields["device"] = rest.pop(key)
        return super().prepared(fields)

    @property
    def threads(self) -> int:
        """A network's threads wait for each other at every product, so one busy core stalls all."""
        searches = isinstance(self.algorithm, CrossEntropy)
        return self.torch_threads or (min(core_count(), MOST_SEARCH_THREADS) if searches else 1)

    @property
    def env_options(self) -> dict[str, Any]:
        """Those of the envs that are learned on. A learner copies what it keeps."""
        return {"num_threads": self.threads, "copy": False, **self.options}

    @property
    def evaluation_options(self) -> dict[str, Any]:
        return self.options

    @property
    def evaluation_seeds(self) -> range:
        raise NotImplementedError

    def trains_on_its_game(self, stat: str) -> bool:
        """Whether the `stat` of its training episodes means what that of its evaluation does."""
        return False

    @classmethod
    def read(cls, path: Path) -> Self:
        return validate(cls, read_toml(path), path)

    def overridden(
        self, options: dict[str, Any], changes: dict[str, Any], known: Sequence[str] = ()
    ) -> Self:
        """With what a command or a function is given, and with options spelled as they are `known`.

        `changes` are by dotted key.
        """
        fields = self.model_dump()
        for key, value in ({f"options.{name}": x for name, x in options.items()} | changes).items():
            *path, last = key.split(".")
            table = functools.reduce(functools.partial(_table, key), path, fields)
            table[as_known(last, table)] = value
        evaluation = fields.get("evaluation")
        for outer, key in (fields, "options"), (fields, "practice"), (evaluation, "options"):
            if isinstance(outer, dict) and isinstance(outer.get(key), dict):
                outer[key] = with_known_keys(outer[key], known)
        return validate(type(self), fields, "the arguments")


def _table(key: str, outer: dict[str, Any], name: str) -> dict[str, Any]:
    if outer.get(name := as_known(name, outer)) is None:
        outer[name] = {}
    if not isinstance(table := outer[name], dict):
        raise BadValue(f"the arguments: {key}: {name} is not a table")
    return table


class Evaluation(Typed):
    episodes: Annotated[Count, Field(le=MOST_EPISODES)] = 100
    seed: Seed = EVALUATION_SEED
    options: dict[str, OptionValue] = Field(default={})  # laid over the options of training
    curve_points: CountOrZero = 10
    curve_episodes: Annotated[Count, Field(le=MOST_EPISODES)] = 20


class Config(RunConfig):
    num_envs: Lanes = 16
    checkpoint_seconds: NonNegativeFloat = 30.0
    practice: dict[str, OptionValue] = Field(default={})  # options for training alone
    variations: list[dict[str, OptionValue]] = Field(default=[])  # which the lanes take in turn
    evaluation: Evaluation = Evaluation()

    @model_validator(mode="after")
    def _variations_count(self) -> Self:
        if self.variations and isinstance(self.algorithm, CrossEntropy | ValueIteration):
            raise BadValue(f"{self.algorithm.name} plays no lanes, so it takes no variations")
        return self

    @property
    def env_options(self) -> dict[str, Any]:
        return self.practice | super().env_options

    @property
    def evaluation_options(self) -> dict[str, Any]:
        return self.options | self.evaluation.options

    @property
    def evaluation_seeds(self) -> range:
        return range(self.evaluation.seed, self.evaluation.seed + self.evaluation.episodes)

    def trains_on_its_game(self, stat: str) -> bool:
        trained, judged = self.practice | self.options, self.evaluation_options
        names = (trained.keys() | judged.keys()) - set(OF_LEARNING if stat != "return" else ())
        return not self.variations and all(trained.get(x, ...) == judged.get(x, ...) for x in names)
