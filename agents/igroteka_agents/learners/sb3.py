"""Stable-Baselines3's PPO, MaskablePPO and DQN, taken one update at a time."""

import io
import json
import math
import pickle
import re
import textwrap
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import sb3_contrib
import stable_baselines3 as sb3
import torch
from pydantic import BaseModel, Field, NonNegativeInt
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import KVWriter, Logger, filter_excluded_keys
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.utils import LinearSchedule

from igroteka_agents.envs import BadValue, Envs, check_memory, hash_seed, sb3_vec_env
from igroteka_agents.evaluation.seeds import MAX_SEED, stream_seed
from igroteka_agents.games import Game
from igroteka_agents.learners.devices import torch_device
from igroteka_agents.learners.inputs import shown_places
from igroteka_agents.learners.interface import History, Notes, Remaining, Update, diverged
from igroteka_agents.learners.settings import DQN, PPO, Device
from igroteka_agents.limits import MOST_CHECKPOINT_BYTES, check_weights
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.network import Network
from igroteka_agents.policies.sb3 import export
from igroteka_agents.policies.sb3.generators import Generators
from igroteka_agents.storage.archives import check_unpacked
from igroteka_agents.training.afterstate import AfterstatePolicy
from igroteka_agents.training.inputs import ChosenInputs

DQN_UPDATE_STEPS = 1024  # its own rounds are too short to be logged one by one

_CLASSES: dict[str, Any] = {"PPO": sb3.PPO, "MaskablePPO": sb3_contrib.MaskablePPO, "DQN": sb3.DQN}
_NETWORK_KEYS = {"network", "hidden", "critic", "activation", "ignore"}
_OUR_KEYS = _NETWORK_KEYS | {"name", "final_learning_rate", "samples"}


class _Progress(BaseModel):
    """The fields of a checkpoint's `data` from which a run goes on. All are plain JSON."""

    num_timesteps: NonNegativeInt
    n_updates: NonNegativeInt = Field(alias="_n_updates")
    n_calls: NonNegativeInt = Field(0, alias="_n_calls")  # times DQN's target network
    exploration_rate: float = 0
    igroteka_history: History = Notes.blank().history
    igroteka_recent: list[float] = []


class StableBaselines:
    def __init__(
        self, envs: Envs, seed: int, device: Device, stat: str, algorithm: PPO | DQN
    ) -> None:
        _check_suits(algorithm, envs)
        self._algorithm, self._seed, self._device = algorithm, seed, torch_device(device)
        self._venv, self._watcher = sb3_vec_env(envs), _Watcher(stat)
        settings = algorithm.model_dump(exclude=_OUR_KEYS)
        if algorithm.final_learning_rate is not None:
            ends = algorithm.learning_rate, algorithm.final_learning_rate
            settings["learning_rate"] = LinearSchedule(*ends, end_fraction=1)
        self._generators = Generators(stream_seed(seed, 0), self._device)  # for the first weights
        with self._generators.swapped_in():
            self.model = _CLASSES[algorithm.name](
                AfterstatePolicy if algorithm.network == "afterstate" else "MlpPolicy",
                self._venv,
                policy_kwargs=_network_settings(algorithm, envs),
                device=self._device,
                **settings,
            )
        samples = isinstance(algorithm, PPO) and algorithm.samples
        export.label_model(self.model, Fit.of(envs), samples)
        self._started = False

    @property
    def steps(self) -> int:
        return int(self.model.num_timesteps)

    def update(self, remaining: Remaining) -> Update:
        """What a model's `learn` does in its loop, but with the caller's schedule."""
        model, watcher = self.model, self._watcher
        if not self._started:
            self._start()

        def note_progress(*_: int) -> None:
            model._current_progress_remaining = remaining(self.steps)

        model._update_current_progress_remaining = note_progress
        try:
            with self._generators.swapped_in():
                if isinstance(self._algorithm, DQN):
                    self._take_rounds(remaining)
                else:
                    model.collect_rollouts(model.env, watcher, model.rollout_buffer, model.n_steps)
                    note_progress()
                    model.train()
        except (ValueError, RuntimeError) as error:
            if re.search(r"\bnan\b", str(error)):  # torch's complaint prints a whole tensor
                raise diverged() from error
            raise
        model.dump_logs()
        scores, watcher.scores = watcher.scores, []
        return Update(scores, watcher.figures)

    def _start(self) -> None:
        """The step count picks the stream, so a resumed run does not meet its episodes again."""
        hashed = stream_seed(self._seed, self.steps)
        self._generators = Generators(hashed, self._device)
        self.model.action_space.seed(hashed % 2**32)
        self._venv.seed((hash_seed(self._seed) + self.steps) & MAX_SEED)  # which it hashes
        self.model.set_logger(Logger(None, [self._watcher]))
        self.model._last_obs = None  # so that the lanes are reset
        with self._generators.swapped_in():
            self.model._setup_learn(0, self._watcher, reset_num_timesteps=False)
        self._started = True

    def _take_rounds(self, remaining: Remaining) -> None:
        model, end = self.model, self.steps + DQN_UPDATE_STEPS
        while self.steps < end and remaining(self.steps) > 0:
            buffer, starts = model.replay_buffer, model.learning_starts
            model.collect_rollouts(model.env, self._watcher, model.train_freq, buffer, None, starts)
            if self.steps > starts:
                model.train(batch_size=model.batch_size, gradient_steps=model.gradient_steps)

    def policy(self) -> Network:
        if not all(weights.isfinite().all() for weights in self.model.policy.parameters()):
            raise diverged()
        return export.export_network(self.model.policy, getattr(self.model, export.LABEL))

    def save_for_sb3(self, path: Path, game: Game) -> None:
        getattr(self.model, export.LABEL)["game"] = game.model_dump()
        export.save_model(self.model, path)

    def save(self, path: Path, notes: Notes) -> None:
        self.model.igroteka_history, self.model.igroteka_recent = notes
        export.save_model(self.model, path)

    def load(self, path: Path) -> Notes:
        """Nothing is unpickled, as a run may be someone else's. The config gives the rest."""
        model = self.model
        try:
            with path.open("rb") as file:
                check_unpacked(file, MOST_CHECKPOINT_BYTES, "it")
                with zipfile.ZipFile(file) as archive:
                    progress = _Progress.model_validate(json.loads(archive.read("data")))
                    model.policy.load_state_dict(_tensors(archive, "policy.pth"))
                    optimizer = _tensors(archive, "policy.optimizer.pth")
                    model.policy.optimizer.load_state_dict(optimizer)
        except Exception as error:  # torch's reader raises many kinds
            cause = textwrap.shorten(str(error), 200)
            raise BadValue(f"{path}: cannot be loaded ({cause})") from error
        model.num_timesteps, model._n_updates = progress.num_timesteps, progress.n_updates
        if isinstance(self._algorithm, DQN):
            model._n_calls, model.exploration_rate = progress.n_calls, progress.exploration_rate
            # Its replay buffer is not kept, and has to fill again.
            model.learning_starts = self.steps + self._algorithm.learning_starts
        self._started = False
        return Notes(progress.igroteka_history, progress.igroteka_recent)


