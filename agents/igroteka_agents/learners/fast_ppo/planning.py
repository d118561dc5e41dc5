"""The planner in torch. `policies.planner` is its twin, and says what it does."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from igroteka_agents.envs import charting
from igroteka_agents.policies.planner import (
    ABSENT,
    FARTHEST,
    LEAST_CHANCE,
    LOG_TOLLS,
    NEARNESS_PULL,
)

TOLL_GAIN = 0.2  # of what the observation adds to a toll's log, which would else be noisy


class Survey(NamedTuple):
    nearness: Tensor
    chances: Tensor
    next_to: Tensor


class _Search(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tolls: Tensor, charts: Tensor) -> tuple[Tensor, ...]:
        context.routes = routes = charting().routes(charts.cpu().numpy(), tolls.cpu().numpy())
        found = routes.costs, routes.chances, routes.next_to
        costs, chances, next_to = (torch.from_numpy(x).to(tolls.device) for x in found)
        context.mark_non_differentiable(costs)
        return costs, chances, next_to

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        found = context.routes.toll_gradient(gradients[1].contiguous().cpu().numpy())
        return torch.from_numpy(found).to(gradients[1]), None


class Planning(nn.Module):
    def __init__(self, numbers: int, features: int) -> None:
        super().__init__()
        kinds = len(charting().kinds)
        self.tolls = nn.Linear(numbers, kinds)
        self.wishes = nn.Linear(features, 2 * kinds)

    def survey(self, numbers: Tensor, charts: Tensor) -> Survey:
        tolls = self.tolls(numbers * TOLL_GAIN).clamp(*LOG_TOLLS).exp()
        costs, chances, next_to = _Search.apply(tolls, charts)  # type: ignore[no-untyped-call]
        return Survey((FARTHEST - costs.log1p()).clamp(min=0) / 2, chances, next_to.long())

    def steer(self, outputs: Tensor, features: Tensor, survey: Survey) -> Tensor:
        reach, enter = self.wishes(features).chunk(2, dim=1)
        reach = reach + NEARNESS_PULL * survey.nearness - ABSENT * (survey.nearness == 0)
        steps = (reach.softmax(dim=1)[:, None] @ survey.chances)[:, 0]
        steps = (steps + LEAST_CHANCE).log() + enter.gather(1, survey.next_to)
        return outputs + nn.functional.pad(steps, (0, outputs.shape[1] - steps.shape[1]))
