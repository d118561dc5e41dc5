"""Playing matches on exact seeds, and counting how they ended."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt

from igroteka.support.documents import Document
from igroteka_agents.envs import Options, make_duels, versus
from igroteka_agents.evaluation.episodes import Episodes
from igroteka_agents.evaluation.statistics import SHARES, figure
from igroteka_agents.loading.specs import load_policy
from igroteka_agents.policies.interface import Spec

SEATS = ("left", "right")
OUTCOME = "outcome"  # the stat that every two-player task has: 1, 0 or -1
DEFAULT_AT_ONCE = 128  # matches

Scores = NDArray[np.float64]  # a win is 1, a draw 0.5 and a loss 0


def score_of(outcome: float) -> float:
    return (outcome + 1) / 2


class Tally(Document):
    wins: NonNegativeInt
    draws: NonNegativeInt
    losses: NonNegativeInt

    @classmethod
    def of(cls, scores: Scores) -> Self:
        wins, draws, losses = (int((scores == score).sum()) for score in (1, 0.5, 0))
        return cls(wins=wins, draws=draws, losses=losses)

    @property
    def matches(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    @property
    def score(self) -> float:
        return self.points / self.matches


def summarise(scores: Scores) -> dict[str, Any]:
    """The figures of a pair, from its first player's `scores[seat, seed]`."""
    as_left, as_right = scores
    both = figure(scores.mean(axis=0).tolist(), SHARES)
    left = figure(((as_left + 1 - as_right) / 2).tolist(), SHARES)
    return {
        "score": both["mean"],
        "ci95": both["ci95"],
        **Tally.of(scores).model_dump(),
        "left_score": left["mean"],
        "left_ci95": left["ci95"],
    }


class Rival:
    """A policy, loaded once, for others to play against on these seeds."""

    def __init__(
        self, task: str, spec: Spec, seeds: range, options: Options, at_once: int = DEFAULT_AT_ONCE
    ) -> None:
        self.duels = make_duels(task, min(at_once, len(seeds)), options, autoreset_mode="Disabled")
        self._policy = load_policy(spec, self.duels)
        self._seeds = seeds

    def play(self, player: Spec, seat: str) -> Scores:
        """The player's score on each seed."""
        envs = versus(self.duels, self._policy, seat)
        scores = np.empty(len(self._seeds))
        for match in Episodes(envs, load_policy(player, envs), self._seeds):
            scores[self._seeds.index(match["seed"])] = score_of(match["stats"][OUTCOME])
        return scores

    def play_both_seats(self, player: Spec) -> Scores:
        """The player's `scores[seat, seed]`."""
        return np.array([self.play(player, seat) for seat in SEATS])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.duels.close()


def paired_seeds(first: int, matches: int) -> range:
    """The seeds of `matches` matches, when each is played from both seats."""
    return range(first, first + matches // len(SEATS))
