"""Stable-Baselines3's PPO, MaskablePPO and DQN, taken one update at a time."""

import io
import json
import pickle
import re
import textwrap
import zipfile
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import sb3_contrib
import stable_baselines3 as sb3
import torch
from pydantic import BaseModel, Field, NonNegativeInt
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import KVWriter, Logger, filter_excluded_keys
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.utils import LinearSchedule

from igroteka.support.limits import check_memory
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import hash_seed, sb3_vec_env
from igroteka_agents.games import Game
from igroteka_agents.learning.checkpoints import History, Notes
from igroteka_agents.learning.learner import Learner
from igroteka_agents.learning.optimizer import Diverged
from igroteka_agents.learning.view import shown_places, spec_of
from igroteka_agents.limits import MOST_CHECKPOINT_BYTES, check_weights, weights_of
from igroteka_agents.policies.network import Network
from igroteka_agents.sb3 import export, settings
from igroteka_agents.sb3.afterstate import AfterstatePolicy
from igroteka_agents.sb3.inputs import ChosenInputs
from igroteka_agents.seeds import MAX_SEED
from igroteka_agents.storage.archives import check_unpacked
from igroteka_agents.storage.keeping import set_aside

MODEL = "model.zip"
DQN_UPDATE_STEPS = 1024  # its own rounds are too short to be logged one by one


class _Progress(BaseModel):
    """The fields of a checkpoint's `data` from which a run goes on. All are plain JSON."""

    num_timesteps: NonNegativeInt
    n_updates: NonNegativeInt = Field(alias="_n_updates")
    n_calls: NonNegativeInt = Field(0, alias="_n_calls")  # times DQN's target network
    exploration_rate: float = 0
    igroteka_history: History = Notes.blank().history
    igroteka_recent: list[float] = []


class _StableBaselines(Learner):
    """`model` is only a copy of the library's own, `library`, from which the policy is exported."""

    checkpoint_name = "checkpoints/{}.zip"
    keeps_to_masks = takes_workers = False
    kind: ClassVar[Any]

    def build(self) -> None:
        own, spec = self.settings, spec_of(self.envs, has_critic=False)
        self._check(spec.inputs)
        self._venv, self._watcher = sb3_vec_env(self.envs), _Watcher(self.stat)
        given = own.model_dump(exclude=settings.OURS)
        if own.final_learning_rate is not None:
            ends = own.learning_rate, own.final_learning_rate
            given["learning_rate"] = LinearSchedule(*ends, end_fraction=1)
        widths = {"pi": own.hidden, "vf": own.critic} if hasattr(own, "critic") else own.hidden
        network = {"net_arch": widths, "activation_fn": export.ACTIVATIONS[own.activation]}
        if own.ignore:
            places = np.flatnonzero(shown_places(spec, own.ignore)).tolist()
            network["features_extractor_class"] = ChosenInputs
            network["features_extractor_kwargs"] = {"places": places}
        policy = AfterstatePolicy if own.network == "afterstate" else "MlpPolicy"
        self.library = self.kind(
            policy, self._venv, policy_kwargs=network, device=self.device, **given
        )
        label = {"fit": self._fit.model_dump(), "samples": getattr(own, "samples", False)}
        setattr(self.library, export.LABEL, label)
        self.library._update_current_progress_remaining = lambda *_: None  # `update` sets it
        self.model = export.model_like(self.library.policy, self.envs)

    def restart(self, seed: int) -> None:
        self.library.action_space.seed(seed % 2**32)
        self._venv.seed((hash_seed(self.seed) + self.steps) & MAX_SEED)  # which it hashes
        self.library.set_logger(Logger(None, [self._watcher]))
        self.library._last_obs = None  # so that the lanes are reset
        self.library._setup_learn(0, self._watcher, reset_num_timesteps=False)

    def update(self, remaining: float) -> dict[str, float]:
        """What the library's `learn` does in its loop, but with the caller's schedule."""
        self.library._current_progress_remaining = remaining
        try:
            self.collect_and_train()
        except (ValueError, RuntimeError) as error:
            if re.search(r"\bnan\b", str(error)):  # torch's complaint prints a whole tensor
                raise Diverged from error
            raise
        self.library.dump_logs()
        self.steps, self.scores, self._watcher.scores = (
            self.library.num_timesteps,
            self._watcher.scores,
            [],
        )
        return self._watcher.figures

    def collect_and_train(self) -> None:
        library = self.library
        library.collect_rollouts(
            library.env, self._watcher, library.rollout_buffer, library.n_steps
        )
        library.train()

    def policy(self) -> Network:
        export.copy_weights(self.library.policy, self.model)
        return super().policy()

    def check_finite(self) -> None:
        if not all(weights.isfinite().all() for weights in self.library.policy.parameters()):
            raise Diverged

    def leave_files(self, folder: Path, game: Game) -> None:
        """A model that a user has trained further and saved in its place is kept."""
        if (path := folder / MODEL).exists() and not _is_untouched(path):
            set_aside(path, "is not this run's own")
        getattr(self.library, export.LABEL)["game"] = game.model_dump()
        export.save_model(self.library, path)

    def save(self, path: Path, notes: Notes | None = None) -> None:
        self.library.igroteka_history, self.library.igroteka_recent = notes or Notes.blank()
        export.save_model(self.library, path)

    def load(self, path: Path) -> Notes:
        """Nothing is unpickled, as a run may be someone else's. The config gives the rest."""
        library = self.library
        try:
            with path.open("rb") as file:
                check_unpacked(file, MOST_CHECKPOINT_BYTES, "it")
                with zipfile.ZipFile(file) as archive:
                    progress = _Progress.model_validate(json.loads(archive.read("data")))
                    library.policy.load_state_dict(_tensors(archive, "policy.pth"))
                    optimizer = _tensors(archive, "policy.optimizer.pth")
                    library.policy.optimizer.load_state_dict(optimizer)
        except Exception as error:  # torch's reader raises many kinds
            cause = textwrap.shorten(str(error), 200)
            raise BadValue(f"{path}: cannot be loaded ({cause})") from error
        self.steps = library.num_timesteps = progress.num_timesteps
        library._n_updates = progress.n_updates
        if isinstance(self, DQN):
            library._n_calls, library.exploration_rate = progress.n_calls, progress.exploration_rate
            # Its replay buffer is not kept, and has to fill again.
            library.learning_starts = self.steps + self.settings.learning_starts
        self._restart()
        return Notes(progress.igroteka_history, progress.igroteka_recent)

    def _check(self, inputs: int) -> None:
        own, name = self.settings, type(self).__name__
        if is_image_space(self.envs.single_observation_space):
            raise BadValue(f"{name} takes no pixels: choose another obs_type, or FastPPO")
        if own.network == "afterstate" and not self.keeps_to_masks:
            raise BadValue(f"the afterstate network needs FastPPO or MaskablePPO, not {name}")
        if own.network == "afterstate" and own.ignore:
            raise BadValue("the afterstate network can ignore nothing")
        stacks = own.hidden, getattr(own, "critic", [])
        check_weights(sum(weights_of([inputs, *widths, 1]) for widths in stacks))


