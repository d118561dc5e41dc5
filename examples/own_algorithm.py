"""A learner of your own in the benchmark: advantage actor-critic, in plain torch.

python examples/own_algorithm.py
"""

import numpy as np
import torch
from gymnasium.spaces import flatdim
from torch.distributions import Categorical

LANES, HORIZON, GAMMA = 128, 8, 0.97


def learn(make_envs, steps, seed):
    torch.manual_seed(seed)
    envs = make_envs(LANES, autoreset_mode="SameStep")
    space, actions = envs.single_observation_space, envs.single_action_space
    sizes = np.ravel(getattr(actions, "nvec", flatdim(actions))).tolist()
    layers = torch.nn.Linear(flatdim(space), 64), torch.nn.Linear(64, sum(sizes) + 1)
    network = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1])
    optimizer = torch.optim.Adam(network.parameters(), 3e-3)

    def act(observations, masks):
        """Draws an action; also gives its log-probability, the entropy and the value."""
        outputs = network(torch.tensor(observations).flatten(1) / float(space.high.max()))
        logits = outputs[:, :-1].masked_fill(~torch.tensor(masks), -1e9)
        parts = [Categorical(logits=x, validate_args=False) for x in logits.split(sizes, 1)]
        drawn = [part.sample() for part in parts]
        log_prob = sum(part.log_prob(x) for part, x in zip(parts, drawn, strict=True))
        chosen = torch.stack(drawn, 1).numpy().reshape(-1, *actions.shape)
        return chosen, log_prob, sum(part.entropy() for part in parts), outputs[:, -1]

    observations, _ = envs.reset(seed=seed)
    for _ in range(steps // (LANES * HORIZON)):
        history = []
        for _ in range(HORIZON):
            chosen, *outputs = act(observations, envs.action_masks())
            observations, rewards, terminated, truncated, _ = envs.step(chosen)
            history.append((*outputs, torch.tensor(rewards), torch.tensor(terminated | truncated)))
        future, loss = act(observations, envs.action_masks())[-1].detach(), 0
        for log_prob, entropy, value, rewards, ended in reversed(history):
            future = rewards + GAMMA * future * ~ended
            advantage = future - value
            loss += (advantage**2 / 2 - log_prob * advantage.detach() - 0.01 * entropy).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    return lambda envs: lambda observations, masks, starts: act(observations, masks)[0]


if __name__ == "__main__":
    import igroteka_agents

    result = igroteka_agents.benchmark(learn, "quick", seeds=1, tasks=["monster-land-fog"])
    print(result["score"])
