"""Your own policy. In this folder: `igroteka watch bullet-hell-dodge --policy own_policy:make`."""

import numpy as np


def make(envs):
    """It takes the move with the least danger, and of safe moves the one that leaves the walls."""
    layout = envs.unwrapped.observation_layout
    steps = np.array([(0, 0), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)])

    def policy(observations, masks, starts):
        homeward = ((0, 0.6) - observations[:, layout["position"]]) @ steps.T
        best = (observations[:, layout["danger"]] - 0.01 * np.tile(homeward, 2)).argmin(axis=1)
        focus, direction = np.divmod(best, len(steps))
        return np.stack([direction, focus], axis=1)

    return policy


if __name__ == "__main__":
    from igroteka_agents import evaluate

    print("seconds:", evaluate("bullet-hell-dodge", make, episodes=50)["stats"]["seconds"])
