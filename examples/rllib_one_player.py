"""RLlib's PPO on the native batch. RLlib pins its own Gymnasium, so give it its own environment."""

from ray.rllib.algorithms.ppo import PPOConfig

import igroteka  # noqa: F401 (registers the ids)

config = (
    PPOConfig()
    .environment("igroteka:igroteka/Tetris-v0", env_config={"reward": "score"})
    .env_runners(
        num_env_runners=0, num_envs_per_env_runner=32, gym_env_vectorize_mode="vector_entry_point"
    )
    .training(train_batch_size_per_learner=4096, minibatch_size=512, num_epochs=2)
)
algorithm = config.build_algo()
for _ in range(2):
    print("score:", algorithm.train()["env_runners"]["episode_return_mean"])
algorithm.stop()
