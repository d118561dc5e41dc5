"""A plain Gymnasium loop, then 256 games at once under Gymnasium's vector wrappers."""

import gymnasium as gym
from gymnasium.wrappers import vector

import igroteka

env = gym.make("igroteka/Tetris-v0")
observation, info = env.reset(seed=0)
ended = False
while not ended:
    observation, reward, terminated, truncated, info = env.step(env.action_space.sample())
    ended = terminated or truncated
print("one game:", info["stats"])

envs = gym.make_vec("igroteka/Tetris-v0", 256, reward="score")
envs = vector.RecordEpisodeStatistics(envs)
envs = vector.NormalizeReward(vector.NormalizeObservation(envs))
envs.reset(seed=igroteka.hash_seed(0))  # plain seeds 0 and 1 would share 255 of the 256 games
returns = []
for _ in range(200):
    observations, rewards, terminated, truncated, info = envs.step(envs.action_space.sample())
    if "episode" in info:
        returns += info["episode"]["r"][info["_episode"]].tolist()
print(f"{len(returns)} games, mean score {sum(returns) / len(returns):.0f}")
