"""Policies, training and evaluation for Igroteka. Only training imports torch."""

from igroteka_agents.evaluation import evaluate
from igroteka_agents.policies.loading import load_policy

__all__ = ["evaluate", "load_policy"]
