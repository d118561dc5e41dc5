"""Spreading a run over several workers. The process that has the folder leads the others."""

import contextlib
import pickle
from dataclasses import dataclass
from typing import Any

import cloudpickle

from igroteka.support import user_files
from igroteka.support.mistakes import BadValue, Mistake
from igroteka_agents import names
from igroteka_agents.envs import registration, take_up
from igroteka_agents.fingerprints.fingerprint import Fingerprint
from igroteka_agents.interrupts import handled_endings
from igroteka_agents.learning.threads import limited_threads
from igroteka_agents.runs.likeness import fingerprint_of
from igroteka_agents.runs.plan import Plan
from igroteka_agents.runs.worker import STARTING_SECONDS, Worker
from igroteka_agents.teams.team import Team, WorkerFailed


class CannotJoin(BadValue):
    """A new process cannot make the run that its leader has."""


@dataclass(frozen=True)
class _Job:
    """All that a worker needs, as it may see neither the leader's script nor its disk."""

    kind: type[Worker[Any]]
    plan: Plan[Any]
    fingerprint: Fingerprint
    registration: Any
    texts: dict[str, str]
    classes: dict[str, Any]
    state: dict[str, Any] | None  # of the learner, unless it is as it was built
    steps: int

    def worker(self, team: Team) -> Worker[Any]:
        worker = self.kind(self.plan, team)
        if self.state is not None:
            worker.learner.take_over(self.state, self.steps)
        return worker


def spread(whole: Worker[Any], team: Team, fingerprint: Fingerprint) -> Worker[Any]:
    """The leader's share of what one worker had, once all others have theirs."""
    plan, learner, foreign = whole.plan, whole.learner, whole.config.algorithm.foreign.values()
    if registration(plan.task).kwargs["task"].startswith("__main__:"):
        raise CannotJoin("another worker cannot import a game from the script: put it in a module")
    job = _Job(
        type(whole),
        plan,
        fingerprint,
        registration(plan.task),
        plan.user_files(),
        {name: names.given[name] for name in foreign if name in names.given},
        learner.state_dict() if learner.steps or learner.has_start else None,
        learner.steps,
    )
    try:
        sent = cloudpickle.dumps(job)
    except (pickle.PicklingError, TypeError) as error:
        raise CannotJoin(f"the learner cannot be sent to another worker: {error}") from None
    own = job.worker(team)
    own.learner.policy()  # the first export is slow, and the others are still starting
    with team.patient(STARTING_SECONDS):
        team.announce(sent)
        if cause := next(filter(None, team.gather("")), None):
            raise CannotJoin(cause)
    return own


def serve(team: Team) -> None:
    """What the others do, until the leader has no more orders."""
    if (sent := team.announce()) is None:
        return
    with contextlib.ExitStack() as stack:
        try:
            worker, cause = _joined(pickle.loads(sent), team, stack), ""
        except (Mistake, ImportError) as error:
            cause = f"another worker cannot make this run: {error}"
        with team.patient(STARTING_SECONDS):
            if any(team.gather(cause)):
                return
        # The leader saves when it is told, and needs every worker until the update is over.
        with handled_endings(lambda *_: setattr(worker, "asked_to_end", True)):
            try:
                while (order := team.announce()) is not None:
                    method, arguments = order
                    getattr(worker, method)(*arguments)
            except WorkerFailed:
                if worker.asked_to_end:  # and so the leader has gone
                    raise KeyboardInterrupt from None
                raise


def _joined(job: _Job, team: Team, stack: contextlib.ExitStack) -> Worker[Any]:
    take_up(job.registration)
    names.given.update(job.classes)
    stack.enter_context(user_files.provided(job.texts))
    stack.enter_context(limited_threads(job.plan.config.threads))
    job.fingerprint.check_worker(fingerprint_of(job.plan))
    (worker := job.worker(team)).begin()
    return worker
