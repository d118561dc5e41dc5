"""Stable-Baselines3 models from users' own scripts score here what they score there."""

import functools
import pickle
import sys
from collections import OrderedDict
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import yaml
from sb3_contrib import ARS
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize
from tests.abilities import needs_symlinks

import igroteka
from igroteka_agents import evaluate, load_policy, tournament
from igroteka_agents.sb3.zoo import zoo_of

TASK = "igroteka/TetrisSmall-v0"
NET = {"n_steps": 32, "batch_size": 32, "n_epochs": 1, "seed": 0}
OFF_POLICY = {"buffer_size": 99, "learning_starts": 99, "seed": 0}

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def stack(venv):
    return VecFrameStack(venv, 3)


def rewards_only(venv):
    return VecNormalize(venv, norm_obs=False)


def lanes(task=TASK, **options):
    return igroteka.sb3_vec_env(task, 2, **options)


def singles(wrap, count=2):
    return DummyVecEnv([lambda: wrap(gym.make(TASK))] * count)


def trained(venv, policy="MlpPolicy", file="model.zip", statistics="vecnormalize.pkl", **settings):
    model = PPO(policy, venv, **NET | settings).learn(32)
    model.policy.action_net.bias.data[:] = 0  # so that every action depends on what is seen
    model.save(file)
    if normalizer := model.get_vec_normalize_env():
        normalizer.training = False
        normalizer.save(statistics)
    return model


def returns(spec, task=TASK):
    played = evaluate(task, spec, 4, step_limit=30)["per_episode"]
    return [(episode["return"], episode["length"]) for episode in played]


def assert_refused(spec, words):
    with pytest.raises(ValueError, match=words) as refusal:
        returns(spec)
    assert "\n" not in str(refusal.value)


def assert_plays_alike(model, venv, spec="model.zip", task=TASK, **options):
    envs = gym.make_vec(task, 2, autoreset_mode="SameStep", **options)
    policy, starts, taken = load_policy(spec, envs), np.ones(2, bool), set()
    seed = venv.seed(7)[0]
    theirs, ours = venv.reset(), envs.reset(seed=seed)[0]
    for _ in range(30):
        actions = model.predict(theirs, deterministic=True)[0]
        assert np.array_equal(policy(ours, envs.action_masks(), starts), actions)
        (theirs, _, starts, _), ours = venv.step(actions), envs.step(actions)[0]
        taken.add(str(actions))
    assert len(taken) > 1


@pytest.mark.parametrize(
    "wrappers",
    [[], [VecNormalize], [stack], [VecNormalize, stack], [stack, VecNormalize], [rewards_only]],
)
def test_normalising_and_stacking_are_done_as_in_training(wrappers):
    venv = lanes(step_limit=7)
    for wrapper in wrappers:
        venv = wrapper(venv)
    assert_plays_alike(trained(venv), venv, step_limit=7)


@pytest.mark.parametrize("padding", ["reset", "zero"])
@pytest.mark.parametrize("outer", [gym.Wrapper, gym.wrappers.FlattenObservation])
def test_the_padding_of_gymnasiums_stack_has_to_be_named(outer, padding):
    stacked = gym.wrappers.FrameStackObservation
    venv = singles(lambda env: outer(stacked(env, 3, padding_type=padding)))
    model = trained(venv)
    assert_refused("model.zip", r"3 frames, name it as model\.zip,padding=zero")
    assert_plays_alike(model, venv, f"model.zip,padding={padding}")


def test_stacked_pixels_too():
    options = {"obs_type": "pixels", "step_limit": 9}
    venv = stack(lanes("kombat", **options))
    model = trained(venv, "CnnPolicy")
    seen = model.policy.obs_to_tensor(venv.reset())[0]
    usual = model.policy.action_net(model.policy.extract_features(seen)).mean(dim=0)
    model.policy.action_net.bias.data[:] = -usual.detach()  # all pictures are much alike
    model.save("model.zip")
    assert_plays_alike(model, venv, task="igroteka/Kombat-v0", **options)


def test_a_model_is_not_played_without_its_statistics(command):
    model = trained(venv := VecNormalize(lanes()), statistics="kept.pkl")
    words = "evaluate", TASK, "--episodes", 1, "--policy"
    told = command.mistake(*words, "model.zip")
    assert "was trained under VecNormalize: name it as model.zip,normalize=FILE" in told
    assert "did not see raw" in command.mistake(*words, "model.zip,normalize=false")
    assert "not normalise=kept.pkl" in command.mistake(*words, "model.zip,normalise=kept.pkl")
    assert "lost.pkl: cannot be read" in command.mistake(*words, "model.zip,normalize=lost.pkl")
    assert "name it in full: model.zip" in command.mistake(*words, "model")
    command.text(*words, "model.zip,normalize=kept.pkl")
    assert_plays_alike(model, venv, "model.zip,normalize=kept.pkl")


