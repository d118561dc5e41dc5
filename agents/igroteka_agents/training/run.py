"""One training run, from an empty folder or a checkpoint to its report."""

import contextlib
import json
from pathlib import Path
from statistics import fmean
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm

import igroteka
from igroteka_agents.environments import Envs, make_envs, native
from igroteka_agents.evaluation import evaluate, evaluation_envs, play_episodes
from igroteka_agents.files import write_json
from igroteka_agents.policies.loading import POLICY_FILE
from igroteka_agents.policies.network import Fit
from igroteka_agents.progress import progress_bar
from igroteka_agents.training.checkpoints import Checkpoints, learn, save_model
from igroteka_agents.training.config import PPO
from igroteka_agents.training.curve import plot_curve
from igroteka_agents.training.export import export_network, label_model
from igroteka_agents.training.folder import (
    RECORD,
    REPORT,
    RUN_FORMAT,
    claim,
    fresh_folder,
    versions,
)
from igroteka_agents.training.models import build_model, restore_model, stream_seed, use_threads
from igroteka_agents.training.plan import Plan, RunRecord
from igroteka_agents.training.tracking import Tracker, history_of
from igroteka_agents.watching import Performance, show

BASELINES = ("random", "expert")
GIF_SECONDS = 30

_CURVE_STREAM = -1  # training's streams are its step counts


class Run:
    def __init__(self, plan: Plan, progress: bool = False) -> None:
        """The model is built before the folder, so a config that cannot work leaves nothing."""
        config = plan.config
        options = {"num_threads": use_threads(config.torch_threads), **config.options}
        self._plan = plan
        self._config = config
        self._progress = progress
        envs = make_envs(plan.task, config.num_envs, options, autoreset_mode="SameStep")
        self._stat: str = native(envs).task.main_stat
        self._venv = igroteka.sb3_vec_env(envs)
        self._model = self._new_model(envs)
        self.folder: Path = plan.folder or fresh_folder(plan.name)
        self._checkpoints = Checkpoints(self.folder)

    def complete(self) -> dict[str, Any]:
        """Do whatever is left to do, and return the report."""
        with contextlib.closing(self._venv), claim(self.folder, self._plan.resume):
            config, report = self._config, self.folder / REPORT
            if checkpoint := self._checkpoints.latest():
                self._model = restore_model(config.algorithm, self._venv, config.seed, checkpoint)
            if self._model.num_timesteps < config.steps:
                self._write_record()
                report.unlink(missing_ok=True)
                self._train()
            if not report.exists():
                write_json(report, self._finish())
            return {"folder": str(self.folder), **json.loads(report.read_bytes())}

    def _new_model(self, envs: Envs) -> BaseAlgorithm:
        algorithm = self._config.algorithm
        model = build_model(algorithm, self._venv, self._config.seed)
        label_model(model, Fit.of(envs), samples=isinstance(algorithm, PPO) and algorithm.samples)
        return model

    def _write_record(self) -> None:
        record = RunRecord(task=self._plan.task, config=self._config, versions=versions())
        write_json(self.folder / RECORD, RUN_FORMAT.stamp(record))

    def _train(self) -> None:
        model, config = self._model, self._config
        steps, points = config.steps, config.evaluation.curve_points
        with progress_bar("training", steps, "steps", self._progress, model.num_timesteps) as bar:
            tracker = Tracker(bar, self._stat, steps, self._measure, points)
            logs = self.folder / "tensorboard"
            learn(model, steps, tracker, self._save, config.checkpoint_seconds, logs)

    def _save(self) -> None:
        network = export_network(self._model)  # refuses a diverged model before anything is lost
        self._checkpoints.save(self._model)
        network.save(self.folder / POLICY_FILE)

    def _measure(self) -> float:
        """A point of the curve, on episodes that neither training nor the report plays."""
        episodes = self._config.evaluation.curve_episodes
        first = stream_seed(self._config.seed, _CURVE_STREAM)
        envs = evaluation_envs(self._plan.task, episodes, self._config.evaluation_options)
        with contextlib.closing(envs):
            policy = export_network(self._model).policy(envs)
            played = play_episodes(envs, policy, range(first, first + episodes))
            return fmean(episode["stats"][self._stat] for episode in played)

    def _finish(self) -> dict[str, Any]:
        network = export_network(self._model)
        network.save(self.folder / POLICY_FILE)
        save_model(self._model, self.folder / "model.zip")
        players = {name: self._evaluate(name) for name in BASELINES}
        players["trained"] = self._evaluate(str(self.folder / POLICY_FILE))
        self._plot({name: players[name]["stats"][self._stat]["mean"] for name in BASELINES})
        self._film()
        return {
            "task": self._plan.task,
            "steps": self._model.num_timesteps,
            "main_stat": self._stat,
            "curve": history_of(self._model),
            "players": players,
        }

    def _evaluate(self, spec: str) -> dict[str, Any]:
        wanted, options = self._config.evaluation, self._config.evaluation_options
        return evaluate(
            self._plan.task, spec, wanted.episodes, wanted.seed, progress=self._progress, **options
        )

    def _plot(self, levels: dict[str, float]) -> None:
        history = history_of(self._model)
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
