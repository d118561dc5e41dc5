"""Following a Stable-Baselines3 model as it learns."""

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback

from igroteka_agents.training.history import History, Recorder, blank_history


def history_of(model: BaseAlgorithm) -> History:
    """The points so far. They live on the model, so a checkpoint includes them."""
    history: History = vars(model).setdefault("igroteka_history", blank_history())
    return history


class Tracker(BaseCallback):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder
        self._recent: list[float] = []

    def _on_step(self) -> bool:
        infos = self.locals["infos"]
        ended = np.flatnonzero(self.locals["dones"])
        self._recent += [infos[lane]["stats"][self._recorder.stat] for lane in ended]
        self._recorder.advance(self.num_timesteps)
        return True

    def _on_rollout_start(self) -> None:
        model = self.model
        noted = self._recorder.note(history_of(model), model.num_timesteps, self._recent)
        for name, value in noted.items():
            self.logger.record(name, value)

    def _on_training_end(self) -> None:
        self._on_rollout_start()
        self.logger.dump(self.model.num_timesteps)
