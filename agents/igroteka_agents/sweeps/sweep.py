"""Many runs of `train`: tasks x config values x seeds, gathered in one table."""

import csv
import dataclasses
import io
import itertools
import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from igroteka_agents.envs import BadValue, Mistake, make_envs, resolve_id, user_files
from igroteka_agents.evaluation.statistics import Figure, figure, over_runs
from igroteka_agents.progress import progress_bar
from igroteka_agents.runs.config import Config
from igroteka_agents.runs.folder import REPORT
from igroteka_agents.runs.plan import Plan, plan_training
from igroteka_agents.storage.writing import atomic_write, write_json
from igroteka_agents.workers import Failure, Workers

Row = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Job:
    task: str  # as it was named, so that a variant's module is imported
    plan: Plan[Config]
    texts: dict[str, str]  # of the files that its options name
    elsewhere: bool  # it runs with no sight of this disk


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
    grid = [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]
    rows = [
        {
            "task": task,
            "values": chosen,
            "seed": seed,
            "folder": str(out / _place(task, chosen, seed)),
        }
        for task, chosen, seed in itertools.product(tasks, grid, seeds)
    ]
    if len({row["folder"].lower() for row in rows}) < len(rows):
        raise BadValue("a task, a seed or a value is given twice")
    jobs = [(row, job) for row in rows if (job := _job(row, workers.ray is not None, shared))]
    if not jobs:
        raise BadValue(rows[0]["error"])
    due = [(row, job) for row, job in jobs if not _is_finished(job.plan)]
    out.mkdir(parents=True, exist_ok=True)
    with progress_bar("sweep", len(jobs), "runs", progress, len(jobs) - len(due)) as bar:
        for place, result in workers.spread(_carry_out, [job for _, job in due]):
            row = due[place][0]
            if isinstance(result, Failure):
                row["error"] = result.cause
            else:
                _unpack(result, Path(row["folder"]))
            bar.update()
    return _gather(out, rows)


def _place(task: str, values: Row, seed: int) -> Path:
    words = [f"{key.rpartition('.')[2]}={value}" for key, value in values.items()]
    names = task, ",".join(words) or "default", f"seed-{seed}"
    return Path(*(re.sub(r"[^\w.,=+-]+", "_", name) for name in names))


def _job(row: Row, elsewhere: bool, shared: Row) -> Job | None:
    """A combination that cannot be planned has failed already."""
    changes = {"torch_threads": 1} | row["values"]
    try:
        plan = plan_training(
            row["task"],
            seed=row["seed"],
            out=Path(row["folder"]),
            resume=True,
            changes=changes,
            **shared,
        )
    except Mistake as error:
        row["error"] = Failure.of(error).cause
        return None
    texts: dict[str, str] = {}
    for options in (plan.config.env_options, plan.config.evaluation_options):
        texts |= make_envs(plan.task, 1, options).user_files
    return Job(row["task"], plan, texts, elsewhere)


def _is_finished(plan: Plan[Config]) -> bool:
    report = Path(plan.folder or "") / REPORT
    return report.exists() and json.loads(report.read_bytes())["steps"] >= plan.config.steps


def _carry_out(job: Job) -> dict[str, bytes]:
    """Returns the files of a run that was made elsewhere."""
    from igroteka_agents.runs.training import Training

    resolve_id(job.task)
    with user_files.provided(job.texts), tempfile.TemporaryDirectory() as scratch:
        plan, folder = job.plan, Path(scratch)
        if job.elsewhere:
            plan = dataclasses.replace(plan, folder=folder, resume=False)
        Training(plan).complete()
        files = [file for file in folder.rglob("[!.]*") if file.is_file()]
        return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _unpack(files: dict[str, bytes], folder: Path) -> None:
    """The run's record goes first and its report last, as when it is made in place."""
    for name in sorted(files, key=lambda name: (name != "run.json", name == REPORT)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(folder / name) as file:
            file.write(files[name])


def _gather(out: Path, rows: list[Row]) -> dict[str, Any]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        if "error" not in row:
            report = json.loads((Path(row["folder"]) / REPORT).read_bytes())
            row |= {"steps": report["steps"], "stat": (stat := report["main_stat"])}
            row |= {name: each["stats"][stat]["mean"] for name, each in report["players"].items()}
            groups.setdefault(str(Path(row["folder"]).parent), []).append(row)
    table = [
        {
            **{key: runs[0].get(key) for key in ("task", "values", "stat", "random", "expert")},
            "seeds": len(runs),
            "trained": _over_seeds([run["trained"] for run in runs]),
        }
        for runs in groups.values()
    ]
    result = {"folder": str(out), "table": table, "runs": rows}
    result["failed"] = [row for row in rows if "error" in row]
    write_json(out / "results.json", result)
    _write_csv(out / "results.csv", rows)
    return result


def _over_seeds(means: list[float]) -> Figure:
    return {**figure(means), "ci95": list(over_runs(means)[1:])}


def _write_csv(path: Path, rows: list[Row]) -> None:
    results = ("seed", "steps", "stat", "trained", "random", "expert", "error", "folder")
    text = io.StringIO()
    writer = csv.DictWriter(text, ("task", *rows[0]["values"], *results), extrasaction="ignore")
    writer.writeheader()
    writer.writerows(row | row["values"] for row in rows)
    with atomic_write(path) as file:
        file.write(text.getvalue().encode())