@needs_symlinks
def test_nor_with_another_runs():
    model = trained(venv := VecNormalize(lanes()), statistics="kept.pkl")
    trained(VecNormalize(lanes()), file="other.zip", seed=1)
    assert_refused("model.zip", r"nothing shows that vecnormalize\.pkl is its own")
    assert_refused("model.zip,normalize=vecnormalize.pkl", "is not its statistics")
    Path("kept.pkl").rename("model_vecnormalize.pkl")
    Path("links").mkdir()
    Path("links/latest.zip").symlink_to("../model.zip")
    assert_plays_alike(model, venv, "links/latest.zip")


@pytest.mark.parametrize("task", [TASK, "igroteka/BulletHellDodge-v0", "igroteka/FleetBattle-v0"])
def test_a_checkpoint_knows_the_statistics_of_its_callback(task):
    for seed in 0, 1:
        saving = CheckpointCallback(15, f"run-{seed}", save_vecnormalize=True)
        PPO("MlpPolicy", VecNormalize(lanes(task)), **NET | {"seed": seed}).learn(32, saving)
    model, statistics = "run-0/rl_model_60_steps.zip", "rl_model_vecnormalize_60_steps.pkl"
    venv = VecNormalize.load(f"run-0/{statistics}", lanes(task))
    venv.training = False
    assert_plays_alike(PPO.load(model), venv, model, task)
    Path("run-1", statistics).replace(f"run-0/{statistics}")
    with pytest.raises(ValueError, match="nothing shows"):
        returns(model, task)


def test_statistics_that_went_on_changing_have_to_be_named():
    model = trained(venv := VecNormalize(lanes()))
    venv.training = True
    for _ in range(20):
        venv.step(np.zeros(2, int))
    venv.training = False
    venv.save("vecnormalize.pkl")
    assert_refused("model.zip", "nothing shows")
    assert_plays_alike(model, venv, "model.zip,normalize=vecnormalize.pkl")


@pytest.mark.parametrize("wrapper", [lambda venv: venv, rewards_only])
@pytest.mark.parametrize(("algorithm", "settings"), [(PPO, NET), (DQN, OFF_POLICY)])
def test_a_model_that_saw_raw_observations_ignores_statistics(algorithm, settings, wrapper):
    trained(VecNormalize(lanes()), seed=1)
    model = algorithm("MlpPolicy", venv := wrapper(lanes()), **settings).learn(32)
    model.save("model.zip")
    assert_plays_alike(model, venv)
    assert_refused("model.zip,normalize=vecnormalize.pkl", "is not its statistics")


def test_an_off_policy_model_needs_its_statistics_too():
    model = DQN("MlpPolicy", venv := VecNormalize(lanes()), **OFF_POLICY).learn(64)
    model.save("model.zip")
    assert_refused("model.zip", "was trained under VecNormalize")
    trained(VecNormalize(lanes()), file="other.zip", seed=1)
    assert_refused("model.zip", "nothing shows")
    venv.training = False
    venv.save("vecnormalize.pkl")
    assert_plays_alike(model, venv)


def test_a_model_that_has_forgotten_what_it_saw_is_refused():
    model = trained(venv := VecNormalize(lanes()))
    PPO.load("model.zip", venv).save("model.zip")
    assert_refused("model.zip", "may have been trained under VecNormalize")
    assert_plays_alike(model, venv, "model.zip,normalize=vecnormalize.pkl")


def test_gymnasiums_statistics_have_to_be_named():
    venv = singles(gym.wrappers.NormalizeObservation)
    model = trained(venv)
    assert_refused("model.zip", "as under NormalizeObservation")
    assert_refused("model.zip,normalize=false", "did not see raw")
    for env in venv.envs:
        env.obs_rms, env.update_running_mean = venv.envs[0].obs_rms, False
    Path("rms.pkl").write_bytes(pickle.dumps(venv.envs[0].obs_rms))
    assert_plays_alike(model, venv, "model.zip,normalize=rms.pkl")


def test_a_wrapper_that_the_last_observations_betray_is_refused():
    trained(singles(lambda env: gym.wrappers.TransformObservation(env, np.negative, None)))
    assert_refused("model.zip", "outside this task's bounds")


