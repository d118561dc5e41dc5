"""One run: a learner on one task with one seed, and then the evaluation of what it returns."""

import contextlib
import functools
import os
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from igroteka.support import aids
from igroteka.support.mistakes import BadType
from igroteka_agents.benchmarking.entrants import Configured, function_of
from igroteka_agents.benchmarking.protocol import FIRST_LEVEL, PROBLEMS, SEED_STRIDE, SEEDS, SLACK
from igroteka_agents.benchmarking.records import Entry
from igroteka_agents.envs import declaration, make_envs, meter
from igroteka_agents.evaluation.episodes import Episodes
from igroteka_agents.evaluation.scoring import DEFAULT_LANES
from igroteka_agents.fingerprints import released
from igroteka_agents.fingerprints.fingerprint import Changes, Fingerprint
from igroteka_agents.loading.specs import Searching, code_of, is_code, load_policy, policy_file
from igroteka_agents.policies.files import POLICY_FILE
from igroteka_agents.policies.network import STORED, Network
from igroteka_agents.runs.folder import versions
from igroteka_agents.sb3.naming import NamedModel

self_changes: Changes = {}  # that entrants have made to themselves, as by noting their seed


@dataclass(frozen=True)
class Trial:
    task: str
    seed: int
    budget: str | None  # with none, the entrant is a policy
    entrant: Any  # a `Learn`, its name, or a policy's spec
    untouched: Fingerprint  # of the task's game
    folder: Path | None  # none on another machine, from where its files are sent back


class Outcome(NamedTuple):
    run: Entry
    versions: dict[str, str]
    fingerprint: Fingerprint
    files: dict[str, bytes]  # of a run that was made elsewhere


@dataclass(frozen=True)
class EnvMaker:
    """What a learner gets as `make_envs`."""

    task: str  # its short name
    folder: Path  # for whatever the run wants to keep
    _make: Callable[..., Any]

    def __call__(self, num_envs: int = 1, **options: Any) -> Any:
        return self._make(num_envs, **options)


def fingerprint_of(task: str, entrant: Any, learns: bool) -> Fingerprint:
    envs, parts = make_envs(task, 1, {}), dict[str, Any]()
    if isinstance(entrant, Configured):
        parts = entrant.parts(task)
    elif learns:
        parts["the learner"] = function_of(entrant)
    elif is_code(entrant):
        parts["the policy"] = code_of(entrant)
    elif file := policy_file(entrant, envs):
        named = NamedModel.parse(file if Searching.named(entrant) else entrant)
        statistics = [named.normalize] if named.normalize else []
        statistics += sorted(file.parent.glob("*vecnormalize*.pkl")) * (file.suffix == ".zip")
        parts["the policy's file"] = [each.read_bytes() for each in (file, *statistics)]
    return Fingerprint.of(envs, parts).as_begun(self_changes)


def carry_out(trial: Trial) -> Outcome:
    made_of = functools.partial(fingerprint_of, trial.task, trial.entrant, bool(trial.budget))
    before = made_of()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            run = _run(trial, trial.folder or Path(scratch))
        finally:
            after = made_of().learning
            self_changes.update(
                {(k, after[k]): x for k, x in before.learning.items() if k in after}
            )
        found = (file for file in Path(scratch).rglob("*") if file.is_file())
        files = {file.relative_to(scratch).as_posix(): file.read_bytes() for file in found}
    if any(re.fullmatch(r"igroteka\.\w+\.reflex", part) for part in before.learning):
        run = run.model_copy(update={"aids": sorted({*run.aids, "the reflex"})})
    return Outcome(run, versions(), before, files)


def _run(trial: Trial, folder: Path) -> Entry:
    problem, policy, seconds = PROBLEMS[trial.task], trial.entrant, 0.0
    inspect = functools.partial(_note_changes, trial)
    training = meter(trial.task, problem.budget(trial.budget), SLACK, SEEDS, inspect)
    make_envs(trial.task, 1, {}).reset(seed=0)  # compiling is not the learner's time
    envs = _evaluation_envs(trial.task)
    with aids.noted() as used, contextlib.closing(envs):
        inspect()
        if trial.budget is not None:
            folder.mkdir(parents=True, exist_ok=True)
            maker, began = EnvMaker(trial.task, folder, training.make_envs), _cpu_seconds()
            steps = int(problem.budget(trial.budget))
            policy = function_of(trial.entrant)(maker, steps, trial.seed * SEED_STRIDE)
            seconds = _cpu_seconds() - began
            _keep(policy, envs, folder)
        played = Episodes(envs, load_policy(policy, envs), SEEDS[: problem.episodes])
        ordered = sorted(played, key=lambda episode: episode["seed"])
        inspect()
    figures = [episode["stats"][envs.task.main_stat] for episode in ordered]
    return Entry(
        task=trial.task,
        seed=trial.seed,
        steps=training.steps,
        cpu_seconds=round(seconds, 2),
        episodes=len(figures),
        mean=float(np.mean(figures)),
        sd=float(np.std(figures, ddof=1)),
        scaled=float(problem.scaled(np.mean(figures))),
        aids=sorted(used - {STORED} if trial.budget is None else used),
        curve=training.curve(),
    )


def _keep(policy: Any, envs: Any, folder: Path) -> None:
    """A network or a file. Nothing can be kept of a function."""
    if isinstance(policy, Network):
        policy.save(folder / POLICY_FILE)
    elif not (callable(policy) or isinstance(policy, str | os.PathLike)):
        raise BadType(f"learn must return a factory, factory(envs) -> policy, not {policy!r}")
    elif (file := policy_file(policy, envs)) and not file.resolve().is_relative_to(
        folder.resolve()
    ):
        (folder / POLICY_FILE).with_suffix(file.suffix).write_bytes(file.read_bytes())


def _evaluation_envs(task: str) -> Any:
    """They are metered too, so that what a policy asks of them is noted."""
    game = declaration(task)
    unseen = {"start_level": FIRST_LEVEL} if "start_level" in game.options else {}
    levels = game.without_idle(unseen)
    return meter(task).make_envs(DEFAULT_LANES, autoreset_mode="Disabled", **levels)


def _cpu_seconds() -> float:
    """Of this process with its threads, and of the children that it has waited for."""
    return sum(os.times()[:4])


def _note_changes(trial: Trial) -> None:
    for change in released.changes(trial.task, trial.untouched):
        aids.note(change)
