"""What happens between the updates of self-play: lineups, snapshots, measuring and the clock."""

import sys
import time
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import FloatSchedule

from igroteka_agents.league.budget import Budget, can_measure
from igroteka_agents.league.config import LeagueConfig
from igroteka_agents.league.matches import OUTCOME, score_of
from igroteka_agents.league.measuring import Examiner
from igroteka_agents.league.pool import Pool
from igroteka_agents.league.store import Store
from igroteka_agents.training.export import export_network

_FIRST_CHECK_SECONDS = 10.0  # a cautious guess, until one has been timed


class Coach(BaseCallback):
    def __init__(
        self, config: LeagueConfig, store: Store, pool: Pool, examiner: Examiner, bar: Any
    ) -> None:
        super().__init__()
        self._config = config
        self._budget = Budget(config.steps, config.minutes)
        self._store = store
        self._pool = pool
        self._examiner = examiner
        self._bar = bar
        self._updates = 0
        self._spent = 0.0
        self._check_seconds = _FIRST_CHECK_SECONDS

    def take_snapshot(self) -> None:
        if self.model.num_timesteps > self._store.newest.steps:
            self._store.add(self.model, self._seconds)

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._began

    def _on_training_start(self) -> None:
        self._began = time.monotonic() - self._store.newest.seconds

    def _on_rollout_start(self) -> None:
        self._note_progress()
        if self._spent < 1 and self._snapshot_is_due():
            self.take_snapshot()
            self._measure_if_cheap()
            self._announce()
        if self._updates % self._config.opponents.lineup_updates == 0:
            self._pool.line_up(export_network(self.model), self._store.load)
        self._updates += 1

    def _on_step(self) -> bool:
        for match in np.flatnonzero(self.locals["dones"]).tolist():
            self._pool.note(match, score_of(self.locals["infos"][match]["stats"][OUTCOME]))
        return self._spent < 1

    def _on_training_end(self) -> None:
        self._note_progress()
        self.logger.dump(self.model.num_timesteps)

    def _note_progress(self) -> None:
        """Stable-Baselines3's schedules know only steps, so the learning rate is set from here."""
        model = self.model
        self._spent = self._budget.spent(model.num_timesteps, self._seconds)
        model.lr_schedule = FloatSchedule(FloatSchedule(model.learning_rate)(1 - self._spent))
        self._bar.set_postfix_str(f"{model.num_timesteps:,} steps", refresh=False)
        self._bar.update(int(self._spent * self._bar.total) - self._bar.n)

    def _snapshot_is_due(self) -> bool:
        """So many steps apart, and at each quarter, so that a short run has a pool too."""
        last, steps = self._store.newest, self.model.num_timesteps
        quarters = self._budget.quarters
        return steps > last.steps and (
            steps - last.steps >= self._config.opponents.snapshot_steps
            or quarters(steps, self._seconds) > quarters(last.steps, last.seconds)
        )

    def _measure_if_cheap(self) -> None:
        before, measuring = self._seconds, self._store.newest.measuring_seconds
        share = self._config.measuring.time_share
        if can_measure(share, before - measuring, measuring + self._check_seconds):
            self._examiner.spot_check()
            self._check_seconds = self._seconds - before
            measuring += self._check_seconds
            self._store.amend(seconds=self._seconds, measuring_seconds=measuring)

    def _announce(self) -> None:
        newest = self._store.newest
        scores = {name: tally.score for name, tally in newest.results.items()}
        for bot in scores.keys() & self._examiner.bots:
            self.logger.record(f"score/{bot}", scores[bot])
        if not self._bar.disable:
            said = ", ".join(f"{name} {score:.0%}" for name, score in scores.items())
            line = f"{newest.steps:,} steps, {newest.seconds / 60:.1f} min: {said or 'snapshot'}"
            self._bar.write(line, file=sys.stderr)
