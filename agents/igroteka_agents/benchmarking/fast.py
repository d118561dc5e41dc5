"""`FastPPO` as a learner of the benchmark, with each task's shipped config."""

from collections.abc import Callable
from typing import Any

from igroteka_agents.learners.libraries import require_learning
from igroteka_agents.policies.network import Network
from igroteka_agents.runs.config import Config
from igroteka_agents.storage.shipped import shipped_file

require_learning()


def config_of(make_envs: Callable[..., Any]) -> Config:
    return Config.read(shipped_file(make_envs(1).task.name))


def learn(make_envs: Callable[..., Any], steps: int, seed: int, **changes: Any) -> Network:
    """`changes` replace keys of the config's `algorithm`."""
    from igroteka_agents.learners.fast_ppo.learner import FastPPO

    config = config_of(make_envs)
    envs = make_envs(config.num_envs, autoreset_mode="SameStep", **config.env_options)
    return FastPPO(envs, seed, **config.algorithm.model_dump() | changes).learn(steps).policy()
