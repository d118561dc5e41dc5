"""A league: a run against a pool of its own snapshots, which it takes and measures as it goes."""

import functools
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from igroteka_agents.envs import native
from igroteka_agents.games import described
from igroteka_agents.league.budget import QUARTERS, Budget, can_measure
from igroteka_agents.league.config import LeagueConfig
from igroteka_agents.league.measuring import Examiner
from igroteka_agents.league.plots import plot_ratings, plot_scores
from igroteka_agents.league.pool import Opponent
from igroteka_agents.league.results import Ledger
from igroteka_agents.league.snapshots import Snapshots
from igroteka_agents.league.sparring import Sparring
from igroteka_agents.learning.learner import Progress
from igroteka_agents.runs.plan import Plan
from igroteka_agents.runs.run import Drawing, Run
from igroteka_agents.teams.team import Team

_FIRST_CHECK_SECONDS = 10.0  # a cautious guess, until one has been timed


class League(Run[LeagueConfig]):
    label = "self-play"
    worker: Sparring

    def __init__(
        self, plan: Plan[LeagueConfig], progress: bool = False, launched: Team | None = None
    ) -> None:
        config = plan.config
        self._limits = Budget(config.steps, config.minutes)
        super().__init__(plan, Sparring, config.steps, progress, launched)
        self.snapshots = Snapshots(self.folder, self.game, self.checkpoints)
        self._examiner = Examiner(
            plan.task, config, native(self.worker.envs).task.bots, self.snapshots
        )
        self._check_seconds = _FIRST_CHECK_SECONDS
        self._updates = 0
        self._began: float | None = None  # by the clock, had it never been stopped

    def restore(self) -> None:
        if not self.snapshots.recover(self.learner):
            self.write_record()
            self.snapshots.add(self.learner, seconds=0.0)

    def remaining(self, steps: int) -> float:
        return 1 - self._limits.spent(steps, self._seconds)

    def covers(self, report: dict[str, Any]) -> bool:
        return self._limits.spent(report["steps"], report["seconds"]) >= 1

    def update(self) -> Progress:
        if self._began is None:
            self._began = time.monotonic() - self._seconds
        self.worker.pool.form = self.snapshots.table.form
        due = self._updates % self.config.opponents.lineup_updates == 0
        if due and not self.config.plays_itself:
            drawn = self.worker.pool.draw_snapshots(self.snapshots.load)
            self.order("line_up", Opponent(None, self.learner.policy()), drawn)
        self._updates += 1
        return super().update()

    def observe(self, update: Progress, bar: Any) -> dict[str, float]:
        if self.config.minutes:
            minutes = f"{self._seconds / 60:.1f} of at most {self.config.minutes:g} min"
            bar.set_postfix_str(minutes, refresh=False)
        if not (self.remaining(self.learner.steps) > 0 and self._snapshot_is_due()):
            return {}
        self.checkpoint()
        self._measure_if_cheap()
        newest = self.snapshots.newest
        scores = {name: tally.score for name, tally in newest.results.items()}
        if self.progress:
            said = ", ".join(f"{name} {score:.0%}" for name, score in scores.items())
            line = f"{newest.steps:,} steps, {newest.seconds / 60:.1f} min: {said or 'snapshot'}"
            bar.write(line, file=sys.stderr)
        return {f"score/{bot}": scores[bot] for bot in self._examiner.bots if bot in scores}

    def checkpoint(self) -> None:
        if self.learner.steps > self.snapshots.newest.steps:
            self.clock.save()
            self.snapshots.add(self.learner, self._seconds)
            self.outdate_report()

    def save_policy(self) -> None:
        self.snapshots.publish()

    def finish(self) -> dict[str, Any]:
        table, newest = self.snapshots.table, self.snapshots.newest
        self.leave_files()
        quarter = table.nearest(newest.steps / QUARTERS)
        results = self._examiner.final(quarter, self.progress)
        return {
            "task": self.plan.task,
            **newest.model_dump(exclude={"results"}),
            "snapshots": len(table.snapshots),
            "quarter": quarter.name,
            "matches": self.config.measuring.final_matches,
            "results": results,
            "elo": table.ratings()[newest.name],
        }

    def pictures(self) -> dict[str, Drawing]:
        plots = {"rating.png": plot_ratings, "scores.png": plot_scores}
        return {name: functools.partial(self._plot, plot) for name, plot in plots.items()}

    def _plot(self, plot: Callable[..., None], path: Path, _: object) -> None:
        game = f"{described(self.plan.task, self.game.options)}, seed {self.config.seed}"
        plot(path, game, Ledger.load(self.folder), self._examiner.bots)

    @property
    def _seconds(self) -> float:
        if self._began is None:
            return self.snapshots.newest.seconds
        return time.monotonic() - self._began

    def _snapshot_is_due(self) -> bool:
        """So many steps apart, and at each quarter, so that a short run has a pool too."""
        last, steps, quarters = self.snapshots.newest, self.learner.steps, self._limits.quarters
        far = steps - last.steps >= self.config.opponents.snapshot_steps
        quarter = quarters(steps, self._seconds) > quarters(last.steps, last.seconds)
        return far or quarter

    def _measure_if_cheap(self) -> None:
        before, measuring = self._seconds, self.snapshots.newest.measuring_seconds
        share = self.config.measuring.time_share
        if can_measure(share, before - measuring, measuring + self._check_seconds):
            self._examiner.spot_check()
            for name, draw in self.pictures().items():
                draw(self.folder / name, {})
            self._check_seconds = self._seconds - before
            measuring += self._check_seconds
            self.snapshots.amend(seconds=self._seconds, measuring_seconds=measuring)
