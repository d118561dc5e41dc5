"""The trainer for Stable-Baselines3's algorithms."""

from pathlib import Path

import igroteka
from igroteka_agents.environments import make_envs
from igroteka_agents.policies.loading import POLICY_FILE
from igroteka_agents.policies.network import Fit, Network
from igroteka_agents.training.checkpoints import Checkpoints, learn, save_model
from igroteka_agents.training.config import DQN, PPO, Config
from igroteka_agents.training.export import export_network, label_model
from igroteka_agents.training.folder import LOGS
from igroteka_agents.training.history import History, Recorder
from igroteka_agents.training.models import build_model, restore_model, use_threads
from igroteka_agents.training.tracking import Tracker, history_of


class GradientTrainer:
    def __init__(self, task: str, config: Config, algorithm: PPO | DQN) -> None:
        options = {"num_threads": use_threads(config.torch_threads), **config.options}
        envs = make_envs(task, config.num_envs, options, autoreset_mode="SameStep")
        self._config = config
        self._algorithm = algorithm
        self._venv = igroteka.sb3_vec_env(envs)
        self._model = build_model(algorithm, self._venv, config.seed)
        label_model(self._model, Fit.of(envs), isinstance(algorithm, PPO) and algorithm.samples)

    @property
    def steps(self) -> int:
        return self._model.num_timesteps

    @property
    def history(self) -> History:
        return history_of(self._model)

    def network(self) -> Network:
        return export_network(self._model)

    def restore(self, folder: Path) -> None:
        if checkpoint := Checkpoints(folder).latest():
            self._model = restore_model(self._algorithm, self._venv, self._config.seed, checkpoint)

    def train(self, folder: Path, recorder: Recorder) -> None:
        steps, seconds = self._config.steps, self._config.checkpoint_seconds
        tracker = Tracker(recorder)
        learn(self._model, steps, tracker, lambda: self._save(folder), seconds, folder / LOGS)

    def finish(self, folder: Path) -> None:
        self.network().save(folder / POLICY_FILE)
        save_model(self._model, folder / "model.zip")

    def close(self) -> None:
        self._venv.close()

    def _save(self, folder: Path) -> None:
        network = self.network()  # refuses a diverged model before anything is lost
        Checkpoints(folder).save(self._model)
        network.save(folder / POLICY_FILE)
