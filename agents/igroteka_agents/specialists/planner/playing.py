"""The planner's policy file, on NumPy."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import charting
from igroteka_agents.policies.choosing import probabilities
from igroteka_agents.policies.layered import Layered
from igroteka_agents.policies.network import Floats, Header, Weights
from igroteka_agents.storage.archives import Arrays

LOG_TOLLS = -3.0, 5.0  # the least and the most
TOLL_GAIN = 0.2  # in training, of what the observation adds to a toll's log, which would be noisy
FARTHEST = 7.0  # the log of a cost from which on nearness is 0, as for what is not on the chart
NEARNESS_PULL = 4.0  # on a wish
ABSENT = 1e4  # is taken off the wish for a kind with no nearness
LEAST_CHANCE = 1e-7


class LayeredPlanner(Layered):
    def __init__(self, header: Header, arrays: Arrays) -> None:
        self.further_inputs = kinds = len(charting().kinds)
        super().__init__(header, arrays)
        numbers, (choices, *_) = math.prod(header.fit.observation_shape), header.fit.action_sizes
        if len(self.own_layers) != 2:
            raise BadValue("its architecture and its planner's layers do not fit each other")
        if (
            self.state_size
            or numbers < charting().layout["nearest"].stop
            or choices < charting().ways
        ):
            raise BadValue("a planner needs Monster Land's vector observation, and no memory")
        self._tolls, self._wishes = self.own_layers
        wishes = self._wishes.check("the wishes", len(self.layers[-1].weight))
        if (self._tolls.check("the tolls", numbers), wishes) != (kinds, 2 * kinds):
            raise BadValue("the planner does not have a toll and two wishes for each kind of cell")
        self.state_size = charting().memory_size

    def forward(
        self, observations: NDArray[Any], masks: NDArray[Any], state: Floats
    ) -> tuple[Floats, Callable[[], Floats | None]]:
        seen = np.ascontiguousarray(observations.reshape(len(observations), -1), np.float32)
        tolls = np.exp(np.nan_to_num(self._tolls(seen[:, None])[:, 0]).clip(*LOG_TOLLS))
        routes = charting().routes(charting().draw(seen, state), tolls)
        nearness = (FARTHEST - np.log1p(routes.costs)).clip(0) / np.float32(2)
        scores, features, values = self.through_layers(np.hstack([nearness, seen]), masks, state)
        reach, enter = np.hsplit(self._wishes(features).reshape(len(scores), -1), 2)
        reach += NEARNESS_PULL * nearness - ABSENT * (nearness == 0)
        steps = (probabilities(reach, [reach.shape[1]])[:, None] @ routes.chances)[:, 0]
        steps = np.log(steps + LEAST_CHANCE) + np.take_along_axis(enter, routes.next_to, axis=1)
        scores[:, : steps.shape[1]] += steps
        return scores, values

    def weights(self) -> Weights:
        found, tolls, wishes = super().weights(), self._tolls, self._wishes
        own = {"tolls.weight": tolls.weight.T / np.float32(TOLL_GAIN), "tolls.bias": tolls.bias}
        own |= {"wishes.weight": wishes.weight.T, "wishes.bias": wishes.bias}
        return found._replace(arrays=found.arrays | {f"network.planning.{k}": own[k] for k in own})
