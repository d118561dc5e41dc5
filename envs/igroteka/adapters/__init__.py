"""Thin shells that give a batch of games the standard APIs."""
