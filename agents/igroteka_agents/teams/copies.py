"""Every worker has a copy of the model, and the copies must stay the same."""

import contextlib
from collections.abc import Iterator

import torch
from torch import nn

from igroteka_agents.envs import BadValue
from igroteka_agents.teams.team import Team

_ROUNDING = 0.05  # of an update's change of the weights: the most that CPUs of two kinds make of it


@contextlib.contextmanager
def kept_alike(model: nn.Module, team: Team) -> Iterator[None]:
    """Afterwards each copy is the leader's, with what a layer such as BatchNorm has noted there."""
    if team.size == 1:
        yield
        return
    weights = [each.data for each in model.parameters()]
    before = _flat(weights)
    yield
    tensors = weights + [each for each in model.buffers() if each.is_floating_point()]
    own = _flat(tensors)
    leaders = team.sum(torch.zeros_like(own) if team.rank else own)
    if torch.equal(own, leaders):
        return
    own, wanted = own[: len(before)], leaders[: len(before)]
    if own.dist(wanted) > _ROUNDING * own.dist(before):
        raise BadValue(
            "the learner changes weights without an optimizer, so its workers learn apart: "
            "call self.team.average(gradients) first, or take one worker"
        )
    for tensor, numbers in zip(
        tensors, torch.split(leaders, [*map(torch.numel, tensors)]), strict=True
    ):
        tensor.copy_(numbers.view(tensor.shape))


def _flat(tensors: list[torch.Tensor]) -> torch.Tensor:
    return torch.cat([each.reshape(-1) for each in tensors])
