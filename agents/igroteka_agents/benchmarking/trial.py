"""One run: a learner on one task with one seed, and then the evaluation of what it returns."""

import contextlib
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from igroteka_agents.benchmarking.protocol import FIRST_LEVEL, PROBLEMS, SEEDS, SLACK
from igroteka_agents.benchmarking.records import Run
from igroteka_agents.envs import BadType, BadValue, declaration, import_named, make_envs, meter
from igroteka_agents.evaluation.episodes import Episodes
from igroteka_agents.evaluation.scoring import DEFAULT_LANES
from igroteka_agents.policies.interface import Spec
from igroteka_agents.policies.loading import POLICY_FILE, load_policy
from igroteka_agents.policies.network import Network
from igroteka_agents.runs.folder import versions

Learn = Callable[[Callable[..., Any], int, int], Spec]  # (make_envs, steps, seed) -> a policy

LEARNERS = {
    "fast": "igroteka_agents.benchmarking.fast:learn",
    "sb3": "igroteka_agents.benchmarking.sb3:learn",
}


@dataclass(frozen=True)
class Trial:
    task: str
    seed: int
    budget: str | None  # with none, the entrant is a policy
    entrant: Any  # a `Learn`, its name, or a policy's spec


class Outcome(NamedTuple):
    run: Run
    versions: dict[str, str]
    policy: bytes | None  # its file, if it is a network of ours


def load_learner(learner: Learn | str) -> Learn:
    if isinstance(learner, str):
        name = LEARNERS.get(learner.lower(), learner)
        if ":" not in name:
            raise BadValue(f"a learner is {', '.join(LEARNERS)} or module:function, not {name!r}")
        learner = import_named(name, "the learner")
    if not callable(learner):
        raise BadType(f"a learner is a function learn(make_envs, steps, seed), not {learner!r}")
    return learner


def carry_out(trial: Trial) -> Outcome:
    problem, policy, seconds = PROBLEMS[trial.task], trial.entrant, 0.0
    training = meter(trial.task, problem.budget(trial.budget), SLACK, SEEDS)
    if trial.budget is not None:
        learn = load_learner(trial.entrant)
        make_envs(trial.task, 1, {}).reset(seed=0)  # compiling is not the learner's time
        began = _cpu_seconds()
        policy = learn(training.make_envs, int(problem.budget(trial.budget)), trial.seed)
        seconds = _cpu_seconds() - began
        if not (callable(policy) or isinstance(policy, str | os.PathLike)):
            raise BadType(f"learn must return a factory, factory(envs) -> policy, not {policy!r}")
    figures, aids = _evaluate(trial.task, policy)
    run = Run(
        task=trial.task,
        seed=trial.seed,
        steps=training.steps,
        cpu_seconds=round(seconds, 2),
        episodes=len(figures),
        mean=float(np.mean(figures)),
        sd=float(np.std(figures, ddof=1)),
        scaled=float(problem.scaled(np.mean(figures))),
        aids=sorted(training.aids | aids),
    )
    return Outcome(run, versions(), _file_of(policy) if isinstance(policy, Network) else None)


def _evaluate(task: str, policy: Spec) -> tuple[list[float], set[str]]:
    """Each episode's figure, and what the policy used."""
    declared, account = declaration(task), meter(task)
    levels = {"start_level": FIRST_LEVEL} if "start_level" in declared.options else {}
    envs = account.make_envs(DEFAULT_LANES, autoreset_mode="Disabled", **levels)
    account.aids.clear()
    with contextlib.closing(envs):
        played = Episodes(envs, load_policy(policy, envs), SEEDS[: PROBLEMS[task].episodes])
        ordered = sorted(played, key=lambda episode: episode["seed"])
    return [episode["stats"][declared.main_stat] for episode in ordered], account.aids


def _cpu_seconds() -> float:
    """Of this process with its threads, and of the children that it has waited for."""
    return sum(os.times()[:4])


def _file_of(network: Network) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        network.save(file := Path(scratch) / POLICY_FILE)
        return file.read_bytes()
