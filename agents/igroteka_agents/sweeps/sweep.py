"""Many runs of `train`: tasks x config values x seeds, gathered in one table."""

import contextlib
import dataclasses
import functools
import itertools
import math
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from igroteka.support import user_files
from igroteka.support.mistakes import BadValue, Mistake
from igroteka.support.textfiles import read_text
from igroteka_agents.envs import resolve_id
from igroteka_agents.fingerprints.code import digest
from igroteka_agents.fingerprints.fingerprint import Fingerprint
from igroteka_agents.limits import MOST_SWEEP_RUNS
from igroteka_agents.progress import progress_bar
from igroteka_agents.runs.config import Config
from igroteka_agents.runs.folder import CURVE, GIF, RECORD, REPORT
from igroteka_agents.runs.likeness import check_same_code, fingerprint_of
from igroteka_agents.runs.plan import FIRST_RELEASE, TRAINING, Plan, plan_training
from igroteka_agents.storage.writing import atomic_write
from igroteka_agents.sweeps.folder import claimed, inside
from igroteka_agents.sweeps.results import Row, result_in, write_results
from igroteka_agents.workers import Failure, Workers


@dataclasses.dataclass(frozen=True)
class Job:
    task: str  # as it was named, so that a variant's module is imported
    plan: Plan[Config]
    fingerprint: Fingerprint  # as its caller has it
    texts: dict[str, str]  # of the files that its options name
    elsewhere: bool  # it runs with no sight of this disk
    pictures: tuple[str, ...]  # those that it is to draw


def sweep(
    tasks: Sequence[str],
    seeds: Sequence[int],
    values: Mapping[str, Sequence[Any]],
    out: Path | None,
    workers: Workers,
    progress: bool = False,
    gifs: bool = False,
    **shared: Any,
) -> dict[str, Any]:
    """`values` are by dotted config key, and `shared` goes to every `plan_training`.

    A run that `out` already holds is finished, or left as it is. With no `out`, the folder is one
    in `runs/` that holds no run unlike these.
    """
    if (count := len(tasks) * len(seeds) * math.prod(map(len, values.values()))) > MOST_SWEEP_RUNS:
        raise BadValue(f"the sweep has {count:,} runs, and the limit is {MOST_SWEEP_RUNS:,}")
    grid = [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]
    cells = list(itertools.product(tasks, grid))
    places = [_names(task, chosen) for task, chosen in cells]
    if len({str(place).lower() for place in places}) * len(set(seeds)) < count:
        raise BadValue("a task, a seed or a value is given twice")
    plans, mistakes = {}, []
    for cell, place in zip(cells, places, strict=True):
        try:
            plans[place] = _plan(cell[0], cell[1], shared, seeds[0])
        except Mistake as error:  # it fails its own runs alone
            mistakes.append(error)
    if not plans:
        raise mistakes[0]
    with claimed(out, functools.partial(_check_alike, plans, shared)) as folder:
        rows = [row_of(folder, task, chosen, seed) for task, chosen in cells for seed in seeds]
        with progress_bar("sweep", len(rows), "runs", progress) as bar:
            carry_out(rows, workers, bar, shared, (CURVE, GIF) if gifs else (CURVE,))
        return write_results(folder, rows)


def _check_alike(plans: Mapping[tuple[str, ...], Plan[Config]], shared: Row, out: Path) -> bool:
    """Refuse a folder whose runs these would take for their own, or be pooled with, though they
    differ. Tells whether it has any such runs."""
    files = {place: sorted(inside(out, *place).glob(f"seed-*/{RECORD}")) for place in plans}
    for place, plan in plans.items():
        fingerprint = fingerprint_of(plan) if files[place] else Fingerprint()
        for file in files[place]:
            record = TRAINING.parse_record(read_text(file), file)
            wanted = plan.config
            if record.begun_by == FIRST_RELEASE and not (
                shared.get("config_file") or record.config.algorithm.foreign
            ):
                wanted = _as_then(record.config, plan.config, shared)
            for key, before, now in record.differences(wanted):
                if key != "seed":
                    raise BadValue(
                        f"{file.parent} was made with {key} = {before!r}, not {now!r}: "
                        "choose another --out"
                    )
            check_same_code(file.parent, record, plan, fingerprint)
    return any(files.values())


