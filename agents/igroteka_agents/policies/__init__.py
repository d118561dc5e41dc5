"""Policies: what chooses actions, in evaluation, watching and leagues alike."""
