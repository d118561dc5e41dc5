import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import igroteka  # noqa: F401


@settings(max_examples=15)
@given(st.lists(st.integers(0, 9), min_size=7, max_size=7).filter(any))
@pytest.mark.parametrize(("id_", "field"), [("Tetris", "next_piece"), ("TetrisSmall", "piece")])
def test_pieces_come_in_proportion(id_, field, weights):
    envs = gym.make_vec(f"igroteka/{id_}-v0", 4000, piece_weights=weights)
    envs.reset(seed=0)
    shares = np.bincount(envs.batch.games[field], minlength=7) / 4000
    assert shares == pytest.approx(np.divide(weights, sum(weights)), abs=0.03)
    assert (shares > 0).tolist() == [weight > 0 for weight in weights]


def test_a_list_of_numbers_is_one_value_even_for_seven_lanes():
    envs = gym.make_vec("igroteka/TetrisSmall-v0", 7)
    envs.set_options(piece_weights=[0, 1, 0, 0, 0, 0, 0])
    envs.set_options([5, 6], piece_weights=[np.eye(7)[3], dict.fromkeys("oisztl", 0)])
    envs.reset(seed=0)
    assert envs.batch.games["piece"].tolist() == [1] * 5 + [3, 6]
