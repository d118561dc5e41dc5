"""The loop of every run: update, log, checkpoint and stop; then report."""

import abc
import contextlib
import math
import time
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import Any, Generic

import numpy as np

from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import RELEASE
from igroteka_agents.games import Game
from igroteka_agents.interrupts import deferred_interrupt
from igroteka_agents.learning.checkpoints import Notes
from igroteka_agents.learning.export import ExportError
from igroteka_agents.learning.learner import Learner, Progress
from igroteka_agents.learning.threads import limited_threads
from igroteka_agents.policies.files import POLICY_FILE
from igroteka_agents.policies.network import Network
from igroteka_agents.progress import progress_bar
from igroteka_agents.runs import callbacks
from igroteka_agents.runs.checkpoints import Checkpoints
from igroteka_agents.runs.clock import Clock
from igroteka_agents.runs.folder import (
    LOGS,
    RECORD,
    REPORT,
    claim,
    fresh_folder,
    versions,
)
from igroteka_agents.runs.likeness import check_same_code, fingerprint_of
from igroteka_agents.runs.log import opened_log
from igroteka_agents.runs.plan import C, Plan, Record
from igroteka_agents.runs.spreading import CannotJoin, serve, spread
from igroteka_agents.runs.staffing import check_workers, usual_workers
from igroteka_agents.runs.worker import Worker
from igroteka_agents.storage.keeping import set_aside
from igroteka_agents.storage.writing import is_own_picture, write_json
from igroteka_agents.teams.local import local_team
from igroteka_agents.teams.team import Team

Drawing = Callable[[Path, dict[str, Any]], None]  # of a report, into a file


