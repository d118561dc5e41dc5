"""Models of Stable-Baselines3 as policies, and our networks as its models."""
