"""What each process of a run has: some of its lanes, and a learner."""

import time
from typing import Generic

from igroteka_agents.envs import Envs
from igroteka_agents.learning.learner import Learner, Progress
from igroteka_agents.learning.threads import limited_threads
from igroteka_agents.runs.plan import C, Plan
from igroteka_agents.teams.team import PATIENCE, Team

STARTING_SECONDS = 120.0  # that a worker may take longer than the others to import and to compile


class Worker(Generic[C]):
    """A kind of run has a subclass, which brings its envs."""

    def __init__(self, plan: Plan[C], team: Team, start: str | None = None) -> None:
        self.plan, self.config, self.team = plan, plan.config, team
        self.envs, self.stat, seed = self.prepare()
        self.asked_to_end = False  # by a signal to any of the others
        self._others_seconds, self._patience = 0.0, STARTING_SECONDS
        with team.joined(), limited_threads(self.config.threads):
            given = {"stat": self.stat, "start": start}
            self.learner: Learner = self.config.new_learner(self.envs, seed, **given)

    def prepare(self) -> tuple[Envs, str, int]:
        """Its envs, the stat that scores their episodes, and the learner's seed."""
        raise NotImplementedError

    def begin(self) -> None:
        """Before its first update, when the learner stands where the run goes on."""

    def advance(self, remaining: float) -> Progress:
        with self.team.patient(self._patience):
            progress = self.learner.advance(remaining)
        self._patience = PATIENCE
        news = self.team.gather((self.asked_to_end, time.process_time()))
        if not self.team.rank:
            self.asked_to_end = any(asked for asked, _ in news)
            self._others_seconds = sum(seconds for _, seconds in news[1:])
        return progress

    def cpu_seconds(self) -> float:
        """Of all workers, as the leader knows it."""
        return time.process_time() + self._others_seconds
