"""Any Gymnasium vector env, with its three ways to autoreset made alike."""

from collections import deque
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from igroteka_agents.envs import BadType, BadValue, Envs, action_sizes, ended_stats, native
from igroteka_agents.policies.choosing import in_space

Flags = NDArray[np.bool_]

RECENT_EPISODES = 100  # that the log's means are of


class Step(NamedTuple):
    rewards: NDArray[Any]
    ended: Flags  # nothing that follows belongs to the same episode
    void: Flags  # the step only reset its lane, and ignored the action
    cut: NDArray[np.intp]  # the lanes that were truncated, though their game could go on
    last_seen: NDArray[Any]  # the observations at which they were


class Lanes:
    """`observations`, `masks` and `starts` are what the next actions are to be chosen from."""

    def __init__(self, envs: Envs, seed: int, stat: str | None) -> None:
        """`scores` collects the `stat` of the episodes that end, or else their returns."""
        self._envs = envs
        self._stat = stat
        # Some vector envs share their metadata with all others of the same game.
        mode = envs.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
        self._mode = AutoresetMode(getattr(envs.unwrapped, "autoreset_mode", mode))
        self._sizes = action_sizes(envs.single_action_space)
        self._returns, self._lengths = np.zeros(envs.num_envs), np.zeros(envs.num_envs)
        self._recent: deque[tuple[float, float]] = deque(maxlen=RECENT_EPISODES)
        self._due = np.zeros(envs.num_envs, np.bool_)  # to be reset by the next step
        self.scores: list[float] = []
        self.masks = np.ones((envs.num_envs, sum(self._sizes)), np.bool_)
        self.starts = np.ones(envs.num_envs, np.bool_)
        self.observations, info = envs.reset(seed=seed)
        if not isinstance(info, dict):
            raise BadType("FastPPO needs each `info` as a dict: leave DictInfoToList out")
        self._read_masks(info)

    def step(self, choices: NDArray[np.int64]) -> Step:
        actions = in_space(choices, self._envs.single_action_space)
        self.observations, rewards, terminated, truncated, info = self._envs.step(actions)
        self._read_masks(info)
        over, void = np.logical_or(terminated, truncated), self._due
        cut = np.flatnonzero(over & np.logical_not(terminated))
        last_seen = self.observations[cut]
        self._tally(rewards, over, void, info)
        self.starts = over
        if self._mode == AutoresetMode.NEXT_STEP:
            self.starts, self._due = void, over
            self.masks[over] = True  # a finished game may allow nothing
        elif self._mode == AutoresetMode.SAME_STEP and cut.size:
            last_seen = np.stack(info["final_obs"][cut])
        elif self._mode == AutoresetMode.DISABLED and over.any():
            rewards = rewards.copy()  # the env may reuse its arrays
            self.observations, info = self._envs.reset(options={"reset_mask": over})
            self._read_masks(info)
        return Step(rewards, over | void, void, cut, last_seen)

    def expert_choices(self) -> NDArray[np.int64]:
        return native(self._envs).expert_action().reshape(len(self.masks), -1)

    def figures(self) -> dict[str, float]:
        means = map(fmean, zip(*self._recent, strict=True))
        return dict(zip(("rollout/ep_rew_mean", "rollout/ep_len_mean"), means, strict=False))

    def _tally(self, rewards: NDArray[Any], over: Flags, void: Flags, info: dict[str, Any]) -> None:
        self._returns += rewards
        self._lengths += ~void
        if (lanes := np.flatnonzero(over)).size:
            returns = self._returns[lanes].tolist()
            self._recent.extend(zip(returns, self._lengths[lanes].tolist(), strict=True))
            self.scores += ended_stats(info)[self._stat][lanes].tolist() if self._stat else returns
            self._returns[lanes] = self._lengths[lanes] = 0

    def _read_masks(self, info: dict[str, Any]) -> None:
        if (given := info.get("action_mask")) is None:
            return
        if np.shape(given) != self.masks.shape:
            raise BadValue(
                f"info['action_mask'] must have the shape {self.masks.shape}, with the parts of an "
                f"action side by side, not {np.shape(given)}"
            )
        present = info.get("_action_mask")
        lanes = slice(None) if present is None or present.all() else present
        self.masks[lanes] = given[lanes]
