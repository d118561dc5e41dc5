"""Policies, training and evaluation for Igroteka. Only training imports torch."""

import sys

# `python -m` puts the current folder first, where a user's random.py would hide the library's.
if sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)] == __name__ and not sys.flags.safe_path:
    sys.path.append(sys.path.pop(0))

from typing import TYPE_CHECKING, Any

from igroteka_agents import names
from igroteka_agents.benchmarking.running import benchmark
from igroteka_agents.comparing.comparison import compare
from igroteka_agents.evaluation.scoring import evaluate
from igroteka_agents.jobs.learning import selfplay, train
from igroteka_agents.jobs.rating import tournament
from igroteka_agents.league.opponents import LeagueEnvs
from igroteka_agents.loading.specs import Searching, load_policy
from igroteka_agents.media.watching import watch

if TYPE_CHECKING:
    from igroteka_agents.algorithms.expert_iteration import ExpertIteration as ExpertIteration
    from igroteka_agents.algorithms.ppo import FastPPO as FastPPO
    from igroteka_agents.algorithms.pqn import PQN as PQN
    from igroteka_agents.learning import Learner as Learner

__all__ = [
    "LeagueEnvs",
    "Searching",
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
    """These load on first use, as they need torch."""
    if name not in ("FastPPO", "PQN", "ExpertIteration", "Learner"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    names.require_learning()
    return names.load(names.LEARNERS.get(name, "learning:Learner"))
