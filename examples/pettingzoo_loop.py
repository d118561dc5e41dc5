"""A match through PettingZoo's parallel API, and one through its turn-by-turn API."""

import pettingzoo

import igroteka

duel = igroteka.parallel_env("igroteka/FleetDuel-v0")
observations, infos = duel.reset(seed=0)
while duel.agents:
    actions = {agent: duel.action_space(agent).sample() for agent in duel.agents}
    observations, rewards, terminations, truncations, infos = duel.step(actions)
print("parallel:", infos["left"]["stats"])

turns = pettingzoo.make("aec", "igroteka/FleetDuel-v0")
turns.reset(seed=0)
for agent in turns.agent_iter():
    observation, reward, terminated, truncated, info = turns.last()
    turns.step(None if terminated or truncated else turns.action_space(agent).sample())
print("turn by turn:", info["stats"])
