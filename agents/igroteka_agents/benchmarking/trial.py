"""One run: a learner on one task with one seed, and then the evaluation of what it returns."""

import contextlib
import functools
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from igroteka_agents.benchmarking import rules
from igroteka_agents.benchmarking.protocol import FIRST_LEVEL, PROBLEMS, SEED_STRIDE, SEEDS, SLACK
from igroteka_agents.benchmarking.records import Run
from igroteka_agents.envs import (
    BadType,
    BadValue,
    aids,
    declaration,
    import_named,
    make_envs,
    meter,
    require,
)
from igroteka_agents.evaluation.episodes import Episodes
from igroteka_agents.evaluation.scoring import DEFAULT_LANES
from igroteka_agents.fingerprints.fingerprint import Fingerprint
from igroteka_agents.policies.interface import Spec
from igroteka_agents.policies.loading import (
    POLICY_FILE,
    STORED,
    code_of,
    is_code,
    load_policy,
    policy_file,
)
from igroteka_agents.policies.network import Network
from igroteka_agents.policies.sb3.naming import NamedModel
from igroteka_agents.runs.folder import versions
from igroteka_agents.storage.shipped import shipped_file

Learn = Callable[[Callable[..., Any], int, int], Spec]  # (make_envs, steps, seed) -> a policy

LEARNERS = {
    "fast": "igroteka_agents.benchmarking.fast:learn",
    "sb3": "igroteka_agents.benchmarking.sb3:learn",
}

_state: set[str] = set()  # parts that an entrant has changed by running, which are no settings


@dataclass(frozen=True)
class Trial:
    task: str
    seed: int
    budget: str | None  # with none, the entrant is a policy
    entrant: Any  # a `Learn`, its name, or a policy's spec
    untouched: Fingerprint  # of the task's game


class Outcome(NamedTuple):
    run: Run
    versions: dict[str, str]
    fingerprint: Fingerprint
    policy: bytes | None  # its file, if it is a network of ours


def load_learner(learner: Learn | str) -> Learn:
    if isinstance(learner, str):
        name = LEARNERS.get(learner.lower(), learner)
        if name == LEARNERS["sb3"]:
            require("sb3_contrib", "train")
        if ":" not in name:
            raise BadValue(f"a learner is {', '.join(LEARNERS)} or module:function, not {name!r}")
        learner = import_named(name, "the learner")
    if not callable(learner):
        raise BadType(f"a learner is a function learn(make_envs, steps, seed), not {learner!r}")
    return learner


def fingerprint_of(task: str, entrant: Any, learns: bool) -> Fingerprint:
    envs, parts = make_envs(task, 1, {}), dict[str, Any]()
    if learns:
        parts["the learner"] = load_learner(entrant)
        if isinstance(entrant, str) and entrant.lower() in LEARNERS:
            parts["igroteka's config"] = shipped_file(task).read_bytes().splitlines()
    elif is_code(entrant):
        parts["the policy"] = code_of(entrant)
    elif file := policy_file(entrant, envs):
        named = NamedModel.parse(entrant)
        statistics = [named.normalize] if named.normalize else []
        statistics += sorted(file.parent.glob("*vecnormalize*.pkl")) * (file.suffix == ".zip")
        parts["the policy's file"] = [each.read_bytes() for each in (file, *statistics)]
    return Fingerprint.of(envs, parts).without(_state)


def carry_out(trial: Trial) -> Outcome:
    problem, policy, seconds = PROBLEMS[trial.task], trial.entrant, 0.0
    made_of = functools.partial(fingerprint_of, trial.task, trial.entrant, bool(trial.budget))
    inspect = functools.partial(rules.note_changes, trial.task, trial.untouched)
    training = meter(trial.task, problem.budget(trial.budget), SLACK, SEEDS, inspect)
    before = made_of()
    make_envs(trial.task, 1, {}).reset(seed=0)  # compiling is not the learner's time
    envs = _evaluation_envs(trial.task)
    with aids.noted() as used, contextlib.closing(envs):
        inspect()
        if trial.budget is not None:
            learn, steps = load_learner(trial.entrant), int(problem.budget(trial.budget))
            began = _cpu_seconds()
            try:
                policy = learn(training.make_envs, steps, trial.seed * SEED_STRIDE)
                seconds = _cpu_seconds() - began
            finally:
                _state.update(before.differences(made_of()))
            if not (callable(policy) or isinstance(policy, str | os.PathLike)):
                raise BadType(
                    f"learn must return a factory, factory(envs) -> policy, not {policy!r}"
                )
        played = Episodes(envs, load_policy(policy, envs), SEEDS[: problem.episodes])
        ordered = sorted(played, key=lambda episode: episode["seed"])
        inspect()
    _state.update(before.differences(made_of()))
    figures = [episode["stats"][envs.task.main_stat] for episode in ordered]
    if any(part.startswith("igroteka.reflexes") for part in before.learning):
        used.add("the reflex")
    run = Run(
        task=trial.task,
        seed=trial.seed,
        steps=training.steps,
        cpu_seconds=round(seconds, 2),
        episodes=len(figures),
        mean=float(np.mean(figures)),
        sd=float(np.std(figures, ddof=1)),
        scaled=float(problem.scaled(np.mean(figures))),
        aids=sorted(used - {STORED} if trial.budget is None else used),
    )
    file = _file_of(policy) if isinstance(policy, Network) else None
    return Outcome(run, versions(), before.without(_state), file)


def _evaluation_envs(task: str) -> Any:
    """They are metered too, so that what a policy asks of them is noted."""
    game = declaration(task)
    unseen = {"start_level": FIRST_LEVEL} if "start_level" in game.options else {}
    levels = game.without_idle(unseen)
    return meter(task).make_envs(DEFAULT_LANES, autoreset_mode="Disabled", **levels)


def _cpu_seconds() -> float:
    """Of this process with its threads, and of the children that it has waited for."""
    return sum(os.times()[:4])


def _file_of(network: Network) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        network.save(file := Path(scratch) / POLICY_FILE)
        return file.read_bytes()
