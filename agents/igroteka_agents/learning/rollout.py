"""The steps of all lanes over one update, and the minibatches that are drawn from them."""

from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np
import torch
from torch import Tensor

from igroteka.support.limits import check_memory
from igroteka.support.mistakes import BadValue
from igroteka_agents.learning.lanes import Step
from igroteka_agents.learning.model import Inputs
from igroteka_agents.teams.team import current_team


class Batch(SimpleNamespace):
    """`inputs` for the model, and each of the rollout's columns, with a row for each output."""

    inputs: Inputs


class Rollout:
    """Columns by name, each by step and lane. Their memory is taken once, and then used again."""

    def __init__(self, steps: int) -> None:
        self.steps = steps
        self._columns: dict[str, Tensor] = {}

    def __getitem__(self, name: str) -> Tensor:
        return self._columns[name]

    def __setitem__(self, name: str, column: Tensor) -> None:
        self._columns[name] = column

    def record(self, t: int, inputs: Inputs, step: Step, **more: Tensor) -> None:
        """The `inputs` from which the actions of step `t` were chosen, and what came of them."""
        if t == 0:
            self._state = inputs.state
        seen = {"observations": inputs.observations, "masks": inputs.masks, "starts": inputs.starts}
        results = {"rewards": step.rewards, "ended": step.ended, "counted": step.counted}
        for name, rows in (seen | results | more).items():
            if name not in self._columns:
                check_memory(f"a rollout of {self.steps:,} steps", self.steps * rows.nbytes)
                self._columns[name] = rows.new_zeros(self.steps, *rows.shape)
            self._columns[name][t] = rows

    def counted(self, column: Tensor) -> Tensor:
        """Its rows, but for those of steps that only reset their lane."""
        return column[self["counted"]]

    def minibatches(self, size: float, random: np.random.Generator) -> Iterator[Batch]:
        """One pass, in equal parts of about `size` steps over all workers.

        With a state, each has whole lanes.
        """
        batches = self._by_lanes if self._state.shape[1] else self._by_steps
        for batch in batches(size, random):
            current_team().weight = len(batch.counted)
            yield batch

    def _by_steps(self, size: float, random: np.random.Generator) -> Iterator[Batch]:
        columns = {name: column.flatten(0, 1) for name, column in self._columns.items()}
        for chosen in _parts(columns["counted"].nonzero()[:, 0], size, random):
            batch = {name: column.index_select(0, chosen) for name, column in columns.items()}
            seen = batch["observations"], batch["masks"], batch["starts"]
            yield Batch(inputs=Inputs(*seen, self._state), **batch)

    def _by_lanes(self, size: float, random: np.random.Generator) -> Iterator[Batch]:
        lanes = torch.arange(len(self._state), device=self._state.device)
        for chosen in _parts(lanes, size / self.steps, random):
            batch = {name: x.index_select(1, chosen) for name, x in self._columns.items()}
            counted = batch["counted"].flatten()
            rows = None if counted.all() else counted.nonzero()[:, 0]
            seen = batch["observations"], batch["masks"], batch["starts"]
            flat = {k: x.flatten(0, 1)[... if rows is None else rows] for k, x in batch.items()}
            yield Batch(inputs=Inputs(*seen, self._state[chosen], rows), **flat)


def _parts(places: Tensor, size: float, random: np.random.Generator) -> tuple[Tensor, ...]:
    """Shuffled, and cut into as many as all other workers cut theirs into."""
    team = current_team()
    total = int(team.sum(torch.tensor(len(places))))
    count = max(min(round(total / size), total), 1)
    if team.size > 1 and len(places) < count:
        raise BadValue(f"a minibatch is too small to be shared by {team.size} workers")
    order = torch.from_numpy(random.permutation(len(places))).to(places.device)
    return places[order].tensor_split(count)


def lambda_returns(rollout: Rollout, last_values: Tensor, gamma: float, lam: float) -> Tensor:
    """From its `rewards`, `ended`, `values` and `final_values`, and the values after its end.

    Less the values, they are the generalized advantages. With the best Q as the value they are the
    targets of Q(lambda).
    """
    discounts = gamma * ~rollout["ended"]
    next_values = torch.cat([rollout["values"][1:], last_values[None]])
    returns = (
        rollout["rewards"] + gamma * rollout["final_values"] + (1 - lam) * discounts * next_values
    )
    later = last_values
    for now, share in zip(
        reversed(returns.unbind()), reversed((lam * discounts).unbind()), strict=True
    ):
        later = now.addcmul_(share, later)
    return returns
