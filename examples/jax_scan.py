"""The native batch inside `jax.lax.scan`: each step of the compiled loop calls back to the host."""

import time

import gymnasium as gym
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import io_callback

import igroteka  # noqa: F401 (registers the ids)

LANES, STEPS = 4096, 500

envs = gym.make_vec("igroteka/Tetris-v0", LANES, reward="score", autoreset_mode="SameStep")
first, _ = envs.reset(seed=0)


def on_host(actions):
    observations, rewards, terminated, truncated, _ = envs.step(np.asarray(actions))
    return observations, rewards.astype(np.float32), terminated | truncated


def step(actions):
    shapes = first, np.zeros(LANES, np.float32), np.zeros(LANES, bool)
    return io_callback(on_host, shapes, actions, ordered=True)  # the games' state is not JAX's


@jax.jit
def rollout(weights, observations, key):
    def act(observations, key):
        observations, rewards, ended = step(jax.random.categorical(key, observations @ weights))
        return observations, (rewards, ended)

    return jax.lax.scan(act, observations, jax.random.split(key, STEPS))


weights = jnp.zeros((first.shape[1], envs.single_action_space.n))  # a linear policy, yet to learn
observations, _ = jax.block_until_ready(rollout(weights, first, jax.random.key(0)))  # it compiles
start = time.perf_counter()
_, (rewards, ended) = jax.block_until_ready(rollout(weights, observations, jax.random.key(1)))
print(f"{LANES * STEPS / (time.perf_counter() - start):,.0f} steps a second")
print(f"{int(ended.sum()):,} games ended, mean reward {float(rewards.mean()):.3f}")
