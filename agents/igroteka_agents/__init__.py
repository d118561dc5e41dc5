"""Policies, training and evaluation for Igroteka. Only training imports torch."""

import sys

# `python -m` puts the current folder first, where a user's random.py would hide the library's.
if sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)] == __name__ and not sys.flags.safe_path:
    sys.path.append(sys.path.pop(0))

from typing import TYPE_CHECKING, Any

from igroteka_agents.benchmarking.running import benchmark
from igroteka_agents.comparing.comparison import compare
from igroteka_agents.evaluation.scoring import evaluate
from igroteka_agents.jobs.learning import selfplay, train
from igroteka_agents.jobs.rating import tournament
from igroteka_agents.league.opponents import LeagueEnvs
from igroteka_agents.media.watching import watch
from igroteka_agents.policies.loading import load_policy

if TYPE_CHECKING:
    from igroteka_agents.learners.fast_ppo.learner import FastPPO as FastPPO

__all__ = [
    "LeagueEnvs",
    "benchmark",
    "compare",
    "evaluate",
    "load_policy",
    "selfplay",
    "tournament",
    "train",
    "watch",
]


def __getattr__(name: str) -> Any:
    if name != "FastPPO":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from igroteka_agents.learners.libraries import require_learning

    require_learning()
    from igroteka_agents.learners.fast_ppo.learner import FastPPO

    return FastPPO
