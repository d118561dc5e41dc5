"""Playing a policy on exact seeds, and summing up how it did."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import igroteka
from igroteka.engine.options import Integer
from igroteka.registry import resolve_id
from igroteka_agents.achievements import achievements
from igroteka_agents.environments import Envs, Options, make_envs, native
from igroteka_agents.figures import figure
from igroteka_agents.policies.interface import Policy, Spec, spec_name
from igroteka_agents.policies.loading import load_policy
from igroteka_agents.progress import progress_bar

MAX_SEED = 2**64 - 1
DEFAULT_EPISODES = 100
DEFAULT_LANES = 64  # more would mostly idle while the longest games finish

Episode = dict[str, Any]  # seed, return, length, truncated, stats


def evaluate(
    task: str,
    policy: Spec,
    episodes: int = DEFAULT_EPISODES,
    seed: int = 0,
    *,
    num_envs: int = DEFAULT_LANES,
    progress: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """The JSON document of `igroteka evaluate`.

    Episode k is played to its end from seed `seed + k`, so `num_envs` changes only the speed.
    `policy` is anything that `load_policy` takes, and `options` go to the environment.
    """
    Integer(None, "", 1).check("episodes", episodes)
    Integer(None, "", 1).check("num_envs", num_envs)
    Integer(None, "", 0, MAX_SEED - episodes + 1).check("seed", seed)
    seeds = range(seed, int(seed) + int(episodes))
    with contextlib.closing(evaluation_envs(task, min(num_envs, episodes), options)) as envs:
        playing = play_episodes(envs, load_policy(policy, envs), seeds)
        played = []
        with progress_bar(spec_name(policy), episodes, "episodes", progress) as bar:
            for episode in playing:
                played.append(episode)
                bar.update()
    return {
        "task": resolve_id(task),
        "policy": spec_name(policy),
        "release": igroteka.__version__,
        "options": native(envs).options,
        "seed": seeds[0],
        "main_stat": native(envs).task.main_stat,
        **summarise(played),
    }


def evaluation_envs(task: str, lanes: int, options: Options) -> Envs:
    return make_envs(task, lanes, options, autoreset_mode="Disabled")


def summarise(episodes: list[Episode]) -> dict[str, Any]:
    ordered = sorted(episodes, key=lambda episode: episode["seed"])
    names = ordered[0]["stats"]
    return {
        "episodes": len(ordered),
        "truncated": sum(episode["truncated"] for episode in ordered),
        "return": figure([episode["return"] for episode in ordered]),
        "length": figure([episode["length"] for episode in ordered]),
        "stats": {name: figure([episode["stats"][name] for episode in ordered]) for name in names},
        **achievements([episode["stats"] for episode in ordered]),
        "per_episode": ordered,
    }


def play_episodes(envs: Envs, policy: Policy, seeds: range) -> Iterator[Episode]:
    """One episode a seed, in the order of their endings. There must be a seed for every lane."""
    lanes = _Lanes(envs, seeds)
    starts = np.ones(envs.num_envs, np.bool_)
    observations, masks = lanes.refill(starts)
    while lanes.playing:
        actions = policy(observations, masks, starts)
        observations, rewards, terminated, truncated, info = envs.step(actions)
        lanes.count_step(rewards)
        if "action_mask" in info:
            masks = info["action_mask"].view(np.bool_)
        starts = terminated | truncated
        if starts.any():
            for lane in np.flatnonzero(starts).tolist():
                yield lanes.finish(lane, not terminated[lane], info["stats"])
            starts = lanes.park_surplus(starts)
            if starts.any():
                observations, masks = lanes.refill(starts)


class _Lanes:
    """Which seed each lane is playing, and which seeds wait."""

    def __init__(self, envs: Envs, seeds: range) -> None:
        self.playing: dict[int, tuple[int, int]] = {}  # lane to its seed and first step
        self._envs = envs
        self._waiting = seeds
        self._steps = 0
        self._returns = np.zeros(envs.num_envs)

    def refill(self, chosen: NDArray[np.bool_]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Start the next seeds in the chosen lanes; return all observations and masks."""
        seeds: Any = [None] * len(chosen)
        for lane in np.flatnonzero(chosen).tolist():
            seeds[lane], self._waiting = self._waiting[0], self._waiting[1:]
            self.playing[lane] = seeds[lane], self._steps
        self._returns[chosen] = 0
        observations, _ = self._envs.reset(seed=seeds, options={"reset_mask": chosen})
        return observations, native(self._envs).action_masks()

    def count_step(self, rewards: NDArray[np.float64]) -> None:
        self._steps += 1
        self._returns += rewards

    def finish(self, lane: int, truncated: bool, stats: dict[str, NDArray[Any]]) -> Episode:
        seed, first_step = self.playing.pop(lane)
        return {
            "seed": seed,
            "return": float(self._returns[lane]),
            "length": self._steps - first_step,
            "truncated": truncated,
            "stats": {name: row[lane].item() for name, row in stats.items() if name[0] != "_"},
        }

    def park_surplus(self, ended: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Stop the ended lanes for which no seed is left; return the other ended ones."""
        surplus = ended & (ended.cumsum() > len(self._waiting))
        native(self._envs).park(surplus)
        return ended & ~surplus
