"""Learners are handed environments, and know no folder, config file or league."""
