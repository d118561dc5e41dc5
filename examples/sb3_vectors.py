"""Stable-Baselines3's PPO on the native batch, and its model in our evaluation."""

from stable_baselines3 import PPO

import igroteka
from igroteka_agents import evaluate

STEPS = 60_000

venv = igroteka.sb3_vec_env("igroteka/BulletHellDodge-v0", 128)
model = PPO("MlpPolicy", venv, 2e-3, n_steps=16, batch_size=512, n_epochs=2, gamma=0.97, seed=0)
model.learn(STEPS).save("dodger.zip")

for policy in ("random", "dodger.zip"):
    seconds = evaluate("bullet-hell-dodge", policy, episodes=50)["stats"]["seconds"]["mean"]
    print(f"{policy}: {seconds:.1f} seconds")
