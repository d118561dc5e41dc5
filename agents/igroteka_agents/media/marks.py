"""The steps of an episode that its timeline points out."""

from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.evaluation.achievements import PREFIX

MOST_MARKS = 20  # of each kind, for a seat
LARGE = 1 / 3  # of the reward that is farthest from the usual one


class Mark(TypedDict):
    kind: str  # gain, loss, achievement, end or death; where several meet, the last of these
    words: str


def marks(rewards: NDArray[Any], stats: Mapping[str, NDArray[Any]], ended: bool) -> dict[int, Mark]:
    """By the number of steps after which it has happened."""
    events = [
        (step + 1, "gain" if rewards[step] > 0 else "loss", f"a reward of {rewards[step]:.3g}")
        for step in _most_unusual(rewards)
    ]
    rises = {name: np.flatnonzero(np.diff(column) > 0) + 1 for name, column in stats.items()}
    for name, steps in rises.items():
        if name.startswith(PREFIX):
            events += [
                (x, "achievement", name.removeprefix(PREFIX).replace("_", " ")) for x in steps[:1]
            ]
    events += [(len(rewards), "end", "the end")] * ended
    for name, steps in rises.items():
        if name == "deaths" or name.startswith("death_"):
            cause = name.partition("_")[2]
            events += [
                (x, "death", f"death by {cause}" if cause else "a death")
                for x in _spread(steps, MOST_MARKS)
            ]
    found: dict[int, Mark] = {}
    for step, kind, words in events:
        earlier = [found[step]["words"]] if step in found else []
        found[int(step)] = {"kind": kind, "words": "; ".join([words, *earlier])}
    return dict(sorted(found.items()))


def _most_unusual(rewards: NDArray[Any]) -> list[int]:
    if not len(rewards):
        return []
    unusual = np.abs(rewards - np.median(rewards)) * (rewards != 0)
    unusual[unusual < LARGE * unusual.max()] = 0
    least = np.sort(unusual)[::-1][:MOST_MARKS][-1]
    above, tied = np.flatnonzero(unusual > least), np.flatnonzero((unusual == least) & (least > 0))
    return [*above.tolist(), *_spread(tied, MOST_MARKS - len(above))]


def _spread(steps: NDArray[Any], most: int) -> list[int]:
    """Of too many alike, some from all over the episode."""
    places = np.linspace(0, len(steps) - 1, min(len(steps), most)).round().astype(int)
    return [int(step) for step in steps[places]]
