"""PPO that keeps up with the games. `learner.py` has the algorithm, from top to bottom."""
