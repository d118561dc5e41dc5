"""The planner in torch, and the wrapper that draws its chart.

The chart is its memory: each observation adds the window, the places to which `nearest` points,
and the water that the serpent's patrol is about to make dangerous. One layer turns the observation
into a toll for each kind of cell, so water can be cheap with a boat. A search finds the cheapest
route to each kind from each first step; it sweeps the chart four times, and so may miss one that
winds much. The hidden layers then say how much each kind is wished for, and a direction scores
more when it leads to one that is. The gradient reaches the tolls through the routes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorWrapper
from numpy.typing import NDArray
from torch import Tensor, nn

from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import Envs, charting, game_in
from igroteka_agents.networks.mlp import HEAD_GAIN, Extras, Stack, initialized
from igroteka_agents.networks.spec import NetworkSpec
from igroteka_agents.policies.wrappers import are_the_games_own, known_wrappers
from igroteka_agents.specialists.planner.export import PlannerExporter
from igroteka_agents.specialists.planner.playing import (
    ABSENT,
    FARTHEST,
    LEAST_CHANCE,
    LOG_TOLLS,
    NEARNESS_PULL,
    TOLL_GAIN,
)

_CHANGED = "the planner reads the observation's own values: leave out the wrapper that changes them"


class Charted(VectorWrapper):
    """Adds to each observation the chart that its episode has drawn so far."""

    def __init__(self, envs: Envs) -> None:
        super().__init__(envs)
        game: Any = game_in(envs)
        chart = charting()
        layout = game.observation_layout if game else {}
        if game is None or any(layout.get(part) != x for part, x in chart.layout.items()):
            raise BadValue("the planner network needs Monster Land, with obs_type 'vector'")
        if known_wrappers(envs):
            raise BadValue(_CHANGED)
        (size,), self._mode = game.batch.observation.space.shape, game.autoreset_mode
        self.observation_layout = layout | {"chart": slice(size, size + chart.chart_size)}
        self.single_observation_space = Box(-np.inf, np.inf, (size + chart.chart_size,))
        self._memories = np.zeros((self.num_envs, chart.memory_size), np.float32)
        self._due = np.zeros(self.num_envs, np.bool_)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        lanes = (options or {}).get("reset_mask", slice(None))
        observations, info = self.env.reset(seed=seed, options=options)
        if not are_the_games_own(self.env, observations):
            raise BadValue(_CHANGED)
        memories = np.zeros_like(self._memories[lanes])
        if isinstance(lanes, slice):
            self._seen = np.empty(
                (self.num_envs, self.observation_layout["chart"].stop), np.float32
            )
        self._seen[lanes] = _charted(observations[lanes], memories)
        self._memories[lanes], self._due[lanes] = memories, False
        return self._seen, info

    def step(self, actions: Any) -> Any:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        ended = terminated | truncated
        if self._mode == AutoresetMode.SAME_STEP:
            for lane in np.flatnonzero(truncated):
                last = info["final_obs"][lane][None], self._memories[[lane]]
                info["final_obs"][lane] = _charted(*last)[0]
        self._memories[ended if self._mode == AutoresetMode.SAME_STEP else self._due] = 0
        self._seen, self._due = _charted(observations, self._memories), ended
        return self._seen, rewards, terminated, truncated, info


def _charted(observations: NDArray[Any], memories: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.hstack([observations, charting().draw(observations, memories)], dtype=np.float32)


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


class Planner(nn.Module):
    wrap, exporter = Charted, PlannerExporter

    def __init__(
        self,
        spec: NetworkSpec,
        hidden: Sequence[int] = (64, 64),
        critic: Sequence[int] | None = None,
        activation: str = "relu",
    ) -> None:
        super().__init__()
        if "chart" not in spec.layout or spec.outputs == spec.choices:
            raise BadValue("the planner network needs its chart, and an algorithm with a critic")
        self.unscaled = spec.layout["chart"]
        numbers, kinds, apart = self.unscaled.start, len(charting().kinds), critic is not None
        self.actor = Stack(kinds + numbers, hidden, spec.outputs - apart, activation, False)
        tolls, wishes = nn.Linear(numbers, kinds), nn.Linear(self.actor.head.in_features, 2 * kinds)
        self.tolls_and_wishes = initialized(tolls, HEAD_GAIN), initialized(wishes, HEAD_GAIN)
        self.planning = nn.ModuleDict({"tolls": tolls, "wishes": wishes})
        self.critic = Stack(kinds + numbers, critic or (), 1, activation, False) if apart else None

    @property
    def heads(self) -> list[nn.Linear]:
        """From that of the scores to that of the value."""
        return [self.actor.head, *self.tolls_and_wishes, (self.critic or self.actor).head]

    @property
    def readers(self) -> list[tuple[nn.Linear, float]]:
        stacks = [(stack.linears[0], 1.0) for stack in (self.actor, self.critic) if stack]
        linear = len(self.actor.linears) == 1  # then the wishes read the inputs too
        return [*stacks, *zip(self.tolls_and_wishes, (TOLL_GAIN, 1.0)[: 1 + linear], strict=False)]

    def forward(self, observations: Tensor) -> tuple[Tensor, Extras]:
        numbers, charts = observations[:, : self.unscaled.start], observations[:, self.unscaled]
        tolls = self.planning["tolls"](numbers * TOLL_GAIN).clamp(*LOG_TOLLS).exp()
        costs, chances, next_to = _Search.apply(tolls, charts.byte().contiguous())  # type: ignore[no-untyped-call]
        nearness = (FARTHEST - costs.log1p()).clamp(min=0) / 2
        inputs = torch.cat([nearness, numbers], dim=1)
        outputs, features = self.actor(inputs)

        reach, enter = self.planning["wishes"](features).chunk(2, dim=1)
        reach = reach + NEARNESS_PULL * nearness - ABSENT * (nearness == 0)
        steps = (reach.softmax(dim=1)[:, None] @ chances)[:, 0]
        steps = (steps + LEAST_CHANCE).log() + enter.gather(1, next_to.long())
        outputs = outputs + nn.functional.pad(steps, (0, outputs.shape[1] - steps.shape[1]))
        if self.critic is not None:
            outputs = torch.cat([outputs, self.critic(inputs)[0]], dim=1)
        return outputs, {}