def _tensors(archive: zipfile.ZipFile, name: str) -> Any:
    try:
        return torch.load(io.BytesIO(archive.read(name)), map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:  # torch's message advises running the file's code
        raise ValueError(f"its {name} holds more than tensors") from error


class _Watcher(BaseCallback, KVWriter):
    """Keeps the `stat` of the episodes that end, and what the model last logged."""

    def __init__(self, stat: str) -> None:
        super().__init__()
        self.scores: list[float] = []
        self.figures: dict[str, float] = {}
        self._stat = stat

    def _on_step(self) -> bool:
        infos, ended = self.locals["infos"], np.flatnonzero(self.locals["dones"])
        self.scores += [infos[lane]["stats"][self._stat] for lane in ended]
        return True

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        self.figures = filter_excluded_keys(key_values, key_excluded, "tensorboard")


def _network_settings(algorithm: PPO | DQN, envs: Envs) -> dict[str, Any]:
    widths: Any = algorithm.hidden
    if isinstance(algorithm, PPO):
        widths = {"pi": algorithm.hidden, "vf": algorithm.critic}
    settings = {"net_arch": widths, "activation_fn": export.ACTIVATIONS[algorithm.activation]}
    if algorithm.ignore:
        places = shown_places(envs, algorithm.ignore).tolist()
        settings["features_extractor_class"] = ChosenInputs
        settings["features_extractor_kwargs"] = {"places": places}
    return settings


def _check_suits(algorithm: PPO | DQN, envs: Envs) -> None:
    if is_image_space(envs.single_observation_space):
        raise BadValue(f"{algorithm.name} takes no pixels: choose another obs_type, or FastPPO")
    if isinstance(algorithm, DQN) and envs.single_action_space.shape:
        raise BadValue(f"DQN needs Discrete actions, not {envs.single_action_space}")
    inputs = math.prod(envs.single_observation_space.shape or ())
    check_weights(algorithm.weights(inputs))
    if isinstance(algorithm, DQN):
        kept = max(algorithm.buffer_size, algorithm.batch_size)
        check_memory(f"a buffer of {kept:,} steps", kept * inputs * 8)
    if isinstance(algorithm, PPO):
        rollout = algorithm.n_steps * envs.num_envs
        check_memory(f"a rollout of {rollout:,} steps", rollout * inputs * 4)
        if rollout % algorithm.batch_size:
            raise BadValue(
                f"algorithm.batch_size must divide n_steps x num_envs = {rollout}, "
                f"but is {algorithm.batch_size}"
            )
