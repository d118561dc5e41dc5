"""The policy `reflex`: the best rule of thumb that we found for each of the benchmark's tasks.

A reflex learns nothing, remembers nothing and steps no game. If one did well, its task would have
a short cut. Their numbers were searched on other episodes than the benchmark's. Each lies in its
game's `reflex.py`, as a function that is named after its task.
"""

import importlib
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from igroteka.entries import PROBLEMS
from igroteka.support import aids
from igroteka.support.mistakes import BadValue

NOISE = 8  # uniform numbers that a rule gets for each lane

Array = NDArray[Any]
# (the observations' parts by name, masks, noise) -> actions, all with a row for each lane
Rule = Callable[[dict[str, Array], Array, Array], Array]


def rule_of(task: str) -> Rule:
    if task not in PROBLEMS:
        raise BadValue(f"only the benchmark's tasks have a reflex, and {task} is none")
    module = importlib.import_module(f"igroteka.{PROBLEMS[task].game}.reflex")
    rule: Rule = getattr(module, task.replace("-", "_"))
    return rule


def reflex(envs: Any) -> Callable[[Array, Array, Array], Array]:
    """The policy of these envs' task."""
    rule, layout, declared = rule_of(envs.task.name), envs.observation_layout, envs.task.options
    for name in envs.observation_options.keys() & {"obs_type", "market"}:
        if envs.options[name] != declared[name].default:
            raise BadValue(
                f"the reflex of {envs.task.name} needs {name}={declared[name].default!r}"
            )

    def policy(observations: Array, masks: Array, starts: Array) -> Array:
        aids.note("the reflex")
        parts = {name: observations[..., part] for name, part in layout.items()}
        return rule(parts, masks, envs.policy_noise(NOISE))

    return policy
