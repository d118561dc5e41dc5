"""What a user's function is told after each update of a run."""

from collections.abc import Callable
from typing import NamedTuple

from igroteka_agents.policies.network import Network


class Update(NamedTuple):
    steps: int  # so far
    scores: list[float]  # the main stat of the episodes that ended in this update
    figures: dict[str, float]  # what goes to TensorBoard
    policy: Callable[[], Network]  # makes a copy of the policy as it stands


Callback = Callable[[Update], object]  # ends training by returning `False`
