import gymnasium as gym
import numpy as np
import pytest
from tests.tetris.reference import board_of

import igroteka  # noqa: F401


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ({"board": np.zeros((20, 10))}, r"10 rows of 10 numbers.*\(20, 10\)"),
        ({"board": [[0] * 10] * 9 + [[0]]}, "rows differ in length"),
        ({"board": [["#"] * 10] * 10}, "holds <U1"),
        ({"board": None}, "holds object"),
        ({"board": np.full((10, 10), np.nan)}, "NaN"),
        ({"board": board_of("#" * 10, height=10)}, "row 9 is full"),
        ({"pieces": "IOX"}, "'X'"),
        ({"pieces": 3}, "string"),
        ({"pieces": "I" * 129}, "at most 128"),
        ({"piece": "I"}, "did you mean 'pieces'"),
    ],
)
def test_a_bad_scene_is_refused_with_its_cause(scene, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        gym.make("igroteka/TetrisSmall-v0").reset(options=scene)


def test_a_scene_holds_for_one_episode_in_the_lanes_that_are_reset():
    envs = gym.make_vec("igroteka/TetrisSmall-v0", 2, obs_type="board", step_limit=1)
    envs.reset(seed=0)
    scene = {"board": board_of("###.......", height=10) * 7, "reset_mask": np.array([False, True])}
    assert envs.reset(options=scene)[0][:, :100].sum(axis=1).tolist() == [0, 3]
    envs.step([0, 0])
    assert not envs.step([0, 0])[0][:, :100].any()


def test_random_pieces_follow_the_given_ones():
    env = gym.make("igroteka/TetrisPlacement-v0", obs_type="board").unwrapped
    observation, _ = env.reset(seed=0, options={"pieces": "oi" * 64})
    pieces = []
    for _ in range(200):
        pieces.append(observation[200:].argmax())
        observation = env.step(env.expert_action())[0]
    assert pieces[:128] == [0, 1] * 64
    assert set(pieces[128:]) == set(range(7))
