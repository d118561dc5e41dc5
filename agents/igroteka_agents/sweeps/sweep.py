"""Many runs of `train`: tasks x config values x seeds, gathered in one table."""

import contextlib
import dataclasses
import itertools
import json
import math
import re
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from igroteka_agents.envs import BadValue, Mistake, make_envs, resolve_id, user_files
from igroteka_agents.limits import MOST_SWEEP_RUNS
from igroteka_agents.progress import progress_bar
from igroteka_agents.runs.config import Config
from igroteka_agents.runs.folder import REPORT, read_report
from igroteka_agents.runs.plan import Plan, plan_training
from igroteka_agents.storage.writing import atomic_write
from igroteka_agents.sweeps.results import Row, earlier_rows, write_results
from igroteka_agents.workers import Failure, Workers


@dataclasses.dataclass(frozen=True)
class Job:
    task: str  # as it was named, so that a variant's module is imported
    plan: Plan[Config]
    texts: dict[str, str]  # of the files that its options name
    elsewhere: bool  # it runs with no sight of this disk
    pictures: bool


def sweep(
    tasks: Sequence[str],
    seeds: Sequence[int],
    values: Mapping[str, Sequence[Any]],
    out: Path,
    workers: Workers,
    progress: bool = False,
    **shared: Any,
) -> dict[str, Any]:
    """`values` are by dotted config key, and `shared` goes to every `plan_training`.

    A run that `out` already holds is finished, or left as it is.
    """
    if (count := len(tasks) * len(seeds) * math.prod(map(len, values.values()))) > MOST_SWEEP_RUNS:
        raise BadValue(f"the sweep has {count:,} runs, and the limit is {MOST_SWEEP_RUNS:,}")
    grid = [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]
    rows = [row_of(out, *each) for each in itertools.product(tasks, grid, seeds)]
    if len({row["folder"].lower() for row in rows}) < len(rows):
        raise BadValue("a task, a seed or a value is given twice")
    earlier_rows(out)  # a folder that is another's is refused before the work, not after it
    with progress_bar("sweep", len(rows), "runs", progress) as bar:
        if not carry_out(rows, workers, bar, shared, pictures=True):
            raise BadValue(rows[0]["error"])
    out.mkdir(parents=True, exist_ok=True)
    return write_results(out, rows)


def row_of(out: Path, task: str, values: Row, seed: int, name: str | None = None) -> Row:
    words = [f"{key.rpartition('.')[2]}={value}" for key, value in values.items()]
    names = task, name or ",".join(words) or "default", f"seed-{seed}"
    folder = out.joinpath(*(re.sub(r"[^\w.,=+-]+", "_", each) for each in names))
    return {"task": task, "values": values, "seed": seed, "folder": str(folder)}


def carry_out(rows: Sequence[Row], workers: Workers, bar: Any, shared: Row, pictures: bool) -> bool:
    """Give each row its result or its `error`. Tells whether any could be planned."""
    jobs, due = [], []
    for row in rows:
        with _failing(row):
            job = _job(row, workers.ray is not None, pictures, shared)
            report = read_report(Path(row["folder"]))
            jobs.append((row, job))
            due += [(row, job)] * (not report or report["steps"] < job.plan.config.steps)
    bar.update((len(rows) - len(due)) * bool(jobs))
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
                _note_result(row, job.plan.config)
    return bool(jobs)


@contextlib.contextmanager
def _failing(row: Row) -> Iterator[None]:
    """A mistake inside fails this run alone."""
    try:
        yield
    except Mistake as error:
        row["error"] = Failure.of(error).cause


def _job(row: Row, elsewhere: bool, pictures: bool, shared: Row) -> Job:
    changes, out = {"torch_threads": 1} | row["values"], Path(row["folder"])
    plan = plan_training(
        row["task"], seed=row["seed"], out=out, resume=True, changes=changes, **shared
    )
    texts: dict[str, str] = {}
    for options in (plan.config.env_options, plan.config.evaluation_options):
        texts |= make_envs(plan.task, 1, options).user_files
    return Job(row["task"], plan, texts, elsewhere, pictures)


def _train(job: Job) -> dict[str, bytes]:
    """Returns the files of a run that was made elsewhere."""
    from igroteka_agents.runs.training import Training

    resolve_id(job.task)
    with user_files.provided(job.texts), tempfile.TemporaryDirectory() as scratch:
        plan, folder = job.plan, Path(scratch)
        if job.elsewhere:
            plan = dataclasses.replace(plan, folder=folder, resume=False)
        run = Training(plan)
        report = run.complete()
        if job.pictures:
            run.illustrate(report)
        files = [file for file in folder.rglob("[!.]*") if file.is_file()]
        return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _unpack(files: dict[str, bytes], folder: Path) -> None:
    """The run's record goes first and its report last, as when it is made in place."""
    for name in sorted(files, key=lambda name: (name != "run.json", name == REPORT)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(folder / name) as file:
            file.write(files[name])


def _note_result(row: Row, config: Config) -> None:
    """Rows with the same `setup` differ only by their seeds."""
    folder = Path(row["folder"])
    report = read_report(folder) or {}
    try:
        stat = report["main_stat"]
        means = {name: each["stats"][stat]["mean"] for name, each in report["players"].items()}
    except (LookupError, TypeError, AttributeError):
        raise BadValue(f"{folder / REPORT}: is not a training run's report") from None
    setup = json.dumps(config.model_dump(exclude={"seed"}), sort_keys=True).encode()
    row |= {"steps": report["steps"], "stat": stat, **means, "setup": f"{zlib.crc32(setup):08x}"}
