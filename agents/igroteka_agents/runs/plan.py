"""Settling what a run is to do: which config, in which folder. Nothing is written here."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import Field, JsonValue

from igroteka.support.documents import Document, respell, validate
from igroteka.support.mistakes import BadValue
from igroteka.support.textfiles import read_text
from igroteka_agents.envs import RELEASE, Games, make_duels, make_envs, option_names, resolve_id
from igroteka_agents.fingerprints.fingerprint import Fingerprint
from igroteka_agents.policies.fit import Fit
from igroteka_agents.runs import beginning
from igroteka_agents.runs.algorithm import Algorithm
from igroteka_agents.runs.config import Config, RunConfig
from igroteka_agents.runs.folder import RECORD, check_free, numbered_folders
from igroteka_agents.runs.reports import Report, TrainingReport, read_report
from igroteka_agents.seeds import EVALUATION_SEED
from igroteka_agents.storage.formats import Format
from igroteka_agents.storage.shipped import file_or_shipped

C = TypeVar("C", bound=RunConfig)

FIRST_RELEASE = "0.1.0"


class Record(Document, Generic[C]):
    task: str
    config: C
    versions: dict[str, str]
    begun_by: str = RELEASE
    options: dict[str, JsonValue] | None = None  # of its evaluation, less the task's defaults
    fingerprint: Fingerprint = Fingerprint()
    workers: int = 1  # that it had when it was last trained
    extended: list[int] = Field(default=[])  # the budgets that it had before

    def differences(self, config: C) -> Iterator[tuple[str, Any, Any]]:
        """Each key that differs from its config, with its own value and then the other."""
        stored, names = (
            self.config,
            ((x.algorithm.name, x.algorithm.foreign) for x in (self.config, config)),
        )
        if operator.eq(
            *names
        ):  # so it imports nothing new, and gets the keys that were added since
            stored = stored.resolved(RECORD)
        for key, own, other in _differences(stored.model_dump(), config.model_dump()):
            default_moved = key.endswith(".seed") and (own, other) == (0, EVALUATION_SEED)
            if not (default_moved and self.begun_by == FIRST_RELEASE):
                yield key, own, other


def begun_by_first_release(record: dict[str, Any]) -> dict[str, Any]:
    return record | {"begun_by": FIRST_RELEASE}


@dataclass(frozen=True)
class Plan(Generic[C]):
    kind: "Kind[C]"
    task: str  # the id, which may be a user's variant
    name: str  # of a fresh folder
    config: C
    folder: Path | None  # `None` asks for a fresh one
    record: Record[C] | None  # of this run, if the folder holds it already

    @property
    def resume(self) -> bool:
        return self.record is not None

    def envs(self, options: dict[str, Any]) -> Games:
        """One game, to be asked about."""
        return (make_duels if self.kind.players == 2 else make_envs)(self.task, 1, options)

    def user_files(self) -> dict[str, str]:
        """The text of each file that its options name."""
        trained, judged = map(self.envs, (self.config.env_options, self.config.evaluation_options))
        return trained.user_files | judged.user_files


@dataclass(frozen=True)
class Kind(Generic[C]):
    """What tells a training run from a league or an exploiter."""

    config: type[C]
    format: Format | None  # of its record; without one it cannot be resumed
    report: type[Report]
    shipped: str = ""  # the folder of its configs
    suffix: str = ""  # of a fresh folder's name
    may_change: tuple[str, ...] = (
        "steps",
        "workers",
        "torch_threads",
        "device",
    )  # when it is resumed
    players: int = 1
    in_turns: str | None = None  # the usual learner of a game in turns that has a simulator

    def plan(
        self,
        task: str,
        config_file: Path | None = None,
        out: Path | None = None,
        resume: bool = False,
        options: dict[str, Any] | None = None,
        changes: dict[str, Any] | None = None,
        **flags: Any,
    ) -> Plan[C]:
        """With `resume`, a run that was stopped before it wrote anything simply begins.

        `changes` are values for the config, by dotted key; so are `flags` that are not `None`.
        """
        task = resolve_id(task)
        declared = (make_duels if self.players == 2 else make_envs)(task, 1, {}).task
        name, options = declared.name, options or {}
        flags = {key: x for key, x in flags.items() if x is not None}
        fixed = [*flags, *(respell(f"options.{option}") for option in options)]
        if twice := [key for key in changes or {} if respell(key) in fixed]:
            raise BadValue(f"{twice[0]} is given twice: as a change of the config, and by itself")
        changes = flags | (changes or {})
        folder = (
            next(iter(numbered_folders(name + self.suffix)), None) if resume and not out else out
        )
        record = self._record_in(folder, resume) if folder else None
        if folder and record and config_file is None:
            _check_named_again(record, folder, changes)
            config = record.config.overridden(options, changes, option_names(declared))
        else:
            config = self._new_config(task, declared, config_file, options, changes)
        config = config.resolved("the arguments")
        if folder and record:
            config = self._resumed(record, task, config, folder)
            # Release 0.1.0 took options that had no effect.
            config = config.model_copy(update={"options": declared.without_idle(config.options)})
        return Plan(self, task, name + self.suffix, config, folder, record)

    def read_report(self, folder: Path) -> dict[str, Any] | None:
        return read_report(folder, self.report)

    def _record_in(self, folder: Path, resume: bool) -> Record[C] | None:
        path = folder / RECORD
        if self.format is None and path.exists():
            raise BadValue(f"{folder} already holds a run: choose another --out")
        check_free(folder, resume)
        if self.format is None or not path.exists():
            return None
        return self.parse_record(read_text(path), path)

    def parse_record(self, text: str, path: Path) -> Record[C]:
        assert self.format is not None
        kind: Any = Record.__class_getitem__(self.config)
        return Record.model_construct(**dict(self.format.parse(kind, text, path)))  # which pickles

    def _new_config(
        self, task: str, declared: Any, file: Path | None, options: dict[str, Any], changes: Any
    ) -> C:
        start = changes.get("start")
        inherited = beginning.options_of_start(task, start) if isinstance(start, str) else {}
        if self.players == 2:
            inherited = {k: x for k, x in inherited.items() if k not in declared.solo_options}
        if file is None:
            given = inherited | options | changes
            usual = self.in_turns if declared.takes_turns and declared.redraw else None
            fields = beginning.shipped_fields(declared, self.shipped, given, usual)
            config = validate(self.config, fields, "the config that ships")
        else:
            config = self.config.read(file_or_shipped(Path(file), self.shipped))
            own = beginning.for_network(config.algorithm.model_dump(), changes)
            config = config.model_copy(update={"algorithm": Algorithm(**own)})
            inherited = {name: x for name, x in inherited.items() if name not in config.options}
        config = config.overridden(inherited, {}).overridden(
            options, changes, option_names(declared)
        )
        if config.start is None:
            return config
        kept = {
            respell(key).split(".")[1] for key in changes if respell(key).startswith("algorithm.")
        }
        kept |= config.algorithm.settings.keys() if file else set()
        envs = (make_duels if self.players == 2 else make_envs)(task, 1, config.options)
        algorithm = beginning.with_network_of(config.start, envs, config.algorithm, kept)
        return config.model_copy(update={"algorithm": algorithm})

    def _resumed(self, record: Record[C], task: str, config: C, folder: Path) -> C:
        """The stored config, with those of this one's changes that a run can take."""
        if record.task != task:
            raise BadValue(f"{folder} holds a run of {record.task}, not of {task}")
        for key, before, now in record.differences(config):
            if key not in self.may_change:
                raise BadValue(
                    f"{folder} was started with {key} = {before!r}, not {now!r}; "
                    f"only the {', '.join(self.may_change)} can change when a run is resumed"
                )
        report = config.steps < record.config.steps and self.read_report(folder)
        if report and report["steps"] > config.steps:
            raise BadValue(
                f"{folder} has done {report['steps']:,} steps already: "
                f"a run of {config.steps:,} needs another --out"
            )
        changed = {key: getattr(config, key) for key in (*self.may_change, "algorithm")}
        return record.config.model_copy(update=changed)


