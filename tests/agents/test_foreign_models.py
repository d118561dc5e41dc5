"""Stable-Baselines3 models from users' own scripts score here what they score there."""

import sys
import warnings
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import ARS
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

import igroteka
from igroteka_agents import evaluate, load_policy
from igroteka_agents.league.tournament import tournament
from igroteka_agents.policies.sb3.beside import statistics_beside

TASK = "igroteka/TetrisSmall-v0"
NET = {"n_steps": 32, "batch_size": 32, "n_epochs": 1, "seed": 0}


def stack(venv):
    return VecFrameStack(venv, 3)


def trained(venv, policy="MlpPolicy", **settings):
    model = PPO(policy, venv, **NET, **settings).learn(32)
    model.policy.action_net.bias.data[:] = 0  # so that every action depends on what is seen
    model.save("model.zip")
    if normaliser := model.get_vec_normalize_env():
        normaliser.training = False
        normaliser.save("vecnormalize.pkl")
    return model


def assert_plays_alike(model, venv, task=TASK, **options):
    envs = gym.make_vec(task, 2, autoreset_mode="SameStep", **options)
    policy, starts, taken = load_policy("model.zip", envs), np.ones(2, bool), set()
    venv.seed(7)
    theirs, ours = venv.reset(), envs.reset(seed=7)[0]
    for _ in range(30):
        actions = model.predict(theirs, deterministic=True)[0]
        assert np.array_equal(policy(ours, envs.action_masks(), starts), actions)
        (theirs, _, starts, _), ours = venv.step(actions), envs.step(actions)[0]
        taken.add(str(actions))
    assert len(taken) > 1


@pytest.mark.filterwarnings("ignore:.*without VecNormalize")
@pytest.mark.parametrize(
    "wrappers",
    [
        [VecNormalize],
        [stack],
        [VecNormalize, stack],
        [stack, VecNormalize],
        [lambda venv: VecNormalize(venv, norm_obs=False)],
    ],
)
def test_normalising_and_stacking_are_done_as_in_training(wrappers):
    venv = igroteka.sb3_vec_env(TASK, 2, step_limit=7)
    for wrapper in wrappers:
        venv = wrapper(venv)
    assert_plays_alike(trained(venv), venv, step_limit=7)


@pytest.mark.filterwarnings("ignore:.*without VecNormalize")
@pytest.mark.parametrize("outer", [gym.Wrapper, gym.wrappers.FlattenObservation])
def test_gymnasiums_stack_too(outer):
    venv = DummyVecEnv([lambda: outer(gym.wrappers.FrameStackObservation(gym.make(TASK), 3))] * 2)
    with pytest.warns(UserWarning, match="last 3 observations, padded .* with the first"):
        assert_plays_alike(trained(venv), venv)


def test_statistics_that_may_be_another_models_are_named():
    trained(VecNormalize(igroteka.sb3_vec_env(TASK, 2)))
    PPO("MlpPolicy", igroteka.sb3_vec_env(TASK, 2)).save("other.zip")
    with pytest.warns(UserWarning, match=r"other\.zip is played with vecnormalize\.pkl"):
        evaluate(TASK, "other.zip", 1)
    Path("links").mkdir()
    Path("links/latest.zip").symlink_to("../model.zip")
    assert statistics_beside(Path("links/latest.zip")).samefile("vecnormalize.pkl")


@pytest.mark.filterwarnings("ignore:.*without VecNormalize")
@pytest.mark.parametrize("name", ["kombat"])
def test_stacked_pixels_too(name):
    venv = stack(igroteka.sb3_vec_env(name, 2, obs_type="pixels", step_limit=9))
    model = trained(venv, "CnnPolicy")
    seen = model.policy.obs_to_tensor(venv.reset())[0]
    usual = model.policy.action_net(model.policy.extract_features(seen)).mean(dim=0)
    model.policy.action_net.bias.data[:] = -usual.detach()  # all pictures are much alike
    model.save("model.zip")
    assert_plays_alike(model, venv, "igroteka/Kombat-v0", obs_type="pixels", step_limit=9)


