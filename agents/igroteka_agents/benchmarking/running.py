"""`benchmark`: every run that is still due, and then the result."""

import functools
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from gymnasium.vector.utils import CloudpickleWrapper
from pydantic import Field

from igroteka.support.documents import Typed, validate
from igroteka.support.mistakes import BadType, BadValue
from igroteka.support.values import plain
from igroteka_agents.benchmarking.entrants import Learn, entrant_of, title_of
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import Folder, Record, references
from igroteka_agents.benchmarking.scores import summary
from igroteka_agents.benchmarking.showing import Scored
from igroteka_agents.benchmarking.trial import (
    Outcome,
    Trial,
    carry_out,
    fingerprint_of,
    self_changes,
)
from igroteka_agents.envs import declaration, make_envs
from igroteka_agents.fingerprints import released
from igroteka_agents.fingerprints.fingerprint import Changes, Fingerprint
from igroteka_agents.limits import MOST_BENCHMARK_SEEDS, MOST_WORKERS
from igroteka_agents.loading.specs import load_policy
from igroteka_agents.names import is_foreign
from igroteka_agents.policies.interface import Spec
from igroteka_agents.printable import printable
from igroteka_agents.progress import progress_bar
from igroteka_agents.runs.folder import fresh_folder, versions
from igroteka_agents.storage.writing import Place, path_of
from igroteka_agents.workers import Done, Failure, Workers, attempt

_matched: set[str] = set()  # in a worker: the callers' fingerprints that it has too


class _Arguments(Typed):
    tasks: list[str] | str | None
    name: Annotated[str, Field(min_length=1, max_length=200)] | None
    budget: Literal["quick", "full"]
    seeds: Annotated[int, Field(ge=1, le=MOST_BENCHMARK_SEEDS)]
    workers: Annotated[int, Field(ge=1, le=MOST_WORKERS)] | None


def benchmark(
    learn: Learn | type | str | None = None,
    budget: str = "quick",
    seeds: int = 3,
    tasks: Sequence[str] | str | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    policy: Spec | None = None,
    config: Place | None = None,
    changes: Mapping[str, Any] | None = None,
    start: Place | None = None,
    name: str | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool = True,
) -> Scored:
    """The JSON document of `igroteka benchmark`.

    `learn(make_envs, steps, seed)` is called for each task and seed, and returns a policy's
    factory. A learner's class or name takes `config`, `changes` and `start`, as in `train`.
    A `policy` in its place is scored as it is. Runs that `out` holds are kept, if
    the same code made them. With no `workers` and no `ray`, the runs take turns in this
    process.
    """
    if (learn is None) == (policy is None):
        raise BadValue("the benchmark takes a learner or a policy: one of them, and not both")
    if policy is not None and (budget, seeds) != ("quick", 3):
        raise BadValue("a policy is scored once as it is, so it takes no budget and no seeds")
    if not isinstance(out, str | os.PathLike | None):
        raise BadType(f"out must be the path of a folder, not {out!r}")
    asked = {"budget": budget, "seeds": seeds, "tasks": tasks, "name": name, "workers": workers}
    given = validate(_Arguments, asked, "benchmark")
    chosen = _problems(given.tasks)
    file, changed = None if config is None else path_of(config), plain(changes or {})
    changed |= {} if start is None else {"start": os.fspath(start)}
    entrant: Any = policy if learn is None else learn
    title, module = title_of(entrant, file, changed), str(entrant).partition(":")[0]
    imported_anew = is_foreign(entrant) and module not in sys.modules
    if learn is not None:  # a mistake must not wait for every run to fail by it
        entrant = entrant_of(learn, chosen, file, changed)
    elif file or changed:
        raise BadValue("a policy is scored as it is, so it takes no config, changes or start")
    elif not callable(entrant):
        load_policy(entrant, make_envs(chosen[0], 1, {}))
    budget_name = None if learn is None else given.budget
    blank = Record(entrant=given.name or title, budget=budget_name, versions=versions())
    folder = Folder(fresh_folder("benchmark") if out is None else Path(out).expanduser(), blank)
    now = functools.cache(lambda task: fingerprint_of(task, entrant, learn is not None))
    folder.check_same_code(now, chosen)
    wanted = [(task, seed) for seed in range(given.seeds if learn else 1) for task in chosen]
    kept = {(run.task, run.seed) for run in folder.runs()}.intersection(wanted)
    if progress:
        held = f", which holds {len(kept)} of them already" * bool(kept)
        print(f"The runs go to {printable(str(folder.path))}{held}.", file=sys.stderr)
    due = [key for key in wanted if key not in kept]
    untouched = released.untouched(tuple(chosen)) if due else {}
    trials = [
        Trial(
            task,
            seed,
            blank.budget,
            entrant,
            untouched[task],
            None if ray else folder.of(task, seed),
        )
        for task, seed in due
    ]
    # Nothing has been set in a module that was imported just now, but it may have read the clock.
    expected = {task: now(task).game if imported_anew else now(task) for task, _ in due}
    failed = []
    with progress_bar("benchmark", len(wanted), "runs", progress, len(kept)) as bar:
        for place, outcome in _spread(trials, expected, given.workers, ray):
            if isinstance(outcome, Failure):
                trial = trials[place]
                failed.append({"task": trial.task, "seed": trial.seed, "error": outcome.cause})
            else:
                folder.keep(*outcome)
                _gather(folder, blank)
            bar.update()
    runs = [run for run in _gather(folder, blank).runs if (run.task, run.seed) in wanted]
    result = report(blank.model_copy(update={"runs": runs}), chosen)
    return Scored(result, failed=failed, folder=str(folder.path))


