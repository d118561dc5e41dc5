"""What the contract tests share. They run over the registry, so a new game gets them all."""

import gymnasium as gym
import numpy as np
import pytest

from igroteka import registry
from igroteka.engine.options import Choice, Flag, Numbers
from igroteka.entries import GAME_TASKS

CASES = [(name, kind) for name in GAME_TASKS for kind in registry.load_task(name).observations]

every_task = pytest.mark.parametrize("name", list(GAME_TASKS))
every_observation = pytest.mark.parametrize(("name", "obs_type"), CASES)


def make(name, **options):
    return gym.make(registry.resolve_id(name), **options)


def make_vec(name, lanes, **options):
    return gym.make_vec(registry.resolve_id(name), lanes, **options)


def random_actions(env, count, seed=0):
    env.action_space.seed(seed)
    return [env.action_space.sample() for _ in range(count)]


def play(env, actions):
    """Every result of stepping; a single env is reset whenever it ends."""
    results = []
    for action in actions:
        results.append(env.step(action))
        if isinstance(env, gym.Env) and (results[-1][2] or results[-1][3]):
            results.append(env.reset())
    return results


def in_mid_episode(env, seed=5):
    env.reset(seed=seed)
    for _ in range(3):
        env.step(env.unwrapped.expert_action())
    return env


def per_episode_changes(name):
    """For each per-episode option, an allowed value other than its default."""
    changes = {}
    for key, option in registry.load_task(name).options.items():
        if not option.per_episode:
            continue
        if isinstance(option, Flag):
            changes[key] = not option.default
        elif isinstance(option, Choice):
            changes[key] = next(value for value in option.names if value != option.default)
        elif isinstance(option, Numbers):
            changes[key] = [2.0, *option.default[1:]]
        elif key == "units":
            changes[key] = {"dart": {"cost": 900}}
        elif hasattr(option, "low"):
            changes[key] = min((option.default or 0) + 2, option.high)
    return changes


def assert_same(ours, theirs, where="result"):
    """Equal in structure, type, dtype and value."""
    assert type(ours) is type(theirs), where
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys(), where
        for key in ours:
            assert_same(ours[key], theirs[key], f"{where}[{key!r}]")
    elif isinstance(ours, list | tuple) or getattr(ours, "dtype", None) == np.dtype(object):
        assert len(ours) == len(theirs), where
        for i, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, f"{where}[{i}]")
    elif isinstance(ours, np.ndarray):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), where
        assert np.array_equal(ours, theirs), where
    else:
        assert ours == theirs, where
