"""One training run, from an empty folder or a checkpoint to its report."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from igroteka.registry import load_task
from igroteka_agents.evaluation import evaluate
from igroteka_agents.files import write_json
from igroteka_agents.policies.loading import POLICY_FILE
from igroteka_agents.progress import progress_bar
from igroteka_agents.training.config import Config, CrossEntropy
from igroteka_agents.training.cross_entropy import CrossEntropyTrainer
from igroteka_agents.training.curve import plot_curve
from igroteka_agents.training.folder import (
    RECORD,
    REPORT,
    RUN_FORMAT,
    claim,
    fresh_folder,
    versions,
)
from igroteka_agents.training.gradient import GradientTrainer
from igroteka_agents.training.history import History, Recorder
from igroteka_agents.training.plan import Plan, RunRecord
from igroteka_agents.training.seeds import held_out_mean
from igroteka_agents.training.trainer import Trainer
from igroteka_agents.watching import Performance, show

BASELINES = ("random", "expert")
GIF_SECONDS = 30


def _trainer(task: str, config: Config) -> Trainer:
    if isinstance(config.algorithm, CrossEntropy):
        return CrossEntropyTrainer(task, config, config.algorithm)
    return GradientTrainer(task, config, config.algorithm)


class Run:
    def __init__(self, plan: Plan, progress: bool = False) -> None:
        """The trainer is built before the folder, so a config that cannot work leaves nothing."""
        self._plan = plan
        self._config = plan.config
        self._progress = progress
        self._stat = load_task(plan.name).main_stat
        self._trainer = _trainer(plan.task, plan.config)
        self.folder: Path = plan.folder or fresh_folder(plan.name)

    def complete(self) -> dict[str, Any]:
        """Do whatever is left to do, and return the report."""
        report = self.folder / REPORT
        with self._trained():
            if not report.exists():
                write_json(report, self._finish())
            return {"folder": str(self.folder), **json.loads(report.read_bytes())}

    def train(self) -> History:
        """Do what is left of the training alone, and return its curves."""
        with self._trained():
            self._trainer.finish(self.folder)
            return self._trainer.history

    @contextlib.contextmanager
    def _trained(self) -> Iterator[None]:
        with contextlib.closing(self._trainer), claim(self.folder, self._plan.resume):
            self._trainer.restore(self.folder)
            if self._trainer.steps < self._config.steps:
                self._write_record()
                (self.folder / REPORT).unlink(missing_ok=True)
                self._train()
            yield

    def _write_record(self) -> None:
        record = RunRecord(task=self._plan.task, config=self._config, versions=versions())
        write_json(self.folder / RECORD, RUN_FORMAT.stamp(record))

    def _train(self) -> None:
        steps, points = self._config.steps, self._config.evaluation.curve_points
        with progress_bar("training", steps, "steps", self._progress, self._trainer.steps) as bar:
            recorder = Recorder(bar, self._stat, steps, self._measure, points)
            self._trainer.train(self.folder, recorder)

    def _measure(self) -> float:
        config, network = self._config, self._trainer.network()
        episodes, options = config.evaluation.curve_episodes, config.evaluation_options
        return held_out_mean(self._plan.task, network, config.seed, episodes, options)

    def _finish(self) -> dict[str, Any]:
        self._trainer.finish(self.folder)
        players = {name: self._evaluate(name) for name in BASELINES}
        players["trained"] = self._evaluate(str(self.folder / POLICY_FILE))
        self._plot({name: players[name]["stats"][self._stat]["mean"] for name in BASELINES})
        self._film()
        return {
            "task": self._plan.task,
            "steps": self._trainer.steps,
            "main_stat": self._stat,
            "curve": self._trainer.history,
            "players": players,
        }

    def _evaluate(self, spec: str) -> dict[str, Any]:
        wanted, options = self._config.evaluation, self._config.evaluation_options
        return evaluate(
            self._plan.task, spec, wanted.episodes, wanted.seed, progress=self._progress, **options
        )

    def _plot(self, levels: dict[str, float]) -> None:
        history = self._trainer.history
        episodes = self._config.evaluation.curve_episodes
        curves = {
            f"the policy, on {episodes} held-out episodes": history["held_out"],
            "episodes that ended in training": history["training"],
        }
        title = f"{self._config.algorithm.name} on {self._plan.task}"
        plot_curve(self.folder / "curve.png", title, f"mean {self._stat}", curves, levels)

    def _film(self) -> None:
        seed, options = self._config.evaluation.seed, self._config.evaluation_options
        episode = Performance(self._plan.task, self.folder, seed, options)
        with contextlib.closing(episode.envs) as envs:
            steps = round(GIF_SECONDS * envs.metadata["render_fps"])
            show(envs, episode.films(), self.folder / "play.gif", steps, progress=self._progress)
