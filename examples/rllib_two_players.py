"""RLlib's PPO in a game for two, with one policy in both seats."""

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.tune import register_env

import igroteka

register_env(
    "duel", lambda options: ParallelPettingZooEnv(igroteka.parallel_env("fleet-duel", **options))
)
config = (
    PPOConfig()
    .environment("duel")
    .env_runners(num_env_runners=0)
    .multi_agent(policies={"admiral"}, policy_mapping_fn=lambda *_, **__: "admiral")
    .training(train_batch_size_per_learner=500, minibatch_size=250, num_epochs=2)
)
algorithm = config.build_algo()
for _ in range(2):
    print("returns:", algorithm.train()["env_runners"]["agent_episode_returns_mean"])
algorithm.stop()
