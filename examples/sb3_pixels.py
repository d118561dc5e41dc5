"""Stable-Baselines3's `CnnPolicy` on stacked pixels. Real training takes millions of steps."""

from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecFrameStack

import igroteka

STEPS = 256

venv = VecFrameStack(igroteka.sb3_vec_env("igroteka/BulletHellDodge-v0", 8, obs_type="pixels"), 2)
model = PPO("CnnPolicy", venv, n_steps=16, batch_size=64, n_epochs=1, seed=0)
model.learn(STEPS)
print("actions:", model.predict(venv.reset())[0].tolist())
