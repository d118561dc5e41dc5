"""One league, from an empty folder or its last snapshot to its report."""

import contextlib
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from igroteka_agents.environments import native
from igroteka_agents.files import write_json
from igroteka_agents.league.budget import QUARTERS, Budget
from igroteka_agents.league.coach import Coach
from igroteka_agents.league.learner import new_learner
from igroteka_agents.league.measuring import Examiner
from igroteka_agents.league.plan import LEAGUE_FORMAT, LeaguePlan, LeagueRecord
from igroteka_agents.league.pool import Pool
from igroteka_agents.league.store import Store
from igroteka_agents.league.table import Snapshot
from igroteka_agents.progress import progress_bar
from igroteka_agents.training.checkpoints import learn, save_model
from igroteka_agents.training.folder import LOGS, RECORD, REPORT, claim, fresh_folder, versions
from igroteka_agents.training.models import restore_model
from igroteka_agents.training.seeds import stream_seed


class League:
    def __init__(self, plan: LeaguePlan, progress: bool = False) -> None:
        """The model is built before the folder, so a config that cannot work leaves nothing."""
        config = plan.config
        self._plan = plan
        self._config = config
        self._progress = progress
        self._pool = Pool(config.opponents, config.matches)
        learner = new_learner(plan.task, config, lambda _: self._pool, config.seed)
        self._model, self._envs, self._venv = learner
        self.folder: Path = plan.folder or fresh_folder(plan.name)
        self._store = Store(self.folder)
        self._examiner = Examiner(plan.task, config, native(self._envs).task.bots, self._store)

    def complete(self) -> dict[str, Any]:
        """Do whatever is left to do, and return the report."""
        report = self.folder / REPORT
        with self._trained():
            if not report.exists():
                write_json(report, self._finish())
            return {"folder": str(self.folder), **json.loads(report.read_bytes())}

    def train(self) -> list[Snapshot]:
        """Do what is left of the training alone, and return the snapshots."""
        with self._trained():
            return self._store.table.snapshots

    @contextlib.contextmanager
    def _trained(self) -> Iterator[None]:
        with contextlib.closing(self._venv), claim(self.folder, self._plan.resume):
            self._open()
            newest = self._store.newest
            budget = Budget(self._config.steps, self._config.minutes)
            if budget.spent(newest.steps, newest.seconds) < 1:
                self._write_record()
                (self.folder / REPORT).unlink(missing_ok=True)
                self._train()
            yield

    def _open(self) -> None:
        config = self._config
        if checkpoint := self._store.recover():
            self._model = restore_model(config.algorithm, self._venv, config.seed, checkpoint)
        else:
            self._write_record()
            self._store.add(self._model, seconds=0.0)

    def _write_record(self) -> None:
        record = LeagueRecord(task=self._plan.task, config=self._config, versions=versions())
        write_json(self.folder / RECORD, LEAGUE_FORMAT.stamp(record))

    def _train(self) -> None:
        model, config, newest = self._model, self._config, self._store.newest
        self._pool.join(self._envs, self._store.table.form, stream_seed(config.seed, newest.steps))
        percent = int(
            100 * Budget(config.steps, config.minutes).spent(newest.steps, newest.seconds)
        )
        with progress_bar("self-play", 100, "%", self._progress, percent) as bar:
            coach = Coach(config, self._store, self._pool, self._examiner, bar)
            learn(model, config.steps, coach, coach.take_snapshot, math.inf, self.folder / LOGS)

    def _finish(self) -> dict[str, Any]:
        table, newest = self._store.table, self._store.newest
        save_model(self._model, self.folder / "model.zip")
        quarter = table.nearest(newest.steps / QUARTERS)
        results = self._examiner.final(quarter, self._progress)
        return {
            "task": self._plan.task,
            **newest.model_dump(exclude={"results"}),
            "snapshots": len(table.snapshots),
            "quarter": quarter.name,
            "matches": self._config.measuring.final_matches,
            "results": results,
            "elo": table.ratings()[newest.name],
        }
