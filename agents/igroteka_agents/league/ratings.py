"""Bradley-Terry ratings on the Elo scale."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.evaluation.statistics import RESAMPLES

ANCHOR = "random"
ELO_PER_LOGIT = 400 / math.log(10)

_LONGEST_STEP = 1.0  # logits; a full Newton step can overshoot when results are lopsided
_TOLERANCE = 1e-9  # logits
_MOST_STEPS = 1000

Pairs = Sequence[tuple[int, int]]


def anchor_of(players: Sequence[str]) -> int:
    """The player who is rated 0."""
    return players.index(ANCHOR) if ANCHOR in players else 0


def fit_elo(pairs: Pairs, points: Any, matches: Any, anchor: int) -> NDArray[np.float64]:
    """The likeliest ratings, when the first of each pair took `points` from their `matches`.

    Each pair gets one more match, a draw, which keeps the ratings finite. The pairs must connect
    all players, who are numbered from 0.
    """
    points, matches = np.add(points, 0.5), np.add(matches, 1)
    signs = _signs(pairs)
    others = np.arange(signs.shape[1]) != anchor
    free = signs[:, others]
    logits = np.zeros(signs.shape[1])
    for _ in range(_MOST_STEPS):
        expected = 1 / (1 + np.exp(-signs @ logits))
        curvature = (free.T * (matches * expected * (1 - expected))) @ free
        step = np.linalg.solve(curvature, free.T @ (points - matches * expected))
        length = np.abs(step).max()
        logits[others] += step / max(length / _LONGEST_STEP, 1)
        if length < _TOLERANCE:
            break
    return logits * ELO_PER_LOGIT


def elo_intervals(pairs: Pairs, scores: NDArray[Any], anchor: int) -> NDArray[np.float64]:
    """A 95% interval for each player, from `scores[pair, seat, seed]`.

    The bootstrap draws whole seeds, as the matches that share one are not independent.
    """
    _, seats, seeds = scores.shape
    points = scores.sum(axis=1)
    draws = np.random.default_rng(0)
    drawn = [points[:, draws.integers(seeds, size=seeds)].sum(1) for _ in range(RESAMPLES)]
    distinct, places = np.unique(drawn, axis=0, return_inverse=True)
    fits = np.array([fit_elo(pairs, totals, seats * seeds, anchor) for totals in distinct])
    return np.percentile(fits[places], [2.5, 97.5], axis=0).T


def _signs(pairs: Pairs) -> NDArray[np.float64]:
    """A row a pair: 1 for its first player and -1 for its second."""
    first, second = np.transpose(pairs)
    players = np.eye(np.max(pairs) + 1)
    signs: NDArray[np.float64] = players[first] - players[second]
    return signs