class Run(abc.ABC, Generic[C]):
    """A kind of run brings its worker, and says what happens between the updates and after them."""

    label: str  # of its progress bar
    checkpoint_seconds = math.inf

    def __init__(
        self,
        plan: Plan[C],
        worker: Callable[..., Worker[C]],
        steps: int,
        progress: bool,
        launched: Team | None = None,
    ) -> None:
        """The learner is built before the folder, so a config that cannot work leaves nothing.

        `launched` are the workers that something else has started for it.
        """
        config = plan.config
        self.plan, self.config, self.budget, self.progress = plan, config, steps, progress
        self.game = Game.of(plan.envs(config.evaluation_options))
        self.fingerprint = fingerprint_of(plan)
        if plan.folder and plan.record:
            check_same_code(plan.folder, plan.record, plan, self.fingerprint)
        name = config.algorithm.learner.checkpoint_name
        begun = plan.folder and plan.record and Checkpoints(plan.folder, name).exist()
        self.worker = worker(plan, Team(), None if begun else config.start)
        self.stat, self._launched = self.worker.stat, launched
        self._workers = launched.size if launched else config.workers
        check_workers(config, self.learner, self._workers or 1)
        self.notes, self._trained_here = Notes.blank(), False
        self.folder: Path = plan.folder or fresh_folder(plan.name)
        self.checkpoints = Checkpoints(self.folder, name)
        self.clock = Clock(self.folder)

    @property
    def learner(self) -> Learner:
        return self.worker.learner

    def complete(self, callback: callbacks.Callback | None = None) -> dict[str, Any]:
        """Do whatever is left to do, but for the pictures, and return the report."""
        with self._trained(callback) as finished:
            if not finished:
                report = self._played() | self.finish()
                self._remove_pictures()
                write_json(self.folder / REPORT, report)
            report = self.plan.kind.read_report(self.folder) or {}
            return {"folder": str(self.folder), **self._played(), **report}

    def close(self) -> None:
        self.worker.envs.close()

    def illustrate(self, report: dict[str, Any], only: Container[str] | None = None) -> None:
        """Draw those of a complete run's pictures that are missing."""
        with limited_threads(self.config.threads):
            for name, draw in self.pictures().items():
                if (only is None or name in only) and not (self.folder / name).exists():
                    draw(self.folder / name, report)

    def train(self) -> None:
        """Do what is left of the training alone."""
        with self._trained(None) as finished:
            if not finished:
                self.save_policy()

    def policy(self) -> Network:
        """A copy of it as it stands, which knows the game that it is for."""
        return self.learner.policy().playing(self.game)

    def restore(self) -> None:
        """Take up what the folder holds."""
        self.notes = self.checkpoints.restore(self.learner) or self.notes

    def remaining(self, steps: int) -> float:
        """The share of the budget that is left after so many steps."""
        return 1 - steps / self.budget

    def covers(self, report: dict[str, Any]) -> bool:
        """Whether the run that wrote it had spent today's budget."""
        return bool(report["steps"] >= self.budget)

    def update(self) -> Progress:
        return self.advance(self.remaining(self.learner.steps))

    def advance(self, remaining: float) -> Progress:
        progress: Progress = self.order("advance", remaining)
        return progress

    def order(self, method: str, *arguments: Any) -> Any:
        """Call it in every worker."""
        self.worker.team.announce((method, arguments))
        return getattr(self.worker, method)(*arguments)

    @abc.abstractmethod
    def observe(self, update: Progress, bar: Any) -> dict[str, float]:
        """Follow an update, and return further figures for the log."""

    def checkpoint(self) -> None:
        self.learner.check_finite()  # before anything is lost
        self.clock.save()
        self.checkpoints.save(self.learner, self.notes)
        self.outdate_report()
        self.policy().save(self.folder / POLICY_FILE)

    def outdate_report(self) -> None:
        """A finished run that is extended keeps its result until it has saved further work."""
        (self.folder / REPORT).unlink(missing_ok=True)

    def save_policy(self) -> None:
        self.policy().save(self.folder / POLICY_FILE)

    def leave_files(self) -> None:
        """A model that an earlier release left, of a learner that leaves none, is out of date."""
        model = self.folder / "model.zip"
        before = model.exists() and model.stat().st_mtime_ns
        self.learner.leave_files(self.folder, self.game)
        if before and self._trained_here and model.stat().st_mtime_ns == before:
            set_aside(model, "is from an earlier point of this run")

    @abc.abstractmethod
    def finish(self) -> dict[str, Any]:
        """Write what a finished run leaves, and return its report."""

    @abc.abstractmethod
    def pictures(self) -> dict[str, Drawing]:
        """What shows a finished run, by the name of its file."""

    def write_record(self) -> None:
        if (form := self.plan.kind.format) is None:
            return
        before = self.plan.record
        extended = before and before.config.steps != self.config.steps and self.learner.steps > 0
        record = Record(
            task=self.plan.task,
            config=self.config,
            versions=versions(),
            begun_by=before.begun_by if before else RELEASE,
            options=self.game.options,
            fingerprint=self.fingerprint,
            workers=self.worker.team.size,
            extended=before.extended + [before.config.steps] * bool(extended) if before else [],
        )
        write_json(self.folder / RECORD, form.stamp(record))

    def _played(self) -> dict[str, Any]:
        """What its figures are of."""
        return {
            "changed_options": self.game.options,
            "seed": self.config.seed,
            "evaluation_seed": self.config.evaluation_seeds.start,
        }

    @contextlib.contextmanager
    def _trained(self, callback: callbacks.Callback | None) -> Iterator[bool]:
        """Tells whether the folder has its report already, and is to be left as it is."""
        with (
            contextlib.closing(self),
            claim(self.folder, self.plan.resume),
            limited_threads(self.config.threads),
        ):
            report = self.plan.kind.read_report(self.folder)
            if not (finished := report is not None and self.covers(report)):
                self._go_on(report["steps"] if report else 0, callback)
            yield finished

    def _go_on(self, reported: int, callback: callbacks.Callback | None) -> None:
        """Never from a point before the work that the folder holds, which would replace it."""
        folder = self.folder
        if (reported or (folder / POLICY_FILE).exists()) and not self.checkpoints.exist():
            raise BadValue(
                f"{folder} has lost its checkpoints, so it cannot go on: "
                "its policy is kept, and a new run needs another --out"
            )
        self.restore()
        if self.learner.steps < reported:
            raise BadValue(
                f"{folder} has lost its checkpoint at {reported:,} steps: "
                f"to replace its results by going on from {self.learner.steps:,}, delete {REPORT}"
            )
        if self.remaining(self.learner.steps) > 0:
            self._trained_here = True
            try:
                with self._staffed():
                    self._train(callback)
            except ExportError as error:
                self.learner.save(
                    file := folder / f"unexported-{self.learner.steps}.npz", self.notes
                )
                raise ExportError(f"{error}. Its weights are in {file}") from None

    @contextlib.contextmanager
    def _staffed(self) -> Iterator[None]:
        """Inside, this process has only its share, and others have the rest."""
        left = int(self.budget * self.remaining(self.learner.steps))
        count = self._workers or usual_workers(self.config, self.learner, left)
        with contextlib.ExitStack() as others:
            try:
                if count > 1:
                    team = self._launched or others.enter_context(local_team(count, serve))
                    whole, self.worker = self.worker, spread(self.worker, team, self.fingerprint)
                    whole.envs.close()
            except CannotJoin:
                if self._workers:
                    raise
                others.close()
            self.write_record()
            self.worker.begin()
            yield

    def _remove_pictures(self) -> None:
        """They show an earlier point."""
        for picture in (self.folder / name for name in self.pictures()):
            if not is_own_picture(picture):
                set_aside(picture, "is not as it was written")
            picture.unlink(missing_ok=True)

    def _train(self, callback: callbacks.Callback | None) -> None:
        learner, first = self.learner, self.learner.steps
        began = saved = time.monotonic()
        self.clock.go_on_from(first)
        label = self.label + f" on {learner.team.size} workers" * (learner.team.size > 1)
        with (
            progress_bar(label, self.budget, "steps", self.progress, first) as bar,
            opened_log(self.folder / LOGS, first) as log,
            deferred_interrupt() as interrupt,
        ):
            while self.remaining(learner.steps) > 0 and not interrupt.is_set():
                if time.monotonic() - saved >= self.checkpoint_seconds and learner.steps > first:
                    self.checkpoint()
                    saved = time.monotonic()
                with self.clock.timing(learner, self.worker.cpu_seconds):
                    update = self.update()
                if self.worker.asked_to_end:
                    interrupt.set()
                bar.update(min(learner.steps, self.budget) - bar.n)
                figures = update.figures | self.observe(update, bar)
                figures["time/fps"] = (learner.steps - first) / (time.monotonic() - began + 1e-9)
                log(figures, learner.steps)
                if callback and _says_stop(self._call(callback, update.scores, figures)):
                    break
            self.checkpoint()

    def _call(
        self, callback: callbacks.Callback, scores: list[float], figures: dict[str, float]
    ) -> object:
        """A slip in it must not cost the work so far."""
        steps = self.learner.steps

        def policy() -> Network:
            if self.learner.steps != steps:
                raise BadValue(
                    "training has gone on since this update: call policy() in the callback"
                )
            return self.policy()

        try:
            return callback(callbacks.Update(steps, scores, figures, policy))
        except Exception:
            self.checkpoint()
            raise


def _says_stop(answer: object) -> bool:
    return answer is False or answer is np.False_
