"""Runs, sweeps, leagues and benchmark results, side by side."""