def test_a_model_without_statistics_says_so(command):
    trained(VecNormalize(igroteka.sb3_vec_env(TASK, 2)))
    with warnings.catch_warnings(action="error", category=UserWarning):
        evaluate(TASK, "model.zip", 1)
    Path("vecnormalize.pkl").rename("kept")
    told = command.run("evaluate", TASK, "--policy", "model.zip", "--episodes", 1).stderr
    assert "igroteka: warning: model.zip is played without VecNormalize statistics, though" in told

    trained(igroteka.sb3_vec_env(TASK, 2))
    Path("kept").rename("vecnormalize.pkl")  # another model's
    with pytest.warns(UserWarning, match=r"without VecNormalize statistics\. If"):
        evaluate(TASK, "model.zip", 1)


@pytest.mark.parametrize(
    ("model", "files"),
    [
        ("Env.zip", ["Env/vecnormalize.pkl", "vecnormalize.pkl"]),
        ("best_model.zip", ["Env/vecnormalize.pkl", "rl_model_vecnormalize_50_steps.pkl"]),
        ("rl_model_50_steps.zip", ["rl_model_vecnormalize_50_steps.pkl", "vecnormalize.pkl"]),
        ("model.zip", ["igroteka-Tetris-v0/vecnormalize.pkl", "other-run/vecnormalize.pkl"]),
        ("ppo.zip", ["vec_normalize.pkl", "a2c_vecnormalize.pkl", "ppo.pkl"]),
        ("ppo.zip", ["ppo_vec_normalize.pkl", "VecNormalize.pkl"]),
    ],
)
def test_the_statistics_are_found_where_they_are_usually_saved(model, files):
    for file in map(Path, files):
        file.parent.mkdir(exist_ok=True)
        file.touch()
    assert statistics_beside(Path(model)) == Path(files[0])


def test_doubtful_or_damaged_statistics_are_refused(command):
    trained(VecNormalize(igroteka.sb3_vec_env(TASK, 2)))
    words = "evaluate", TASK, "--policy", "model.zip"
    VecNormalize(igroteka.sb3_vec_env(TASK, 2, obs_type="board")).save("vecnormalize.pkl")
    assert "statistics beside it" in command.mistake(*words)
    Path("vec_normalize.pkl").write_text("no")
    assert "vec_normalize.pkl or vecnormalize.pkl" in command.mistake(*words)
    Path("vecnormalize.pkl").unlink()
    assert "vec_normalize.pkl: cannot be loaded" in command.mistake(*words)
    assert "name it in full: model.zip" in command.mistake(*words[:-1], "model")


@pytest.mark.parametrize("name", ["fleet-duel"])
def test_a_tournament_takes_the_statistics_along(name):
    trained(VecNormalize(igroteka.sb3_vec_env(name, 2)))
    players = ["model.zip", lambda envs: load_policy("model.zip", envs)]
    assert tournament(name, players, 20, 0, {})["pairs"][0]["ci95"] == [0.5, 0.5]


@pytest.mark.filterwarnings("ignore:.*without VecNormalize")
def test_other_algorithms_load():
    venv = igroteka.sb3_vec_env(TASK, 2)
    for model in DQN("MlpPolicy", venv, buffer_size=9), ARS("MlpPolicy", venv, zero_policy=False):
        model.save("model.zip")
        assert_plays_alike(model, venv)


OWN = """
from stable_baselines3.common.torch_layers import FlattenExtractor
class Halved(FlattenExtractor):
    def forward(self, seen):
        return super().forward(seen) / 2
"""


def test_a_models_own_classes_load_from_the_folder_or_are_named(own_folder, command):
    Path("nets.py").write_text(OWN)
    sys.path.append(str(own_folder))
    venv = igroteka.sb3_vec_env(TASK, 2)
    model = trained(venv, policy_kwargs={"features_extractor_class": __import__("nets").Halved})
    sys.path.pop()
    del sys.modules["nets"]
    with pytest.warns(UserWarning, match="without VecNormalize"):
        assert_plays_alike(model, venv)

    words = "evaluate", TASK, "--policy", "model.zip"
    del sys.modules["nets"].Halved
    assert "Halved" in command.mistake(*words)
    del sys.modules["nets"]
    Path("nets.py").unlink()
    assert "No module named 'nets'" in command.mistake(*words)
