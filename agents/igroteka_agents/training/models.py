"""From a config's algorithm to a seeded Stable-Baselines3 model, over any `VecEnv`."""

import os
from pathlib import Path
from typing import Any

import sb3_contrib
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.utils import LinearSchedule, set_random_seed
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from igroteka.engine.threads import core_count
from igroteka_agents.policies.network import Activation
from igroteka_agents.training.afterstate import AfterstatePolicy
from igroteka_agents.training.config import DQN, PPO
from igroteka_agents.training.inputs import ChosenInputs, places_outside
from igroteka_agents.training.seeds import stream_seed

ACTIVATIONS: dict[Activation, type[nn.Module]] = {"tanh": nn.Tanh, "relu": nn.ReLU}
MOST_THREADS = 8  # by default: the networks are too small for more

_CLASSES: dict[str, Any] = {"PPO": sb3.PPO, "MaskablePPO": sb3_contrib.MaskablePPO, "DQN": sb3.DQN}
_OUR_KEYS = {
    "name",
    "network",
    "hidden",
    "critic",
    "activation",
    "ignore",
    "final_learning_rate",
    "samples",
}


def use_threads(wanted: int | None) -> int:
    """Give torch so many threads, or the cores that the process has; returns how many."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    threads = wanted or min(
        core_count(), int(limit) if limit.isdigit() and int(limit) else MOST_THREADS
    )
    torch.set_num_threads(threads)
    return threads


def build_model(algorithm: PPO | DQN, venv: VecEnv, seed: int) -> BaseAlgorithm:
    _check_suits(algorithm, venv)
    settings = algorithm.model_dump(exclude=_OUR_KEYS)
    if algorithm.final_learning_rate is not None:
        ends = algorithm.learning_rate, algorithm.final_learning_rate
        settings["learning_rate"] = LinearSchedule(*ends, end_fraction=1)
    set_random_seed(stream_seed(seed, 0) % 2**32)  # for the first weights
    model: BaseAlgorithm = _CLASSES[algorithm.name](
        AfterstatePolicy if algorithm.network == "afterstate" else "MlpPolicy",
        venv,
        policy_kwargs=_network_settings(algorithm, venv),
        device="cpu",
        **settings,
    )
    _seed(model, venv, seed)
    return model


def restore_model(algorithm: PPO | DQN, venv: VecEnv, seed: int, path: Path) -> BaseAlgorithm:
    """A checkpoint's weights, optimiser and step count, with new episodes in every lane."""
    try:
        with path.open("rb") as file:
            model: Any = _CLASSES[algorithm.name].load(file, venv, device="cpu")
    except Exception as error:  # unpickling a damaged file can raise anything
        raise ValueError(
            f"{path}: cannot be loaded ({error}); delete it to go on from an earlier point"
        ) from error
    if isinstance(algorithm, DQN):  # its replay buffer is not kept, and has to fill again
        model.learning_starts = model.num_timesteps + algorithm.learning_starts
    _seed(model, venv, seed)
    restored: BaseAlgorithm = model
    return restored


def _network_settings(algorithm: PPO | DQN, venv: VecEnv) -> dict[str, Any]:
    widths: Any = algorithm.hidden
    if isinstance(algorithm, PPO):
        widths = {"pi": algorithm.hidden, "vf": algorithm.critic}
    settings = {"net_arch": widths, "activation_fn": ACTIVATIONS[algorithm.activation]}
    if algorithm.ignore:
        places = places_outside(algorithm.ignore, venv.get_attr("observation_layout")[0])
        settings["features_extractor_class"] = ChosenInputs
        settings["features_extractor_kwargs"] = {"places": places}
    return settings


def _seed(model: BaseAlgorithm, venv: VecEnv, seed: int) -> None:
    """The step count picks the stream, so a resumed run does not meet its episodes again."""
    hashed = stream_seed(seed, model.num_timesteps)
    model.set_random_seed(hashed % 2**32)  # NumPy's global generator takes no more
    venv.seed(hashed)


def _check_suits(algorithm: PPO | DQN, venv: VecEnv) -> None:
    if is_image_space(venv.observation_space):
        raise ValueError("a config's networks take no pixels: choose another obs_type")
    if isinstance(algorithm, DQN) and venv.action_space.shape:
        raise ValueError(f"DQN needs Discrete actions, not {venv.action_space}")
    if isinstance(algorithm, PPO):
        rollout = algorithm.n_steps * venv.num_envs
        if rollout % algorithm.batch_size:
            raise ValueError(
                f"algorithm.batch_size must divide n_steps x num_envs = {rollout}, "
                f"but is {algorithm.batch_size}"
            )
