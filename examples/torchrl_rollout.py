"""TorchRL over the native batch: a rollout with a network, across the ends of episodes."""

import gymnasium as gym
import torch
from torchrl.envs import GymWrapper
from torchrl.modules import QValueActor

import igroteka  # noqa: F401 (registers the ids)

envs = gym.make_vec("igroteka/Tetris-v0", 16, reward="score", autoreset_mode="SameStep")
env = GymWrapper(envs, categorical_action_encoding=True)
network = torch.nn.Linear(envs.single_observation_space.shape[0], envs.single_action_space.n)
rollout = env.rollout(
    1500, QValueActor(network, action_space="categorical"), break_when_any_done=False
)
print(
    "endings:", int(rollout["next", "done"].sum()), "score:", float(rollout["next", "reward"].sum())
)
