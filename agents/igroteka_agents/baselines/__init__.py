"""The published baselines: their protocol, running it, and the tables and plots of its figures."""
