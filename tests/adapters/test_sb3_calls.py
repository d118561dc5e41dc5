import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import vector as wrappers
from stable_baselines3 import PPO

import igroteka
from igroteka_agents import LeagueEnvs


def test_attributes_and_methods_reach_single_lanes():
    venv = igroteka.sb3_vec_env("tetris", 3, render_mode="rgb_array")
    venv.env_method("set_options", level=4, indices=[1])
    venv.reset()
    assert [stats["level"] for stats in venv.env_method("episode_stats")] == [0, 4, 0]
    venv.env_method("set_state", venv.env_method("get_state", indices=1)[0], indices=2)
    assert venv.env_method("episode_stats", indices=2)[0]["level"] == 4
    assert venv.get_attr("action_space", 0) == [venv.action_space]
    assert venv.render().ndim == 3
    assert not venv.has_attr("nothing")
    with pytest.raises(ValueError, match="all lanes share"):
        venv.set_attr("copy", False, indices=0)


def test_each_lane_can_have_a_scene_of_its_own():
    venv = igroteka.sb3_vec_env("tetris-small", 2, obs_type="board")
    venv.seed(3)
    venv.set_options([{"pieces": "T"}, {"pieces": "I"}])
    assert venv.reset()[:, 100:].argmax(axis=1).tolist() == [4, 1]
    assert venv.env_method("episode_seeds") == [igroteka.hash_seed(3) + lane for lane in (0, 1)]
    venv.set_options({"board": np.eye(10)})
    assert venv.reset()[:, :100].sum() == 20


def test_only_an_id_or_a_vector_env_is_taken():
    with pytest.raises(TypeError, match="vector env"):
        igroteka.sb3_vec_env(3)
    with pytest.raises(ValueError, match="go with an id"):
        igroteka.sb3_vec_env(igroteka.sb3_vec_env("tetris", 2).unwrapped.envs, level=3)


def small(mode):
    return gym.make_vec("igroteka/TetrisSmall-v0", 4, autoreset_mode=mode, step_limit=6)


@pytest.mark.parametrize(
    ("wrapper", "mode", "way"),
    [
        (wrappers.NormalizeReward, "NextStep", "VecNormalize"),
        (wrappers.NormalizeReward, "Disabled", "VecNormalize"),
        (wrappers.NormalizeObservation, "NextStep", "VecNormalize"),
        (wrappers.DictInfoToList, "SameStep", "leave DictInfoToList out"),
    ],
)
def test_a_wrapper_that_would_give_wrong_numbers_is_refused_at_once(wrapper, mode, way):
    with pytest.raises(ValueError, match=way):
        igroteka.sb3_vec_env(wrappers.ClipReward(wrapper(small(mode)), -9, 9))


def test_other_wrappers_give_what_they_give_alone():
    def doubled(mode):
        counted = wrappers.RecordEpisodeStatistics(small(mode))
        return wrappers.TransformReward(counted, lambda rewards: 2 * rewards + 1)

    def normalised(mode):
        return wrappers.NormalizeReward(doubled(mode))

    for make, mode in (doubled, "NextStep"), (normalised, "SameStep"):
        venv, alone = igroteka.sb3_vec_env(make(mode)), make("SameStep")
        venv.seed(1)
        venv.reset()
        alone.reset(seed=igroteka.hash_seed(1))
        for _ in range(20):
            actions = alone.unwrapped.expert_action()
            assert venv.step(actions)[1] == pytest.approx(alone.step(actions)[1])
    venv.set_attr("update_running_mean", False)
    assert venv.unwrapped.envs.update_running_mean is False


def test_an_unknown_wrapper_with_a_reset_needs_same_step():
    class Counting(gym.vector.VectorWrapper):
        def reset(self, **given):
            return super().reset(**given)

    with pytest.raises(ValueError, match=r"Counting may take .*SameStep"):
        igroteka.sb3_vec_env(Counting(small("NextStep")))
    igroteka.sb3_vec_env(Counting(small("SameStep")))
    with pytest.raises(TypeError, match="or one of single envs"):
        igroteka.sb3_vec_env(gym.make_vec("CartPole-v1", 2))


def first_move(observations, masks, starts):
    return np.zeros((len(observations), *duels().single_action_space.shape), int)


def duels():
    return igroteka.two_player_vec("fleet-duel", 4)


@pytest.mark.parametrize(
    "make",
    [
        lambda: small("SameStep"),
        lambda: wrappers.RecordEpisodeStatistics(small("NextStep")),
        lambda: gym.make_vec("igroteka/TetrisSmall-v0", 4, vectorization_mode="sync"),
        lambda: igroteka.versus(duels(), first_move),
        lambda: LeagueEnvs("fleet-duel", 4),
    ],
)
def test_runs_with_different_seeds_share_no_episode(make):
    def episodes(seed):
        venv = igroteka.sb3_vec_env(make())
        PPO("MlpPolicy", venv, seed=seed)
        venv.reset()
        return set(venv.env_method("episode_seeds"))

    assert len(episodes(0) | episodes(1) | episodes(2)) == 12
    assert episodes(1) == episodes(1)
