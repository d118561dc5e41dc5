"""The envs of a league or an exploiter: one side of many matches, on either seat."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector import VectorWrapper

from igroteka_agents.envs import Envs, Versus, ended_stats, make_duels, versus
from igroteka_agents.evaluation.matches import OUTCOME, score_of
from igroteka_agents.league.config import LeagueConfig
from igroteka_agents.policies.interface import Factory


def opposed_envs(task: str, config: LeagueConfig, matches: int, opponent: Factory) -> Versus:
    duels = make_duels(task, matches, config.env_options, autoreset_mode="SameStep")
    return versus(duels, opponent(duels), "random")


class Reporting(VectorWrapper):
    """Calls `note(match, score)` for every match that ends."""

    def __init__(self, envs: Envs, note: Callable[[int, float], None]) -> None:
        super().__init__(envs)
        self._note = note

    def step(self, actions: Any) -> Any:
        *_, terminated, truncated, info = result = self.env.step(actions)
        if (ended := np.flatnonzero(terminated | truncated)).size:
            outcomes = ended_stats(info)[OUTCOME][ended].tolist()
            for match, outcome in zip(ended.tolist(), outcomes, strict=True):
                self._note(match, score_of(outcome))
        return result
