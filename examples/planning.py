"""Tetris on 10x10 with the simulator: try the best placements against every piece that may come.

    igroteka evaluate tetris-small --option obs_type=afterstates --policy planning:lookahead

It does not know the next piece. The pretrained network's score of a placement is minus the log of
the chance of losing soon after it.
"""

import gymnasium as gym
import numpy as np

import igroteka_agents as agents

WIDTH, MARGIN = 3, 1.0  # it tries so many placements, if their scores are so near the best
DANGERS = (-11.0, -5.0)  # from these log-chances of losing on, it looks one and two pieces ahead
GAMMA = 0.9  # the network's discount


def lookahead(envs):
    think = agents.load_policy("pretrained", envs).think
    simulator = envs.unwrapped.simulator(nodes=2000 + 500 * envs.num_envs)
    seeds, chances = [], []

    def find_pieces(node, action):
        """Equal seeds give equal chance, so one seed stands for each piece."""
        tries = np.arange(1400)
        seen = simulator.step(np.full(1400, node), np.full(1400, action), tries).observations
        _, seeds[:], counts = np.unique(seen, axis=0, return_index=True, return_counts=True)
        chances[:] = counts / counts.sum()

    def risks_of(nodes, observations, masks, depths):
        """Of each placement: the network's, or for the best few those that follow from them."""
        risks = np.where(masks, -think(observations, masks)[0], np.inf)
        least = risks.min(axis=1, keepdims=True)
        if depths is None:
            depths = np.digitize(least[:, 0], DANGERS) * ((risks < least + MARGIN).sum(axis=1) > 1)
        tried = (risks.argsort(axis=1).argsort(axis=1) < WIDTH) & (risks < least + MARGIN)
        rows, placements = np.nonzero(tried & (depths > 0)[:, None])
        if len(rows):
            each = len(seeds)
            futures = np.tile(seeds, len(rows))
            child = simulator.step(nodes[rows].repeat(each), placements.repeat(each), futures)
            later = risks_of(
                *child[:2], child.masks, (depths[rows] - 1).repeat(each) * ~child.ended
            )
            losing = np.where(child.ended, 1, GAMMA * np.exp(later.min(axis=1).clip(max=0)))
            risks[depths > 0] = np.inf
            risks[rows, placements] = np.log(losing.reshape(-1, each) @ chances)
        return risks

    def policy(observations, masks, starts):
        simulator.clear()
        roots = simulator.roots()
        if not seeds:
            find_pieces(roots[0], masks[0].argmax())
        playing = observations.any(axis=1)  # a lane whose games are done shows zeros
        actions = np.zeros(len(roots), int)
        actions[playing] = risks_of(
            roots[playing], observations[playing], masks[playing], None
        ).argmin(axis=1)
        return actions

    return policy


if __name__ == "__main__":
    envs = gym.make_vec("igroteka/TetrisSmall-v0", 1, obs_type="afterstates", step_limit=1000)
    policy, (observations, info) = lookahead(envs), envs.reset(seed=0)
    while "stats" not in info:
        observations, *_, info = envs.step(policy(observations, envs.action_masks(), None))
    print({name: int(info["stats"][name][0]) for name in ("lines", "pieces")})
