"""Monte Carlo search with snapshots: try each placement in 16 futures, all in one batch.

A planner that uses snapshots is privileged: it has the true rules, and any hidden facts.
"""

import gymnasium as gym
import numpy as np

import igroteka  # noqa: F401 (registers the ids)

FUTURES, DEPTH, PIECES = 16, 12, 150

env = gym.make("igroteka/TetrisSmall-v0", step_limit=PIECES).unwrapped
placements = env.action_space.n
futures = gym.make_vec("igroteka/TetrisSmall-v0", placements * FUTURES)


def best_placement(seed):
    seeds = np.tile(seed + np.arange(FUTURES), placements)  # each placement meets the same pieces
    futures.set_state(env.get_state(), seed=seeds)
    actions, worth = np.arange(placements).repeat(FUTURES), 0.0
    alive = np.ones(futures.num_envs, bool)
    for _ in range(DEPTH):
        _, lines, terminated, _, _ = futures.step(actions)
        worth += alive * (lines - 10 * terminated)
        alive &= ~terminated
        actions = futures.expert_action()
    worth = worth.reshape(placements, FUTURES).mean(axis=1)
    return np.where(env.action_masks(), worth, -np.inf).argmax()


env.reset(seed=0)
for piece in range(PIECES):
    _, _, terminated, _, info = env.step(best_placement(seed=piece * FUTURES))
    if terminated:
        break
print(info["stats"])
