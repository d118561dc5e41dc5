"""Success rates and the achievement score, for tasks with stats named `achievement_...`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

PREFIX = "achievement_"


def achievements(stats: Sequence[Mapping[str, float]]) -> dict[str, Any]:
    """From each episode's stats. The score is Crafter's: a geometric mean of the percentages."""
    rates = {
        name.removeprefix(PREFIX): 100 * float(np.mean([episode[name] for episode in stats]))
        for name in stats[0]
        if name.startswith(PREFIX)
    }
    if not rates:
        return {}
    score = float(np.expm1(np.log1p(list(rates.values())).mean()))
    return {"achievements": rates, "achievement_score": score}
