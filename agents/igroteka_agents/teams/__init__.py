"""The processes that share one run, and how they exchange numbers."""