def _as_then(stored: Config, config: Config, shared: Row) -> Config:
    """The config that ships may have changed since, so only what is asked for must be the same."""
    steps, stored = shared.get("steps") or stored.steps, stored.resolved(RECORD)
    return stored.model_copy(update={"steps": steps, "options": stored.options | config.options})


def row_of(out: Path, task: str, values: Row, seed: int, name: str | None = None) -> Row:
    folder = inside(out, *_names(task, values, name), f"seed-{seed}")
    return {"task": task, "values": values, "seed": seed, "folder": str(folder)}


def _names(task: str, values: Row, name: str | None = None) -> tuple[str, ...]:
    """Of the task's folder, and of the one in it that has a run for each seed."""
    words = [f"{key.rpartition('.')[2]}={value}" for key, value in values.items()]
    names = task, name or ",".join(words) or "default"
    return tuple(re.sub(r"[^\w.,=+-]+", "_", each) for each in names)


def carry_out(
    rows: Sequence[Row], workers: Workers, bar: Any, shared: Row, pictures: tuple[str, ...] = ()
) -> None:
    """Give each row its result or its `error`."""
    jobs, due, fingerprints = [], [], dict[Path, Fingerprint]()
    for row in rows:
        with _failing(row):
            folder = Path(row["folder"])
            plan = _plan(row["task"], row["values"], shared, seed=row["seed"], out=folder)
            if folder.parent not in fingerprints:
                fingerprints[folder.parent] = fingerprint_of(plan)
            made = fingerprints[folder.parent], plan.user_files(), workers.ray is not None, pictures
            job, report = Job(row["task"], plan, *made), TRAINING.read_report(folder)
            jobs.append((row, job))
            undrawn = GIF in pictures and not (job.elsewhere or (folder / GIF).exists())
            due += [(row, job)] * (undrawn or not report or report["steps"] < plan.config.steps)
    bar.update(len(rows) - len(due))
    for place, result in workers.spread(_train, [job for _, job in due]):
        row = due[place][0]
        if isinstance(result, Failure):
            row["error"] = result.cause
        else:
            _unpack(result, Path(row["folder"]))
        bar.update()
    for row, job in jobs:
        if "error" not in row:
            with _failing(row):
                row |= result_in(Path(row["folder"])) | {"setup": _setup(job)}


@contextlib.contextmanager
def _failing(row: Row) -> Iterator[None]:
    """A mistake inside fails this run alone."""
    try:
        yield
    except Mistake as error:
        row["error"] = Failure.of(error).cause


def _plan(task: str, values: Row, shared: Row, seed: int, out: Path | None = None) -> Plan[Config]:
    changes = {"torch_threads": 1} | shared.get("changes", {}) | values
    given = shared | {"changes": changes}
    return plan_training(task, seed=seed, out=out, resume=out is not None, **given)


def _train(job: Job) -> dict[str, bytes]:
    """Returns the files of a run that was made elsewhere."""
    from igroteka_agents.runs.training import Training

    resolve_id(job.task)
    with user_files.provided(job.texts), tempfile.TemporaryDirectory() as scratch:
        plan, folder = job.plan, Path(scratch)
        job.fingerprint.check_worker(fingerprint_of(plan))
        if job.elsewhere:
            plan = dataclasses.replace(plan, folder=folder, record=None)
        run = Training(plan)
        run.illustrate(run.complete(), job.pictures)
        files = [file for file in folder.rglob("[!.]*") if file.is_file()]
        return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _unpack(files: dict[str, bytes], folder: Path) -> None:
    """The run's record goes first and its report last, as when it is made in place."""
    for name in sorted(files, key=lambda name: (name != "run.json", name == REPORT)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(folder / name) as file:
            file.write(files[name])


def _setup(job: Job) -> str:
    """Rows with the same one differ only by their seeds."""
    config = job.plan.config.model_dump(exclude={"seed": True, "evaluation": {"seed"}})
    return digest(config, job.fingerprint.short)
