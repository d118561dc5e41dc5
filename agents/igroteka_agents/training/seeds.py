"""The seeds of a run, and the episodes that are held out of it."""

import contextlib
from statistics import fmean

from igroteka.engine.chance import hash_seed
from igroteka_agents.environments import Options, native
from igroteka_agents.evaluation import evaluation_envs, play_episodes
from igroteka_agents.policies.network import Network

_HELD_OUT_STREAM = -1  # training's streams are its step counts


def stream_seed(seed: int, stream: int) -> int:
    """A 64-bit seed, far from those of other runs and streams, and from any small one."""
    return hash_seed(hash_seed(seed) + stream)


def held_out_seeds(seed: int, count: int) -> range:
    """Of episodes that neither the run with this seed nor its final evaluation plays."""
    first = stream_seed(seed, _HELD_OUT_STREAM) // 2  # leaves room for those that follow
    return range(first, first + count)


def held_out_mean(task: str, network: Network, seed: int, episodes: int, options: Options) -> float:
    """A point of a learning curve: the mean of the task's main stat."""
    with contextlib.closing(evaluation_envs(task, episodes, options)) as envs:
        played = play_episodes(envs, network.policy(envs), held_out_seeds(seed, episodes))
        return fmean(episode["stats"][native(envs).task.main_stat] for episode in played)