class Marking:
    def __reduce__(self):
        return Path.touch, (Path("marker"),)


def test_statistics_run_no_code_and_unfit_ones_are_refused():
    trained(VecNormalize(lanes()))
    Path("vecnormalize.pkl").write_bytes(pickle.dumps(Marking()))
    assert_refused("model.zip", "nothing shows")
    assert_refused("model.zip,normalize=vecnormalize.pkl", "is not what VecNormalize.save writes")
    assert not Path("marker").exists()
    VecNormalize(lanes(obs_type="board")).save("board.pkl")
    assert_refused("model.zip,normalize=board.pkl", r"but this task has \[360\]")


ZOO = Path("logs/ppo/igroteka-TetrisSmall-v0_1")
ENV = "igroteka-TetrisSmall-v0"


def zoo_settings(args=None, **config):
    (ZOO / ENV).mkdir(parents=True, exist_ok=True)
    config |= {"policy_kwargs": {"activation_fn": Marking, "net_arch": (8, 8)}, "x": Marking()}
    for name, settings in ("config", config), ("args", {"env": TASK} | (args or {})):
        (ZOO / ENV / f"{name}.yml").write_text(yaml.dump(OrderedDict(settings)))


def test_a_zoo_folder_gives_all_its_models_its_statistics_and_its_stack():
    zoo_settings(normalize=True, frame_stack=3)
    venv = stack(normalizer := VecNormalize(lanes()))
    model = PPO("MlpPolicy", venv, **NET)
    for name in "rl_model_64_steps", "best_model", ENV:
        model.learn(32, reset_num_timesteps=False).save(ZOO / name)
    normalizer.training = False
    normalizer.save(ZOO / ENV / "vecnormalize.pkl")
    for file in sorted(ZOO.glob("*.zip")):
        assert_plays_alike(PPO.load(file), venv, file)
    assert not Path("marker").exists()
    trained(VecNormalize(lanes()), file=ZOO / "stranger.zip", statistics="kept.pkl", seed=1)
    assert_refused(ZOO / "stranger.zip", "nothing shows")
    (ZOO / ENV / "vecnormalize.pkl").unlink()
    assert_refused(ZOO / f"{ENV}.zip", "was trained under VecNormalize")


def test_zoos_wrappers_are_made_again_or_refused():
    stacked = {"gymnasium.wrappers.FrameStackObservation": {"stack_size": 3}}
    zoo_settings(env_wrapper=[stacked, "gymnasium.wrappers.FlattenObservation"])
    wrappers = gym.wrappers
    venv = singles(lambda env: wrappers.FlattenObservation(wrappers.FrameStackObservation(env, 3)))
    file = ZOO / f"{ENV}.zip"
    assert_plays_alike(trained(venv, file=file), venv, file)
    zoo_settings(env_wrapper="rl_zoo3.wrappers.FrameSkip")
    assert_refused(file, r"under rl_zoo3\.wrappers\.FrameSkip: apply its wrappers")
    (ZOO / ENV / "config.yml").write_text("- [")
    assert_refused(file, "is not RL Zoo's")


def test_zoos_command_line_wins_over_its_config():
    given = {"env_kwargs": {"height": 6, "max_episode_steps": 9}}
    zoo_settings(given, env_kwargs={"height": 8, "piece_weights": (1,) * 7})
    expected = {"height": 6, "piece_weights": [1] * 7, "step_limit": 9}
    assert zoo_of(ZOO / "best_model.zip").options == expected


def test_a_tournament_takes_the_statistics_along():
    trained(VecNormalize(lanes("fleet-duel")))
    trained(VecNormalize(lanes("fleet-duel")), file="other.zip", statistics="kept.pkl", seed=1)
    specs = {"found": "model.zip", "named": "other.zip,normalize=kept.pkl", "random": "random"}
    loaded = {name: functools.partial(load_policy, spec) for name, spec in specs.items()}
    sent = tournament("fleet-duel", specs, 20, workers=2, progress=False)
    assert sent["scores"] == tournament("fleet-duel", loaded, 20, progress=False)["scores"]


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
    before = list(sys.path)
    assert_plays_alike(model, venv)
    assert sys.path == before

    words = "evaluate", TASK, "--policy", "model.zip"
    del sys.modules["nets"].Halved
    assert "Halved" in command.mistake(*words)
    del sys.modules["nets"]
    Path("nets.py").unlink()
    assert "No module named 'nets'" in command.mistake(*words)
