"""What the manual publishes: the baselines, with their tables and plots, and the speed goals."""
