"""The envs of a league or an exploiter: one side of many matches, on either seat."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector import VectorWrapper
from numpy.typing import NDArray

from igroteka_agents.envs import Versus, ended_stats, make_duels, versus
from igroteka_agents.evaluation.matches import OUTCOME, score_of
from igroteka_agents.league.config import LeagueConfig
from igroteka_agents.policies.interface import Factory


def opposed_envs(task: str, config: LeagueConfig, matches: int, opponent: Factory) -> Versus:
    duels = make_duels(task, matches, config.env_options, autoreset_mode="SameStep")
    return versus(duels, opponent(duels), "random")


class Reporting(VectorWrapper):
    """Calls `note(match, score)` for every match that ends."""

    def __init__(self, envs: Versus, note: Callable[[int, float], None]) -> None:
        super().__init__(envs)
        self._note, envs.on_endings = note, self._report

    def _report(self, ended: NDArray[np.bool_], info: dict[str, Any]) -> None:
        outcomes = ended_stats(info)[OUTCOME]
        for match in np.flatnonzero(ended).tolist():
            self._note(match, score_of(outcomes[match].item()))
