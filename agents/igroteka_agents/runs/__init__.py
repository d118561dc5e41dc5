"""Runs: one kind of folder and one loop. Only `run` and `training` import torch."""