TRAINING = Kind(Config, Format("run", (begun_by_first_release,)), TrainingReport)


def _check_named_again(record: Record[Any], folder: Path, changes: dict[str, Any]) -> None:
    """A run may be someone else's, so nothing is imported on its word alone."""
    given = {respell(key) for key in changes}
    foreign = record.config.algorithm.foreign.items()
    if flags := [f"--set algorithm.{k}={x}" for k, x in foreign if f"algorithm.{k}" not in given]:
        raise BadValue(
            f"{folder} needs code that is imported only if you name it: {' '.join(flags)}"
            + "; that of __main__ is in the script that began it" * ("=__main__:" in str(flags))
        )


def plan_training(task: str, **given: Any) -> Plan[Config]:
    """A mistake in the evaluation's options must not wait until training is over."""
    plan = TRAINING.plan(task, **given)
    trained = Fit.of(make_envs(task, 1, plan.config.env_options, render_mode=None))
    evaluated = make_envs(task, 1, plan.config.evaluation_options, render_mode=None)
    trained.check(evaluated, "evaluation.options do not suit the policy")
    return plan


def _differences(before: Any, now: Any, key: str = "") -> Iterator[tuple[str, Any, Any]]:
    if isinstance(before, dict) and isinstance(now, dict):
        for name in before | now:
            yield from _differences(before.get(name), now.get(name), f"{key}.{name}".lstrip("."))
    elif before != now:
        yield key, before, now
