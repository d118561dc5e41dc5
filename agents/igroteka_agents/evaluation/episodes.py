"""The one loop that plays a policy: under evaluations, matches, datasets and watching."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import Games, Options, make_envs
from igroteka_agents.policies.interface import Policy

Episode = dict[str, Any]  # seed, return, length, truncated, stats


class Step(NamedTuple):
    """A row for every lane."""

    actions: NDArray[Any]
    observations: NDArray[Any]
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    ended: dict[int, Episode]  # by the number of the game


def evaluation_envs(task: str, lanes: int, options: Options, **fixed: Any) -> Games:
    return make_envs(task, lanes, options, autoreset_mode="Disabled", **fixed)


class Episodes:
    """One episode a seed, in envs that do not autoreset. A game that ends takes the next seed.

    The first episodes begin at once, and `observations` and `masks` always show the games.
    """

    observations: NDArray[Any]
    masks: NDArray[np.bool_]
    _starts: NDArray[np.bool_]

    def __init__(self, envs: Games, policy: Policy, seeds: Sequence[int], seats: int = 1) -> None:
        """With two `seats` a game has two lanes, and its episode is the first one's."""
        self.playing: dict[int, tuple[int, int]] = {}  # a game to its seed and its first step
        self._envs, self._policy, self._waiting, self._seats = envs, policy, seeds, seats
        self._steps = 0
        self._returns = np.zeros(envs.num_envs)
        games = envs.num_envs // seats
        if len(seeds) < games:  # only a game that has begun can be parked
            envs.reset(seed=0)
        self._restart(np.ones(games, np.bool_))

    def __iter__(self) -> Iterator[Episode]:
        """In the order of their endings."""
        return (episode for step in self.steps() for episode in step.ended.values())

    def steps(self) -> Iterator[Step]:
        """While a step is yielded, the games that ended in it still stand as they ended."""
        while self.playing:
            actions = self._policy(self.observations, self.masks, self._starts)
            self.observations, rewards, terminated, truncated, info = self._envs.step(actions)
            self._steps += 1
            self._returns += rewards
            if "action_mask" in info:
                self.masks = info["action_mask"].view(np.bool_)
            self._starts = terminated | truncated
            over = self._starts[:: self._seats]
            games = np.flatnonzero(over).tolist() if "stats" in info else []
            ended = {game: self._finish(game, terminated, info["stats"]) for game in games}
            yield Step(actions, self.observations, rewards, terminated, truncated, ended)
            if ended and (self.playing or self._waiting):
                self._restart(over)

    def _finish(self, game: int, terminated: NDArray[Any], stats: dict[str, Any]) -> Episode:
        (seed, first_step), lane = self.playing.pop(game), game * self._seats
        return {
            "seed": seed,
            "return": float(self._returns[lane]),
            "length": self._steps - first_step,
            "truncated": not terminated[lane],
            "stats": {name: row[lane].item() for name, row in stats.items() if name[0] != "_"},
        }

    def _restart(self, free: NDArray[np.bool_]) -> None:
        """Start the next seeds in the `free` games, and park those for which none is left."""
        surplus = free & (free.cumsum() > len(self._waiting))
        if surplus.any():
            self._envs.park(surplus.repeat(self._seats))
        seeds: list[int | None] = [None] * len(free)
        for game in np.flatnonzero(free & ~surplus).tolist():
            self.playing[game] = self._waiting[0], self._steps
            seeds[game], self._waiting = self._waiting[0], self._waiting[1:]
        self._starts = (free & ~surplus).repeat(self._seats)
        if self._starts.any():
            self._returns[self._starts] = 0
            options = {"reset_mask": self._starts}
            self.observations, _ = self._envs.reset(seed=seeds, options=options)
            self.masks = self._envs.action_masks()
