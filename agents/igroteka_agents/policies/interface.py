"""What a policy is."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# (observations, masks, starts) -> actions, each with a row for every lane
Policy = Callable[[NDArray[Any], NDArray[np.bool_], NDArray[np.bool_]], NDArray[Any]]
Factory = Callable[[Any], Policy]  # is called with the envs that the policy will play
Spec = str | os.PathLike[str] | Factory


def spec_name(spec: Spec) -> str:
    if isinstance(spec, str | os.PathLike):
        return os.fspath(spec)
    return f"{spec.__module__}:{getattr(spec, '__qualname__', type(spec).__name__)}"
