"""A step limit takes effect under any of its names, on every path."""

import itertools

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.envs.registration import EnvSpec

import igroteka
from igroteka import registry

FOG, DUEL = "igroteka/MonsterLandFog-v0", "igroteka/Kombat-v0"
USUAL, PATIENCE = 300, 400


def variant(task, steps):
    entries = {"vector_entry_point": registry.VECTOR_ENTRY_POINT, "kwargs": {"task": task}}
    gym.register("mine/Long-v0", registry.ENTRY_POINT, max_episode_steps=steps, **entries)
    return "mine/Long-v0"


def stored(env):
    return EnvSpec.from_json(env.spec.to_json())


def length(env):
    """Of an episode of masked actions, which change nothing; `None` if it goes on."""
    action = env.reset(seed=0)[1]["action_mask"].argmin(axis=-1)
    return next((n for n in range(1, PATIENCE) if np.any(env.step(action)[3])), None)


PATHS = {
    "make": lambda **given: gym.make(FOG, **given),
    "spec": lambda **given: gym.make(gym.spec(FOG), **given),
    "remade": lambda **given: gym.make(stored(gym.make(FOG, **given))),
    "unwrapped": lambda **given: gym.make(gym.make(FOG, **given).unwrapped.spec),
    "changed": lambda **given: gym.make(gym.make(FOG, max_episode_steps=5).spec, **given),
    "vector": lambda **given: gym.make_vec(FOG, 2, **given),
    "vector remade": lambda **given: gym.make_vec(gym.make_vec(FOG, 2, **given).spec),
    "vector of a single": lambda **given: gym.make_vec(gym.make(FOG, **given).spec, 2),
    "sync": lambda **given: gym.make_vec(FOG, 2, "sync", **given).envs[0],
    "sb3": lambda **given: igroteka.sb3_vec_env(FOG, 2, **given).unwrapped.envs,
}


@pytest.mark.parametrize(("path", "steps"), list(itertools.product(PATHS, (7, 350, -1))))
def test_a_requested_limit_takes_effect(path, steps):
    env, limit = PATHS[path](max_episode_steps=steps), None if steps == -1 else steps
    assert length(env) == env.unwrapped.step_limit == env.unwrapped.options["step_limit"] == limit
    assert env.spec.max_episode_steps == limit


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync", "async"])
def test_so_does_a_variants(own_folder, mode):
    name = variant(FOG, 350)
    for given, limit in (({}, 350), ({"max_episode_steps": USUAL}, USUAL)):
        envs = gym.make_vec(name, 1, mode, **given)
        assert length(envs) == envs.get_attr("step_limit")[0] == limit
        envs.close()


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("steps", [4, 9, -1])
def test_two_limits_that_differ_are_refused(path, steps):
    with pytest.raises(ValueError, match=f"max_episode_steps={steps} contradicts step_limit=6"):
        PATHS[path](max_episode_steps=steps, step_limit=6)


def test_two_limits_may_agree():
    for own in (6, None):
        assert length(gym.make(FOG, max_episode_steps=6, step_limit=own)) == 6
    with pytest.raises(ValueError, match="max_episode_steps must be"):
        gym.make(FOG, max_episode_steps=0)


def test_a_game_for_two_takes_every_name(own_folder):
    name = variant(DUEL, 9)
    assert igroteka.two_player_vec(name, 1).step_limit == 9
    assert igroteka.two_player_vec(name, 1, max_episode_steps=-1).step_limit is None
    assert igroteka.parallel_env(name).max_cycles == 9
    assert igroteka.parallel_env(name, max_cycles=12).options["step_limit"] == 12
    assert pettingzoo.make("parallel", DUEL, max_cycles=3).step_limit == 3
    with pytest.raises(ValueError, match="max_cycles=9 contradicts step_limit=3"):
        igroteka.parallel_env(DUEL, max_cycles=9, step_limit=3)
    duel = igroteka.parallel_env(DUEL, step_limit=3)
    for steps, limit in ((5, 5), (-1, None)):
        duel.max_cycles = steps
        assert duel.step_limit == duel.options["step_limit"] == limit
