"""Whom the learner meets: prioritised fictitious self-play."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import Versus, action_sizes
from igroteka_agents.league.config import Opponents
from igroteka_agents.policies.network import Network

EVEN = 0.5  # the score that is assumed against a new snapshot
FORM_RATE = 0.02  # how far one match moves the score: it reflects about the last 50
LEAST_TO_LEARN = 0.05  # a beaten snapshot still comes up, in case the learner forgets how
MOST_PARTS = 3  # that a narrow opponent uses
_BARRED = 1e6  # is taken off the score of a choice


def narrowings(random: np.random.Generator, count: int, sizes: list[int]) -> NDArray[np.bool_]:
    """The choices that narrow opponents may not make, a row each.

    A few parts of the action must not be at their first choice, and all the others must.
    """
    ranks = random.random((count, len(sizes))).argsort(axis=1)
    used = ranks < random.integers(1, MOST_PARTS + 1, (count, 1))
    firsts = np.concatenate([np.arange(size) == 0 for size in sizes])
    return np.asarray(used.repeat(sizes, axis=1) == firsts)


def priorities(scores: NDArray[Any], power: float) -> NDArray[np.float64]:
    """The chance of each snapshot, from the learner's score against it."""
    weights = np.maximum(1 - scores, LEAST_TO_LEARN) ** power
    chances: NDArray[np.float64] = weights / weights.sum()
    return chances


@dataclass(frozen=True)
class Opponent:
    name: str | None  # a snapshot's; a frozen copy of the learner has none
    network: Network


class Pool:
    """The opponents of all matches, as one policy for `igroteka.versus`.

    A new match draws from a short lineup, so few networks are in play and each gets a large
    batch. It keeps that network to its end, whatever becomes of the lineup or the learner.
    """

    def __init__(self, settings: Opponents, matches: int) -> None:
        self._settings = settings
        self._in_play: dict[int, Opponent] = {}  # by the numbers that the next two hold
        self._lineup: list[int] = []  # the learner's copy, then the snapshots
        self._playing = np.full(matches, -1)
        self._groups: list[tuple[Network, NDArray[np.intp]]] = []
        self._states = np.zeros((0, 0), np.float32)  # what each match's opponent remembers

    def join(self, envs: Versus, form: dict[str, float], seed: int) -> None:
        """`form` has a score for each snapshot, and is kept current."""
        self._game = envs
        self._form = form
        self._sizes = action_sizes(envs.single_action_space)
        self._barred = np.zeros((len(self._playing), sum(self._sizes)), np.bool_)
        self._random = np.random.default_rng(seed)

    def line_up(self, learner: Network, load: Callable[[str], Network]) -> None:
        """Choose the opponents of the matches that begin from now on."""
        if not self._lineup:
            self._states = learner.blank_state(len(self._playing))
        chances = priorities(np.array(list(self._form.values())), self._settings.priority)
        names = self._random.choice(list(self._form), self._settings.lineup_snapshots, p=chances)
        self._lineup = [self._enter(Opponent(None, learner))]
        for name in names.tolist():
            numbers = (number for number, each in self._in_play.items() if each.name == name)
            known = next(numbers, None)
            self._lineup.append(self._enter(Opponent(name, load(name))) if known is None else known)
        self._regroup()

    def opponent(self, match: int) -> Opponent:
        return self._in_play[self._playing[match]]

    def note(self, match: int, score: float) -> None:
        """Take in the learner's score in a match that has just ended."""
        if (name := self.opponent(match).name) is not None and not self._barred[match].any():
            self._form[name] += FORM_RATE * (score - self._form[name])

    def __call__(
        self, observations: NDArray[Any], masks: NDArray[Any], starts: NDArray[Any]
    ) -> NDArray[np.int64]:
        lanes = self._game.opponent_lanes
        if (beginning := starts[lanes]).any():
            self._playing[beginning] = self._draw(beginning.sum())
            self._states[beginning] = 0
            if self._settings.narrow_share:
                self._barred[beginning] = self._narrow(beginning.sum())
            self._regroup()
        scores = np.empty((len(lanes), masks.shape[1]), np.float32)
        for network, matches in self._groups:
            states = self._states[matches]
            scores[matches] = network.scores(observations[lanes[matches]], states, exact=False)
            self._states[matches] = states
        if self._settings.narrow_share:
            scores -= _BARRED * self._barred
        # All of a league's networks choose in the same way, so one of them does it for all.
        noise = self._game.duels.policy_noise
        chosen = network.choose(scores, masks[lanes], lambda count: noise(count)[lanes])
        actions = np.zeros((len(observations), *chosen.shape[1:]), np.int64)
        actions[lanes] = chosen
        return actions

    def _enter(self, opponent: Opponent) -> int:
        number = max(self._in_play, default=-1) + 1
        self._in_play[number] = opponent
        return number

    def _draw(self, count: int) -> NDArray[Any]:
        learner, *snapshots = self._lineup
        mirrored = self._random.random(count) < self._settings.self_share
        return np.where(mirrored, learner, self._random.choice(snapshots, count))

    def _narrow(self, count: int) -> NDArray[np.bool_]:
        narrow = self._random.random((count, 1)) < self._settings.narrow_share
        return np.asarray(narrow & narrowings(self._random, count, self._sizes))

    def _regroup(self) -> None:
        """Sort the matches by opponent, and let go of the networks that nobody needs."""
        self._groups = []
        for number, opponent in list(self._in_play.items()):
            if (matches := np.flatnonzero(self._playing == number)).size:
                self._groups.append((opponent.network, matches))
            elif number not in self._lineup:
                del self._in_play[number]
