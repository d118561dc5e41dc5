import numpy as np
import pytest

import igroteka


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
    assert venv.env_method("episode_seeds") == [3, 4]
    venv.set_options({"board": np.eye(10)})
    assert venv.reset()[:, :100].sum() == 20


def test_only_an_id_or_a_vector_env_is_taken():
    with pytest.raises(TypeError, match="vector env"):
        igroteka.sb3_vec_env(3)
    with pytest.raises(ValueError, match="go with an id"):
        igroteka.sb3_vec_env(igroteka.sb3_vec_env("tetris", 2).unwrapped.envs, level=3)
