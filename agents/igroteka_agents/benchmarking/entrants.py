"""What is entered in the benchmark: a function, or a learner with a config for each task."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from igroteka.support.documents import respell
from igroteka.support.extras import require
from igroteka.support.mistakes import BadType, BadValue
from igroteka.support.values import as_known
from igroteka_agents import names
from igroteka_agents.envs import import_named
from igroteka_agents.games import worded
from igroteka_agents.policies.interface import Spec, spec_name
from igroteka_agents.runs.config import Config
from igroteka_agents.runs.plan import plan_training

Learn = Callable[[Any, int, int], Spec]  # (make_envs, steps, seed) -> a policy

_SET_BY_THE_BENCHMARK = "steps", "seed", "workers", "evaluation", "checkpoint_seconds"


@dataclass(frozen=True)
class Configured:
    """A `Learn` that trains as `train` would. It carries its classes, for another process."""

    configs: dict[str, Config]  # by task
    classes: dict[str, Any]

    def __call__(self, make_envs: Any, steps: int, seed: int) -> Spec:
        from igroteka_agents.learning.export import ExportError

        names.given.update(self.classes)
        config = self.configs[make_envs.task]
        learner = config.new_learner(config.training_envs(make_envs), seed, start=config.start)
        try:
            return learner.learn(steps, config.threads).policy()  # type: ignore[no-any-return]
        except ExportError as error:
            learner.save(file := Path(make_envs.folder, "checkpoint.npz"))
            raise ExportError(f"{error}. Its weights are in {file}") from None

    def parts(self, task: str) -> dict[str, Any]:
        """All that a run of this task is made of."""
        names.given.update(self.classes)
        config = self.configs[task]
        settings = {f"the setting {key}": x for key, x in config.algorithm.model_dump().items()}
        rest = config.model_dump(exclude={"algorithm", *_SET_BY_THE_BENCHMARK})
        return config.code() | settings | {f"the config's {key}": x for key, x in rest.items()}


def entrant_of(
    learn: Any, tasks: Sequence[str], config: Path | None, changes: Mapping[str, Any]
) -> Learn | str:
    """A function that was named stays a name, which a worker imports."""
    name = as_known(learn, ("fast", "sb3", *names.LEARNERS))
    if name == "sb3" and not (config or changes):
        require("sb3_contrib", "train")
        return names.load("sb3.entrant:learn")  # type: ignore[no-any-return]
    if isinstance(name, str) and name not in ("fast", "sb3", *names.LEARNERS):
        if not names.is_foreign(name):
            known = ", ".join(("fast", "sb3", *names.LEARNERS))
            raise BadValue(f"a learner is {known}, module:Class or module:function, not {name!r}")
        learn = import_named(name, "the learner")
    if name == "fast" or (name != "sb3" and isinstance(learn, str)) or _is_learner(learn):
        named = {} if name == "fast" else {"algorithm.name": names.name_of(name)}
        if named and "algorithm.name" in map(respell, changes):
            raise BadValue("the learner is named twice: by itself, and as algorithm.name")
        return _configured(tasks, config, {**named, **changes})
    if config or changes:
        raise BadValue("--set and --config need a learner such as FastPPO, PPO or module:Class")
    if not callable(learn):
        raise BadType(f"a learner is a function learn(make_envs, steps, seed), not {learn!r}")
    return name if isinstance(name, str) else learn


def function_of(entrant: Learn | str) -> Any:
    return import_named(entrant, "the learner") if isinstance(entrant, str) else entrant


def title_of(entrant: Any, config: Path | None = None, changes: Mapping[str, Any] = {}) -> str:
    """Partials, and lambdas, would otherwise all share one."""
    if isinstance(entrant, functools.partial):
        given = [*map(repr, entrant.args), *(f"{k}={x!r}" for k, x in entrant.keywords.items())]
        return f"{title_of(entrant.func)}({', '.join(given)})"
    if getattr(entrant, "__name__", None) == "<lambda>":
        return f"{spec_name(entrant)} of line {entrant.__code__.co_firstlineno}"
    changed = {key.removeprefix("algorithm."): names.name_of(x) for key, x in changes.items()}
    words = spec_name(names.name_of(entrant)), f"from {config}" if config else "", worded(changed)
    return " ".join(filter(None, words))


def _is_learner(value: Any) -> bool:
    return isinstance(value, type) and hasattr(value, "Settings")


def _configured(tasks: Sequence[str], file: Path | None, changes: dict[str, Any]) -> Configured:
    for key in changes:
        if respell(key).partition(".")[0] in _SET_BY_THE_BENCHMARK:
            raise BadValue(f"the benchmark has its own {key}, so that cannot be set")
    configs = {x: plan_training(x, config_file=file, changes=changes).config for x in tasks}
    classes = {
        name: config.algorithm.classes[name]
        for config in configs.values()
        for name in config.algorithm.foreign.values()
    }
    return Configured(configs, classes)
