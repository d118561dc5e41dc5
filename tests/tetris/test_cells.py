import gymnasium as gym
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import igroteka  # noqa: F401


@settings(max_examples=10)
@given(seed=st.integers(0, 2**32))
def test_cells_are_the_board_from_the_stacks_top_with_the_piece_in_the_middle(seed):
    envs, boards = (
        gym.make_vec("igroteka/TetrisCells-v0", 4, obs_type=x) for x in ("cells", "board")
    )
    envs.reset(seed=seed), boards.reset(seed=seed)
    envs.action_space.seed(seed)
    for _ in range(60):
        actions = envs.action_space.sample()
        (observations, _, over, *_), shown = envs.step(actions), boards.step(actions)[0]
        for seen, board in zip(
            observations[~over], shown[~over, :200].reshape(-1, 20, 10), strict=True
        ):
            parts = {name: seen[part] for name, part in envs.observation_layout.items()}
            rows, columns = np.nonzero(board == 2)
            stack = (board == 1)[(board == 1).any(axis=1).cumsum() > 0]
            walled = np.pad(stack, ((0, 20 - len(stack)), (9, 9)), constant_values=1)
            assert (parts["cells"] == walled[:, columns.min() :][:, :19].ravel()).all()
            assert parts["falling_column"].argmax() == columns.min()
            assert round(20 * parts["stack_height"].item()) == len(stack)
            assert round(20 * parts["headroom"].item()) == 19 - rows.max() - len(stack)


def test_the_next_piece_shows_only_in_the_preview():
    for preview in (False, True):
        env = gym.make("igroteka/TetrisCells-v0", preview=preview)
        first, second = (env.reset(seed=0, options={"pieces": x})[0] for x in ("TI", "TO"))
        assert np.array_equal(first, second) != preview
