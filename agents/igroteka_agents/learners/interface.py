"""What a run needs of the thing that learns."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pydantic import NonNegativeInt

from igroteka_agents.envs import BadValue, Document
from igroteka_agents.policies.network import Network

# From the steps so far to the share of the budget that is left, which schedules follow.
Remaining = Callable[[int], float]
History = dict[str, list[list[float]]]  # "training" and "held_out", each to its [steps, value]


class Update(NamedTuple):
    scores: list[float]  # the chosen stat of the episodes that ended
    figures: dict[str, float]  # for the log


class Notes(NamedTuple):
    """What the caller keeps in a checkpoint, so that its curves agree with the weights."""

    history: History
    recent: list[float]  # scores that the history does not have yet

    @classmethod
    def blank(cls) -> "Notes":
        return cls({"training": [], "held_out": []}, [])


class Progress(Document):
    """The header of a checkpoint that is an archive."""

    steps: NonNegativeInt
    history: History
    recent: list[float]

    @property
    def notes(self) -> Notes:
        return Notes(self.history, self.recent)


class Learner(Protocol):
    """When it is made, it refuses settings that do not suit its environments."""

    @property
    def steps(self) -> int: ...

    def update(self, remaining: Remaining) -> Update:
        """Collect and learn once."""

    def policy(self) -> Network:
        """A copy of the policy as it stands."""

    def save(self, path: Path, notes: Notes) -> None:
        """Write a checkpoint."""

    def load(self, path: Path) -> Notes:
        """Go on from a checkpoint, with new episodes."""

    def save_for_sb3(self, path: Path, game: Any) -> None:
        """Write a model that Stable-Baselines3 opens, if it has such networks."""


def diverged() -> BadValue:
    return BadValue("training has diverged: lower the learning rate, or look for NaN in the env")
