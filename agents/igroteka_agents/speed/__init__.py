"""Measuring speed on this machine."""
