"""Which numbers of an observation a network is shown."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import BadValue, Envs, as_known, game_in, refuse_unknown


def shown_places(envs: Envs, ignored: Sequence[str]) -> NDArray[np.intp]:
    """The places in a flattened observation that lie outside the `ignored` parts."""
    game, shape = game_in(envs), envs.single_observation_space.shape or (1,)
    layout = game.observation_layout if game else {}
    ignored = [as_known(name, layout) for name in ignored]
    refuse_unknown(dict.fromkeys(ignored), tuple(layout), "part of the observation")
    if ignored and len(shape) > 1:
        raise BadValue("algorithm.ignore needs a flat observation")
    shown = np.ones(math.prod(shape), np.bool_)
    for name in ignored:
        shown[layout[name]] = False
    if not shown.any():
        raise BadValue("algorithm.ignore leaves nothing of the observation")
    return np.flatnonzero(shown)
