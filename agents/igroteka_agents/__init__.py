"""Policies, training and evaluation for Igroteka. Only training imports torch."""

from typing import TYPE_CHECKING, Any

from igroteka_agents.benchmarking.running import benchmark
from igroteka_agents.evaluation.scoring import evaluate
from igroteka_agents.policies.loading import load_policy

if TYPE_CHECKING:
    from igroteka_agents.learners.fast_ppo.learner import FastPPO as FastPPO

__all__ = ["benchmark", "evaluate", "load_policy"]


def __getattr__(name: str) -> Any:
    if name != "FastPPO":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from igroteka_agents.learners.libraries import require_learning

    require_learning()
    from igroteka_agents.learners.fast_ppo.learner import FastPPO

    return FastPPO
