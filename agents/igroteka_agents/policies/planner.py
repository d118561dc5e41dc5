"""The part of a network that finds its way about Monster Land.

One layer turns the observation into a toll for each kind of cell. A search of the chart then finds
the cheapest routes to each kind. The network's layers read how near each kind is, and one more
turns their features into two wishes for each: to reach it, and to enter it now. A step's score
gains the log of the chance that a wished route begins with it, and the wish to enter its cell.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import BadValue, charting
from igroteka_agents.policies.choosing import chances
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.layers import Floats, Layer

LOG_TOLLS = -3.0, 5.0  # the least and the most
FARTHEST = 7.0  # the log of a cost from which on nearness is 0, as for what is not on the chart
NEARNESS_PULL = 4.0  # on a wish
ABSENT = 1e4  # is taken off the wish for a kind with no nearness
LEAST_CHANCE = 1e-7


class Survey(NamedTuple):
    nearness: Floats  # of each kind
    chances: Floats  # of the first steps towards it
    next_to: NDArray[np.uint8]  # the kind that each step enters


class Planner(NamedTuple):
    tolls: Layer
    wishes: Layer

    def survey(self, observations: Floats, memories: Floats) -> Survey:
        tolls = np.exp(np.nan_to_num(self.tolls(observations[:, None])[:, 0]).clip(*LOG_TOLLS))
        routes = charting().routes(charting().draw(observations, memories), tolls)
        nearness = (FARTHEST - np.log1p(routes.costs)).clip(0) / np.float32(2)
        return Survey(nearness, routes.chances, routes.next_to)

    def steer(self, scores: Floats, features: Floats, survey: Survey) -> None:
        reach, enter = np.hsplit(self.wishes(features).reshape(len(scores), -1), 2)
        reach += NEARNESS_PULL * survey.nearness - ABSENT * (survey.nearness == 0)
        steps = (chances(reach, [reach.shape[1]])[:, None] @ survey.chances)[:, 0]
        steps = np.log(steps + LEAST_CHANCE) + np.take_along_axis(enter, survey.next_to, axis=1)
        scores[:, : steps.shape[1]] += steps

    def check(self, fit: Fit, features: float, has_memory: bool) -> None:
        numbers, (choices, *_) = math.prod(fit.observation_shape), fit.action_sizes
        if has_memory or numbers < charting().layout["nearest"].stop or choices < charting().ways:
            raise BadValue("a planner needs Monster Land's vector observation, and no memory")
        kinds, wishes = len(charting().kinds), self.wishes.check("the wishes", features)
        if (self.tolls.check("the tolls", numbers), wishes) != (kinds, 2 * kinds):
            raise BadValue("the planner does not have a toll and two wishes for each kind of cell")
