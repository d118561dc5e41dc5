"""A fresh model that faces a policy on both seats, for self-play and exploiters alike."""

from typing import NamedTuple

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv
from threadpoolctl import threadpool_limits

import igroteka
from igroteka_agents.environments import Envs, make_duels
from igroteka_agents.league.config import LeagueConfig
from igroteka_agents.policies.interface import Factory
from igroteka_agents.policies.network import Fit
from igroteka_agents.training.export import label_model
from igroteka_agents.training.models import build_model, use_threads


class Learner(NamedTuple):
    model: BaseAlgorithm
    envs: Envs  # the learner's side of the matches
    venv: VecEnv  # the same, as the model sees it


def new_learner(task: str, config: LeagueConfig, opponent: Factory, seed: int) -> Learner:
    # The opponents' products are small: NumPy's idle threads would spin and starve the learner.
    threadpool_limits(1, "blas")
    options = {"num_threads": use_threads(config.torch_threads), **config.options}
    duels = make_duels(task, config.matches, options, autoreset_mode="SameStep")
    envs = igroteka.versus(duels, opponent(duels), "random")
    venv = igroteka.sb3_vec_env(envs)
    model = build_model(config.algorithm, venv, seed)
    label_model(model, Fit.of(envs), config.algorithm.samples)
    return Learner(model, envs, venv)
