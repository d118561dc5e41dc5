"""Stable-Baselines3, as a learner and as a policy."""
