"""Stable-Baselines3's PPO as a learner of the benchmark.

It takes its lanes, widths, discounts and encoder from entrant.toml. It has no memory.
"""

from pathlib import Path
from typing import Any, cast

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

from igroteka.support.documents import validate
from igroteka.support.textfiles import read_toml
from igroteka_agents import names
from igroteka_agents.envs import hash_seed, sb3_vec_env
from igroteka_agents.learning.fitting import fitted
from igroteka_agents.learning.generators import Generators
from igroteka_agents.learning.model import Model
from igroteka_agents.learning.starting import architecture_in
from igroteka_agents.learning.threads import limited_threads
from igroteka_agents.learning.view import View
from igroteka_agents.policies.choosing import best, in_space, masked, sample
from igroteka_agents.policies.interface import Factory, Policy

RATE, EPOCHS = 1e-3, 2  # near those of the configs in sb3/, which were tuned on the same games
SHARED = {"gamma", "gae_lambda", "n_steps", "batch_size", "ent_coef"}
TASKS = read_toml(Path(__file__).with_suffix(".toml"))


def learn(make_envs: Any, steps: int, seed: int) -> Factory:
    keys = dict(TASKS[make_envs.task])
    envs = make_envs(keys.pop("num_envs"))
    settings = validate(names.learner("FastPPO").Settings, keys, "the entrant")
    with Generators(seed).swapped_in():
        ours = Model(envs, fitted(architecture_in(settings), envs), "critic")
    view, venv = ours.view, _Shown(sb3_vec_env(envs), ours.view)
    network = {
        "net_arch": settings.hidden,
        "activation_fn": nn.ReLU,
        "features_extractor_class": _Encoder,
        "features_extractor_kwargs": {"ours": ours},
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
    shown: NDArray[Any] = view(torch.from_numpy(observations)).flatten(1).numpy()
    return shown


class _Shown(VecEnvWrapper):
    def __init__(self, venv: VecEnv, view: View) -> None:
        self._view, space = view, cast(Box, venv.observation_space)
        ends = space.low.min(), space.high.max()
        super().__init__(venv, Box(*ends, (view.spec.inputs,), space.dtype.type))

    def reset(self) -> Any:
        return _shown(self._view, np.asarray(self.venv.reset()))

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        for lane in np.flatnonzero(dones):
            last = infos[lane]["terminal_observation"][None]
            infos[lane]["terminal_observation"] = _shown(self._view, last)[0]
        return _shown(self._view, np.asarray(observations)), rewards, dones, infos


class _Encoder(BaseFeaturesExtractor):
    """Ours. Bytes count as shares of 255, and nothing else is normalized."""

    def __init__(self, space: Box, ours: Model) -> None:
        super().__init__(space, ours.network.actor.linears[0].in_features)
        self.encoder, self._others = ours.network.encoder, ours.network.others
        self._full = 255 if space.high.max() == 255 else 1

    def forward(self, shown: Tensor) -> Tensor:
        shown = shown / self._full
        others = self._others(shown)
        return torch.hstack([self.encoder(shown, others), others]) if self.encoder.width else shown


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
