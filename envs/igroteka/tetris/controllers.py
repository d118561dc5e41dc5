"""The published linear controllers, as policy factories such as `igroteka.tetris.controllers:bcts`.

The weights are from Scherrer, Ghavamzadeh, Gabillon, Lesner and Geist, "Approximate Modified
Policy Iteration and its Application to the Game of Tetris", JMLR 2015. They are kept in
hundredths, so that sums are exact and equal placements tie on every machine.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka.support.mistakes import BadValue
from igroteka.tetris.features import FEATURES
from igroteka.tetris.state import PLACEMENTS

DELLACHERIE = np.array([-100, 100, -100, -100, -400, -100, 0, 0, 0], np.float64)
BCTS = np.array([-1263, 660, -922, -1977, -1308, -1049, -161, -2404, 0], np.float64)
DT10 = np.array([-218, 242, -217, -331, 95, -222, -81, -965, 127], np.float64)
DT20 = np.array([-268, 138, -241, -632, 203, -271, -43, -948, 89], np.float64)

Array = NDArray[Any]


def linear(weights: Array, envs: Any) -> Callable[[Array, Array, Array], Array]:
    """A policy that plays the unmasked placement with the highest weighted sum of features."""
    if "afterstates" not in envs.unwrapped.observation_layout:
        raise BadValue("a linear controller needs a placement task with obs_type 'vector'")

    def policy(observations: Array, masks: Array, starts: Array) -> Array:
        scores = (observations.reshape(-1, FEATURES) @ weights).reshape(-1, PLACEMENTS)
        actions: Array = np.where(masks, scores, -np.inf).argmax(axis=1)
        return actions

    return policy


dellacherie = partial(linear, DELLACHERIE)
bcts = partial(linear, BCTS)
dt10 = partial(linear, DT10)
dt20 = partial(linear, DT20)
