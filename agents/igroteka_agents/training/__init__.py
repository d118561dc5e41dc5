"""Stored Stable-Baselines3 models name two of our classes by these paths."""
