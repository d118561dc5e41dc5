"""Scenarios that people write, fought many times over."""
