from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO

import igroteka
from igroteka_agents import evaluate, load_policy, names
from igroteka_agents.envs import make_envs
from igroteka_agents.games import Game
from igroteka_agents.policies.choosing import best, masked

ALGORITHMS = [
    {"name": "PPO", "hidden": [8, 8], "n_steps": 32},
    {"name": "MaskablePPO", "hidden": [], "n_steps": 32},
    {"name": "MaskablePPO", "network": "afterstate", "hidden": [], "n_steps": 32},
    {"name": "MaskablePPO", "network": "afterstate", "activation": "relu", "n_steps": 32},
    {"name": "DQN", "hidden": [8], "buffer_size": 100},
]


def build(algorithm, envs, seed=0):
    settings = {key: value for key, value in algorithm.items() if key != "name"}
    return names.learner(algorithm["name"])(envs, seed, **settings)


def scrambled(algorithm, envs):
    learner = build(algorithm, envs)
    for weights in learner.library.policy.parameters():
        torch.nn.init.normal_(weights, std=0.1)
    return learner


def predictions(model, observations, masks):
    extra = {"action_masks": masks} if type(model).__name__ == "MaskablePPO" else {}
    return model.predict(observations, deterministic=True, **extra)[0].tolist()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_policy_file_and_the_zip_act_as_the_model_does(algorithm):
    envs = make_envs("tetris-small", 64, {})
    learner = scrambled(algorithm, envs)
    learner.policy().save(Path("p.npz"))
    learner.leave_files(Path(), Game())
    rng = np.random.default_rng(0)
    observations, masks = rng.standard_normal((64, 360), np.float32), rng.random((64, 40)) < 0.5
    expected = predictions(learner.library, observations, masks)
    assert len(set(expected)) > 3
    for file in ("p.npz", "model.zip"):
        assert load_policy(file, envs)(observations, masks, None).tolist() == expected
        with pytest.raises(ValueError, match="is a policy for igroteka/TetrisSmall-v0"):
            load_policy(file, make_envs("tetris-placement", 1, {}))


@pytest.mark.parametrize("algorithm", [ALGORITHMS[0], ALGORITHMS[-1]])
def test_ignored_parts_change_nothing(algorithm):
    envs = make_envs("tetris", 32, {})
    ignoring = algorithm | {"ignore": ["cells", "level"]}
    learner = scrambled(ignoring, envs)
    learner.leave_files(Path(), Game())
    shape = 32, *envs.single_observation_space.shape
    observations = 9 * np.random.default_rng(0).standard_normal(shape, np.float32)
    expected = predictions(learner.library, observations, None)
    assert len(set(expected)) > 1
    observations[:, :200] = observations[:, envs.observation_layout["level"]] = 100
    assert load_policy("model.zip", envs)(observations, None, None).tolist() == expected


@pytest.mark.parametrize(
    ("parts", "cause"), [(["cell"], "did you mean 'cells'"), (["cells", "piece"], "leaves nothing")]
)
def test_only_parts_of_the_observation_are_ignored(parts, cause):
    envs = make_envs("tetris-small", 2, {"obs_type": "board"})
    with pytest.raises(ValueError, match=cause):
        build({"name": "PPO", "ignore": parts}, envs)


def test_the_afterstate_network_needs_masks():
    with pytest.raises(ValueError, match="needs FastPPO or MaskablePPO, not PPO"):
        build({"name": "PPO", "network": "afterstate"}, make_envs("tetris-small", 2, {}))


class TwoHanded(gym.Env):
    observation_space = gym.spaces.Box(-9, 9, (5,))
    action_space = gym.spaces.MultiDiscrete([3, 4])

    def reset(self, *, seed=None, options=None):
        return np.ones(5, np.float32), {}


def test_any_vec_env_with_several_action_parts_is_served():
    envs = gym.vector.SyncVectorEnv([TwoHanded] * 2)
    learner = scrambled(ALGORITHMS[1], envs)
    observations = np.random.default_rng(0).standard_normal((50, 5), np.float32)
    masks = np.tile([True, False, True, False, True, True, True], (50, 1))
    actions = best(
        masked(learner.policy().forward(observations, masks, np.zeros((50, 0)))[0], masks), [3, 4]
    )
    assert actions.tolist() == predictions(learner.library, observations, masks)
    for algorithm, cause in [(ALGORITHMS[2], "a row of features"), (ALGORITHMS[4], "Discrete")]:
        with pytest.raises(ValueError, match=cause):
            build(algorithm, envs)


@pytest.mark.parametrize("activation", [torch.nn.Tanh, torch.nn.GELU])
def test_a_users_own_zip_plays_greedily(activation):
    envs = make_envs("tetris", 4, {})
    settings = {"net_arch": [8], "activation_fn": activation}
    model = PPO("MlpPolicy", igroteka.sb3_vec_env(envs), policy_kwargs=settings, seed=0)
    model.save("own.zip")
    observations = np.random.default_rng(0).random((4, *model.observation_space.shape), np.float32)
    actions = load_policy("own.zip", envs)(observations, None, np.ones(4, bool))
    assert actions.tolist() == predictions(model, observations, None)
    with pytest.raises(ValueError, match="is for observations of shape"):
        evaluate("tetris-small", "own.zip", 1)
    Path("own.zip").write_bytes(Path("own.zip").read_bytes()[:2000])
    with pytest.raises(ValueError, match="cut off"):
        load_policy("own.zip", envs)


def test_runs_share_no_seeds_with_each_other_or_with_evaluation():
    seeds = []
    for seed in (0, 1, 2):
        envs = make_envs("tetris-small", 64, {})
        build({"name": "PPO", "n_steps": 2, "n_epochs": 1}, envs, seed).advance(1)
        seeds += envs.episode_seeds().tolist()
    assert len(set(seeds)) == 192
    assert min(seeds) > 2**32
