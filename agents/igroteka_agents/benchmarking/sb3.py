"""Stable-Baselines3's PPO as a learner of the benchmark.

It takes the lanes, widths, discounts and encoder of the task's `FastPPO` config, so that the two
rows differ by their learners. It has no memory.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecNormalize
from torch import Tensor, nn

from igroteka_agents.benchmarking.fast import config_of
from igroteka_agents.envs import hash_seed, sb3_vec_env
from igroteka_agents.learners.fast_ppo.model import Eye
from igroteka_agents.learners.fast_ppo.view import View
from igroteka_agents.learners.settings import Fast
from igroteka_agents.learners.threads import limited_threads
from igroteka_agents.policies.choosing import best, in_space, masked, sample
from igroteka_agents.policies.interface import Factory, Policy
from igroteka_agents.policies.sb3.generators import Generators

RATE, EPOCHS = 1e-3, 2  # near those of the configs in sb3/, which were tuned on the same games
SHARED = {"gamma", "gae_lambda", "n_steps", "batch_size", "ent_coef"}


def learn(make_envs: Callable[..., Any], steps: int, seed: int) -> Factory:
    config = config_of(make_envs)
    settings = config.algorithm
    assert isinstance(settings, Fast)
    envs = make_envs(config.num_envs, **config.options)
    view = View.of(envs, settings)
    venv = _Shown(sb3_vec_env(envs), view)
    network = {
        "net_arch": settings.hidden,
        "activation_fn": nn.ReLU,
        "features_extractor_class": _Encoder,
        "features_extractor_kwargs": {"view": view, "settings": settings},
    }
    with limited_threads(1), Generators(seed).swapped_in():
        model = (MaskablePPO if envs.task.has_masks else PPO)(
            "MlpPolicy",
            VecNormalize(venv, norm_obs=False, gamma=settings.gamma),
            LinearSchedule(RATE, 0, end_fraction=1),
            n_epochs=EPOCHS,
            policy_kwargs=network,
            device="cpu",
            **settings.model_dump(include=SHARED),
        )
        venv.seed(hash_seed(seed))
        model.learn(steps)
    return lambda envs: _player(model.policy, view, envs, settings.samples)


def _shown(view: View, observations: NDArray[Any]) -> NDArray[Any]:
    """The part of the picture that is looked at, and then the other numbers, as they are."""
    flat = observations.reshape(len(observations), -1)
    picture = view.picture.seen(flat).reshape(len(flat), -1) if view.picture else flat[:, :0]
    return np.hstack([picture, flat[:, view.places]])


class _Shown(VecEnvWrapper):
    def __init__(self, venv: VecEnv, view: View) -> None:
        self._view, space = view, view.space
        size = _shown(view, space.low[None]).size
        super().__init__(venv, Box(space.low.min(), space.high.max(), (size,), space.dtype.type))

    def reset(self) -> Any:
        return _shown(self._view, np.asarray(self.venv.reset()))

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        for lane in np.flatnonzero(dones):
            last = infos[lane]["terminal_observation"][None]
            infos[lane]["terminal_observation"] = _shown(self._view, last)[0]
        return _shown(self._view, np.asarray(observations)), rewards, dones, infos


class _Encoder(BaseFeaturesExtractor):
    def __init__(self, space: Box, view: View, settings: Fast) -> None:
        eye = Eye(view, view.picture, settings) if view.picture else None
        super().__init__(space, (eye.width if eye else 0) + len(view.places))
        self.eye, self._full = eye, view.full_scale
        self._pixels = math.prod(view.picture.seen_shape) if view.picture else 0

    def forward(self, shown: Tensor) -> Tensor:
        numbers = shown[:, self._pixels :] / self._full
        return torch.hstack([self.eye(shown[:, : self._pixels]), numbers]) if self.eye else numbers


def _player(network: Any, view: View, envs: Any, samples: bool) -> Policy:
    """It draws by the episode's own noise, so that its figure does not depend on the batch."""
    sizes = [len(part) for part in envs.task.parts]

    @torch.no_grad()
    def policy(observations: NDArray[Any], masks: NDArray[Any], starts: Any) -> NDArray[Any]:
        features = network.extract_features(torch.from_numpy(_shown(view, observations)))
        scores = masked(network.action_net(network.mlp_extractor.forward_actor(features)), masks)
        noise = envs.policy_noise(len(sizes))
        chosen = sample(scores, sizes, noise) if samples else best(scores, sizes)
        return in_space(chosen, envs.single_action_space)

    return policy
