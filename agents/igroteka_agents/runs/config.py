"""What a training config may say."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat

from igroteka.support.documents import OptionValue, Typed, validate
from igroteka.support.limits import MOST_THREADS
from igroteka.support.mistakes import BadValue
from igroteka.support.textfiles import read_toml
from igroteka.support.values import as_known, with_known_keys
from igroteka_agents import names
from igroteka_agents.envs import Envs, core_count, option_names
from igroteka_agents.games import OF_LEARNING
from igroteka_agents.limits import MOST_EPISODES, MOST_WORKERS
from igroteka_agents.policies.files import POLICY_FILE
from igroteka_agents.runs.algorithm import Algorithm
from igroteka_agents.seeds import EVALUATION_SEED
from igroteka_agents.values import Count, CountOrZero, Device, GameCount, Seed


class RunConfig(Typed):
    """What every kind of run is told."""

    version: Literal[1] = 1
    steps: Count
    seed: Seed = 0
    torch_threads: Annotated[int, Field(ge=1, le=MOST_THREADS)] | None = None
    workers: Annotated[int, Field(ge=1, le=MOST_WORKERS)] | None = None
    device: Device = "cpu"
    options: dict[str, OptionValue] = Field(default={})
    start: str | None = None  # a policy that it begins from
    algorithm: Algorithm

    @property
    def threads(self) -> int:
        """A network's threads wait for each other at every product, so one busy core stalls all."""
        most = min(core_count(), int(self.algorithm.learner.most_threads))
        return self.torch_threads or within_thread_limit(most)

    @property
    def env_options(self) -> dict[str, Any]:
        """Those of the envs that are learned on."""
        return {"num_threads": self.threads, **self.options}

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
        """Its algorithm is checked, but has only the keys that the file gives."""
        config = validate(cls, cls.upgraded(read_toml(path), path), path)
        config.resolved(path)
        return config

    @classmethod
    def upgraded(cls, fields: dict[str, Any], path: Path) -> dict[str, Any]:
        """Today's keys for those of a file, which may be of an earlier release."""
        return fields

    def resolved(self, source: object) -> Self:
        """With its algorithm checked by the learner that it names, which is imported."""
        return self.model_copy(update={"algorithm": self.algorithm.resolved(source)})

    def new_learner(self, envs: Envs, seed: int, **given: Any) -> Any:
        return self.algorithm.learner(envs, seed, self.device, **given, **self.algorithm.settings)

    def code(self) -> dict[str, Any]:
        """What learning depends on besides its values, by name: classes, and the start's bytes."""
        classes = self.algorithm.classes.items()
        parts = {f"{'the' if ':' in name else 'igroteka:'} class {name}": x for name, x in classes}
        start = Path(self.start or ".").expanduser()
        if self.start and (file := start / POLICY_FILE if start.is_dir() else start).is_file():
            parts["the start's file"] = file.read_bytes()
        return parts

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
            table[as_known(last, table)] = names.name_of(value)
        evaluation = fields.get("evaluation")
        for outer, key in (fields, "options"), (fields, "practice"), (evaluation, "options"):
            if isinstance(outer, dict) and isinstance(outer.get(key), dict):
                outer[key] = with_known_keys(outer[key], known)
        return validate(type(self), fields, "the arguments")


def within_thread_limit(cores: int) -> int:
    """Whoever limits a process's threads means to run others beside it."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(limit)) if limit.isdecimal() and int(limit) else cores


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
    num_envs: GameCount = 16
    checkpoint_seconds: NonNegativeFloat = 30.0
    practice: dict[str, OptionValue] = Field(default={})  # options for training alone
    variations: list[dict[str, OptionValue]] = Field(default=[])  # which the lanes take in turn
    evaluation: Evaluation = Evaluation()

    def resolved(self, source: object) -> Self:
        if self.variations and not self.algorithm.learner_from(source).plays_lanes:
            raise BadValue(
                f"{source}: {self.algorithm.name} plays no lanes, so it takes no variations"
            )
        return super().resolved(source)

    def training_envs(self, make_envs: Callable[..., Any], lanes: range | None = None) -> Any:
        """`make_envs(num_envs, **options)` makes a vector env: of all lanes, or of those given."""
        lanes, count = lanes or range(self.num_envs), len(self.variations)
        envs = make_envs(len(lanes), **{"autoreset_mode": "SameStep"} | self.env_options)
        if count > self.num_envs:
            raise BadValue(
                f"{count} variations need as many lanes, but num_envs is {self.num_envs}"
            )
        for turn, options in enumerate(self.variations):
            known = with_known_keys(options, option_names(envs.task))
            if own := [place for place, lane in enumerate(lanes) if lane % count == turn]:
                envs.set_options(own, **{name: [x] * len(own) for name, x in known.items()})
        return envs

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
        keys = (trained.keys() | judged.keys()) - set(OF_LEARNING if stat != "return" else ())
        return not self.variations and all(trained.get(x, ...) == judged.get(x, ...) for x in keys)
