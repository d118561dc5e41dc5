"""Every worker has a copy of the model, and the copies must stay the same."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd import Variable
from torch.utils._pytree import tree_leaves

from igroteka.support.mistakes import BadValue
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


@contextlib.contextmanager
def averaged_backward(held: Iterable[Any], team: Team) -> Iterator[None]:
    """Inside, `backward` leaves the team's gradients for the torch optimizers among `held`.

    Their `step` averages too, but by then a learner may have clipped them.
    """
    optimizers = (x for x in tree_leaves([*held]) if isinstance(x, torch.optim.Optimizer))
    groups = (group["params"] for each in optimizers for group in each.param_groups)
    weights = [*dict.fromkeys(x for group in groups for x in group if x.requires_grad)]
    reached: set[Tensor] = set()

    def average() -> None:
        team.average([x.grad for x in weights if x in reached and x.grad is not None])
        reached.clear()

    def note(weight: Tensor) -> None:
        if not reached:
            Variable._execution_engine.queue_callback(average)  # for the end of this pass
        reached.add(weight)

    with contextlib.ExitStack() as hooks:
        for weight in weights:
            hooks.enter_context(weight.register_post_accumulate_grad_hook(note))
        yield


def _flat(tensors: list[Tensor]) -> Tensor:
    return torch.cat([each.reshape(-1) for each in tensors])
