import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.tetris import reference

from igroteka.tetris.afterstates import Prospects


def row_of(board):
    covered = np.maximum.accumulate(board)
    heights, holes = covered.sum(axis=0), (covered & ~board).sum(axis=0)
    across, down, _, wells, _, holed, _ = np.minimum(reference.board_features(board), 255)
    return [*board.ravel(), *heights, *holes, *abs(np.diff(heights)), across, down, holed, wells]


def rows_of(board, piece):
    placed = (reference.place(board, piece, action) for action in range(40))
    return {action: row_of(after[0]) for action, after in enumerate(placed) if after}


@st.composite
def boards(draw):
    height, random = draw(st.sampled_from([4, 10, 32])), np.random.default_rng(draw(st.integers(0)))
    board = random.random((height, 10)) < draw(st.sampled_from([0.5, 0.95]))
    board[np.arange(height), random.integers(10, size=height)] = False
    board[: draw(st.integers(1, height))] = False
    return board


@settings(max_examples=25)
@given(boards(), st.sampled_from("OISZTLJ"))
def test_each_action_shows_the_well_that_it_leaves(board, piece):
    env = gym.make("igroteka/TetrisSmall-v0", height=len(board), obs_type="afterstates").unwrapped
    observation, _ = env.reset(seed=0, options={"board": board, "pieces": piece})
    assert observation in env.observation_space
    shown = {i: row.tolist() for i, row in enumerate(observation.reshape(40, -1)) if row.any()}
    assert shown == rows_of(board, piece)


@settings(max_examples=15)
@given(boards())
def test_the_model_gives_every_safe_placement_of_every_piece(board):
    prospects = Prospects(1, len(board))
    (rows,), (safe,) = prospects(np.array([row_of(board)], np.uint8))
    for piece, first, count in zip("OISZTLJ", prospects.edges, safe, strict=False):
        assert rows[first : first + count].tolist() == list(rows_of(board, piece).values())


@given(boards())
def test_a_mirrored_row_is_that_of_the_mirrored_well(board):
    order = Prospects(1, len(board)).mirror([1, 2, 3, 3, 4, 5, 5])
    assert np.array(row_of(board))[order].tolist() == row_of(board[:, ::-1])


def test_pieces_that_favour_one_hand_have_no_mirror():
    assert Prospects(1, 10).mirror([1, 1, 2, 1, 1, 1, 1]) is None


@pytest.mark.parametrize("wells", [np.zeros((1, 100), np.uint8), np.full((1, 133), 2, np.uint8)])
def test_what_is_no_well_never_reaches_the_kernel(wells):
    with pytest.raises(ValueError, match="afterstates"):
        Prospects(1, 10)(wells)