class PPO(_StableBaselines):
    Settings, kind = settings.OfPPO, sb3.PPO

    def _check(self, inputs: int) -> None:
        super()._check(inputs)
        rollout = self.settings.n_steps * self.envs.num_envs
        check_memory(f"a rollout of {rollout:,} steps", rollout * inputs * 4)
        if rollout % self.settings.batch_size:
            raise BadValue(
                f"algorithm.batch_size must divide n_steps x num_envs = {rollout}, "
                f"but is {self.settings.batch_size}"
            )


class MaskablePPO(PPO):
    kind: ClassVar[Any] = sb3_contrib.MaskablePPO
    keeps_to_masks = True


class DQN(_StableBaselines):
    Settings, kind = settings.OfDQN, sb3.DQN
    _last = 0, 0.0

    def collect_and_train(self) -> None:
        """The last update tells what share of the budget a step is. The first is one round."""
        library, starts = self.library, self.library.learning_starts
        left, (steps_before, left_before) = library._current_progress_remaining, self._last
        share = max(left_before - left, 0) / max(self.steps - steps_before, 1)
        end = self.steps + (max(min(DQN_UPDATE_STEPS, round(left / share)), 1) if share else 1)
        self._last = self.steps, left
        while library.num_timesteps < end:
            rounds = library.train_freq, library.replay_buffer, None, starts
            library.collect_rollouts(library.env, self._watcher, *rounds)
            if library.num_timesteps > starts:
                library.train(batch_size=library.batch_size, gradient_steps=library.gradient_steps)

    def _check(self, inputs: int) -> None:
        super()._check(inputs)
        if (actions := self.envs.single_action_space).shape:
            raise BadValue(f"DQN needs Discrete actions, not {actions}")
        kept = max(self.settings.buffer_size, self.settings.batch_size)
        check_memory(f"a buffer of {kept:,} steps", kept * inputs * 8)


def _is_untouched(model: Path) -> bool:
    """Stable-Baselines3 saves a model's last observations, which we leave out."""
    try:
        with zipfile.ZipFile(model) as archive:
            return "_last_obs" not in json.loads(archive.read("data"))
    except (zipfile.BadZipFile, LookupError, ValueError):
        return False


def _tensors(archive: zipfile.ZipFile, name: str) -> Any:
    try:
        return torch.load(io.BytesIO(archive.read(name)), map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:  # torch's message advises running the file's code
        raise ValueError(f"its {name} holds more than tensors") from error


class _Watcher(BaseCallback, KVWriter):
    """Keeps the `stat` of the episodes that end, and what the model last logged."""

    def __init__(self, stat: str | None) -> None:
        super().__init__()
        self.scores: list[float] = []
        self.figures: dict[str, float] = {}
        self._stat = stat

    def _on_step(self) -> bool:
        infos, ended = self.locals["infos"], np.flatnonzero(self.locals["dones"])
        self.scores += [infos[lane]["stats"][self._stat] for lane in ended if self._stat]
        return True

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        self.figures = filter_excluded_keys(key_values, key_excluded, "tensorboard")
