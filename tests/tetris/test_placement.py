import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.tetris import reference
from tests.tetris.reference import board_of

from igroteka.tetris import controllers


def start(pieces, board, obs_type="board"):
    env = gym.make("igroteka/TetrisSmall-v0", height=len(board), obs_type=obs_type).unwrapped
    return env, *env.reset(seed=0, options={"board": board, "pieces": pieces})


@pytest.mark.parametrize(
    ("piece", "count"), list(zip("OISZTLJ", [9, 17, 17, 17, 34, 34, 34], strict=True))
)
def test_an_empty_well_allows_every_placement_that_exists(piece, count):
    _, observation, info = start(piece, board_of(height=10))
    assert info["action_mask"].sum() == count
    assert observation[100:].tolist() == [letter == piece for letter in "OISZTLJ"]


def test_features_worked_by_hand():
    board = board_of("##........", "#.#.######", "###.####.#", height=10)
    _, observation, _ = start("I", board, "vector")
    # Upright in column 3, the I clears nothing. Holes: column 1 in row 1, column 8 in row 0.
    # Wells one deep: those two cells, and column 2 in row 2.
    assert observation.reshape(40, 9)[13].tolist() == [1.5, 0, 24, 14, 2, 3, 2, 2, 4]


def test_a_piece_that_sticks_out_is_fatal_even_if_it_would_clear():
    board = board_of("..........", *["#########."] * 2, "........##", height=4)
    env, _, info = start("I", board)
    assert not info["action_mask"][19]
    observation, reward, terminated, _, info = env.step(19)
    assert (reward, terminated, info["stats"]) == (0, True, {"lines": 0, "pieces": 0})
    assert np.array_equal(observation[:40], board.ravel())


def test_the_game_ends_when_the_new_piece_has_no_placement():
    env, _, _ = start("IO", board_of(*["#########."] * 3, height=4))
    *_, terminated, _, info = env.step(0)
    assert (terminated, info["stats"]["pieces"]) == (True, 1)
    assert info["action_mask"].all()


@pytest.mark.parametrize(("piece", "masked", "played"), [("O", 39, 8), ("I", 29, 6), ("S", 35, 15)])
def test_a_masked_action_is_brought_into_range(piece, masked, played):
    results = [start(piece, board_of(height=10))[0].step(action)[0] for action in (masked, played)]
    assert np.array_equal(*results)
    assert results[0][:100].sum() == 4


def test_a_snapshot_of_another_height_is_refused():
    state = start("", board_of(height=12))[0].get_state()
    with pytest.raises(ValueError, match="fingerprint"):
        start("", board_of(height=10))[0].set_state(state)


@settings(max_examples=80)
@given(seed=st.integers(0, 2**32), height=st.integers(4, 32), density=st.floats(0.1, 1))
def test_equals_the_plain_reference(seed, height, density):
    rng = np.random.default_rng(seed)
    board = rng.random((height, 10)) < density
    board[: rng.integers(height)] = False
    board[:, rng.integers(10)] = False
    pieces = "".join(rng.choice(list("OISZTLJ"), 4))
    env, observation, info = start(pieces, board, "vector")
    for piece in pieces:
        outcomes = [reference.place(board, piece, action) for action in range(40)]
        legal = [action for action in range(40) if outcomes[action]]
        expected = [outcome[2] if outcome else [0] * 9 for outcome in outcomes]
        assert observation.reshape(40, 9).tolist() == expected
        assert observation in env.observation_space
        assert np.flatnonzero(info["action_mask"]).tolist() == (legal or list(range(40)))
        if not legal:
            break
        action = env.expert_action() if rng.random() < 0.5 else rng.choice(legal)
        board, lines, _ = outcomes[action]
        observation, reward, _, _, info = env.step(action)
        assert reward == lines


@pytest.mark.parametrize(("height", "factory"), [(10, controllers.dt10), (11, controllers.dt20)])
def test_the_expert_plays_the_published_weights(height, factory):
    envs = gym.make_vec("igroteka/TetrisSmall-v0", 8, height=height, autoreset_mode="SameStep")
    policy = factory(envs)
    observations, info = envs.reset(seed=0)
    for _ in range(300):
        actions = envs.expert_action()
        assert np.array_equal(actions, policy(observations, info["action_mask"], None))
        observations, *_, info = envs.step(actions)


@pytest.mark.parametrize(
    ("factory", "published"),
    [(controllers.bcts, 3_800), (controllers.dt10, 5_000), (controllers.dt20, 4_300)],
)
def test_published_weights_reach_their_published_lines(factory, published):
    """Lines a game ended, over 2 million pieces: about 170 games, so one sigma is 8%."""
    envs = gym.make_vec("igroteka/TetrisSmall-v0", 256, autoreset_mode="SameStep")
    policy = factory(envs)
    observations, info = envs.reset(seed=0)
    lines = games = 0
    for _ in range(8_000):
        actions = policy(observations, info["action_mask"], None)
        observations, rewards, terminated, _, info = envs.step(actions)
        lines += rewards.sum()
        games += terminated.sum()
    assert lines / games == pytest.approx(published, rel=0.2)


def test_a_controller_needs_the_features():
    with pytest.raises(ValueError, match="obs_type 'vector'"):
        controllers.bcts(gym.make_vec("igroteka/TetrisSmall-v0", 1, obs_type="board"))