def report(record: Record, tasks: Sequence[str]) -> dict[str, Any]:
    """With the references that have these tasks, and its budget or none."""
    result = record.model_dump(exclude={"fingerprint"}) | summary(record, tasks)
    for task, figures in result["tasks"].items():
        figures["stat"] = declaration(task).main_stat
    suited = (x for x in references().values() if record.budget in (None, x.budget) or not x.budget)
    scored = {each.title: summary(each, tasks) for each in suited}
    return result | {
        "aids": sorted({aid for run in record.runs for aid in run.aids}),
        "references": {title: each for title, each in scored.items() if each["score"]},
    }


def _problems(tasks: Sequence[str] | str | None) -> list[str]:
    """In the benchmark's order, however they are named."""
    given = list(PROBLEMS) if tasks is None else [tasks] if isinstance(tasks, str) else tasks
    names = {declaration(task).name if task not in PROBLEMS else task for task in given}
    for name in sorted(names - set(PROBLEMS)) if names else ["none"]:
        raise BadValue(f"the benchmark's tasks are {', '.join(PROBLEMS)}, not {name}")
    return [task for task in PROBLEMS if task in names]


def _spread(
    trials: list[Trial], expected: Mapping[str, Fingerprint], workers: int | None, ray: str | None
) -> Done:
    if workers is None and ray is None:
        return ((place, attempt(carry_out, trial)) for place, trial in enumerate(trials))
    jobs: list[Any] = [functools.partial(_as_the_caller, expected, self_changes, x) for x in trials]
    # Unlike pickle, this carries a function of a notebook.
    parcels = [CloudpickleWrapper(job) for job in jobs]
    return Workers(workers, ray).spread(_open, parcels)


def _as_the_caller(expected: Mapping[str, Fingerprint], known: Changes, trial: Trial) -> Outcome:
    """All tasks are checked before the first run, after which a change is the entrant's own."""
    self_changes.update(known)
    for task, fingerprint in expected.items():
        if fingerprint.short not in _matched:
            fingerprint.check_worker(fingerprint_of(task, trial.entrant, bool(trial.budget)))
            _matched.add(fingerprint.short)
    return carry_out(trial)


def _open(parcel: Any) -> Outcome:
    outcome: Outcome = parcel()
    return outcome


def _gather(folder: Folder, blank: Record) -> Record:
    runs = folder.runs()
    tasks = list(dict.fromkeys(run.task for run in runs))
    score = summary(blank.model_copy(update={"runs": runs}), tasks)["score"] if runs else None
    record = blank.model_copy(update={"runs": runs, "score": score})
    folder.gather(record)
    return record
