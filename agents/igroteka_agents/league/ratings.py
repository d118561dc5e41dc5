"""Bradley-Terry ratings on the Elo scale."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.support import intervals

ANCHOR = "random"
ELO_PER_LOGIT = 400 / math.log(10)

_LONGEST_STEP = 1.0  # logits; a full Newton step can overshoot when results are lopsided
_TOLERANCE = 1e-9  # logits
_MOST_STEPS = 1000
# Squared points that an interval's reach gains, towards the anchor and away from it. So like
# results have a width, and a few upsets do not cap a rating too low.
_UNSEEN = 2.0, 8.0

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


def elo_intervals(pairs: Pairs, scores: NDArray[Any], anchor: int) -> NDArray[Any]:
    """A 95% interval for each player, from `scores[pair, seat, seed]`.

    The errors are taken over whole seeds, as the matches that share one are not independent. An end
    that the results do not bound, as after a clean sweep, is `None`.
    """
    _, seats, seeds = scores.shape
    points, signs = scores.sum(axis=1), _signs(pairs)
    taken, matches, rivals = points.sum(axis=1), seats * seeds, signs.shape[1] - 1
    # One virtual draw a player: one a pair would outweigh a few real points.
    elos = fit_elo(pairs, taken * rivals, matches * rivals, anchor)
    expected = 1 / (1 + np.exp(-signs @ elos / ELO_PER_LOGIT))
    others = np.flatnonzero(np.arange(len(elos)) != anchor)
    free = signs[:, others]
    curvature = (free.T * (matches * expected * (1 - expected))) @ free
    worth = np.linalg.solve(curvature, free.T) * ELO_PER_LOGIT  # of a point, by player and pair
    pulls = worth @ (points - seats * expected[:, None])  # by player and seed
    unseen = np.outer((worth**2).sum(axis=1) / rivals, _UNSEEN)
    errors = np.sqrt(seeds * pulls.var(axis=1))
    biases = pulls.sum(axis=1)  # what the virtual draws hold back
    held, rated = _held(pairs, taken, matches), fit_elo(pairs, taken, matches, anchor)
    ends = np.full((len(elos), 2), None)
    ends[anchor] = 0.0
    for row, player in enumerate(others) if seeds > 1 else ():
        _, reach = intervals.student(0, errors[row], seeds - 1)
        inward, outward = np.sqrt(reach**2 + unseen[row])
        down, up = (inward, outward) if elos[player] >= 0 else (outward, inward)
        if held[player, anchor]:
            ends[player, 0] = float(min(elos[player] + min(biases[row], 0) - down, rated[player]))
        if held[anchor, player]:
            ends[player, 1] = float(max(elos[player] + max(biases[row], 0) + up, rated[player]))
    return ends


def _held(pairs: Pairs, points: NDArray[Any], matches: int) -> NDArray[np.bool_]:
    """Whether a row's player took points from a column's, or from one who did, and so on."""
    first, second = np.transpose(pairs)
    held = np.eye(np.max(pairs) + 1, dtype=bool)
    held[first, second], held[second, first] = points > 0, points < matches
    return np.linalg.matrix_power(held, len(held))


def _signs(pairs: Pairs) -> NDArray[np.float64]:
    """A row a pair: 1 for its first player and -1 for its second."""
    first, second = np.transpose(pairs)
    players = np.eye(np.max(pairs) + 1)
    signs: NDArray[np.float64] = players[first] - players[second]
    return signs
