"""Settling what `train` is to do: which config, in which folder. Nothing is written here."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from igroteka.documents import Document
from igroteka.registry import resolve_id
from igroteka_agents.environments import make_envs, native
from igroteka_agents.policies.network import Fit
from igroteka_agents.training.config import Config, read_config, shipped_config
from igroteka_agents.training.folder import check_free, newest_folder, read_record


class RunRecord(Document):
    task: str
    config: Config
    versions: dict[str, str]


@dataclass(frozen=True)
class Plan:
    task: str  # the id, which may be a user's variant
    name: str  # the short name of the built-in task
    config: Config
    folder: Path | None  # `None` asks for a fresh one
    resume: bool  # whether the folder holds this run already


def plan_run(
    task: str,
    config_file: Path | None = None,
    steps: int | None = None,
    seed: int | None = None,
    options: dict[str, Any] | None = None,
    out: Path | None = None,
    resume: bool = False,
    changes: dict[str, Any] | None = None,
) -> Plan:
    """With `resume`, a run that was stopped before it wrote anything simply begins.

    `changes` are values for the config, by dotted key.
    """
    task = resolve_id(task)
    name = native(make_envs(task, 1, {})).task.name
    folder = newest_folder(name) if resume and out is None else out
    record = None
    if folder is not None:
        check_free(folder, resume)
        record = read_record(folder, RunRecord)
    if config_file is not None:
        config = read_config(config_file)
    else:
        config = record.config if record else shipped_config(name)
    config = config.overridden(steps, seed, options or {}, changes or {})
    if record is not None:
        check_same_run(record, task, config, folder, ("steps", "torch_threads"))
    _check_options(task, config)
    return Plan(task, name, config, folder, resume=record is not None)


def check_same_run(
    record: Any, task: str, config: Document, folder: object, may_change: tuple[str, ...]
) -> None:
    """`record` has the task and the config that the run in `folder` was started with."""
    if record.task != task:
        raise ValueError(f"{folder} holds a run of {record.task}, not of {task}")
    for key, before, now in _differences(record.config.model_dump(), config.model_dump()):
        if key not in may_change:
            raise ValueError(
                f"{folder} was started with {key} = {before!r}, not {now!r}; "
                f"only the {', '.join(may_change)} can change when a run is resumed"
            )


def _differences(before: Any, now: Any, key: str = "") -> Iterator[tuple[str, Any, Any]]:
    if isinstance(before, dict) and isinstance(now, dict):
        for name in before | now:
            yield from _differences(before.get(name), now.get(name), f"{key}.{name}".lstrip("."))
    elif before != now:
        yield key, before, now


def _check_options(task: str, config: Config) -> None:
    """A mistake in the evaluation's options must not wait until training is over."""
    trained = Fit.of(make_envs(task, 1, config.options, render_mode=None))
    evaluated = make_envs(task, 1, config.evaluation_options, render_mode=None)
    trained.check(evaluated, "evaluation.options do not suit the policy")
