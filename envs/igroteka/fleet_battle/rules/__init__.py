"""The rules: the battle, which the simulator and both tasks share, and the games around it."""
