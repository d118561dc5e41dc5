import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare
from tests.tetris import reference
from tests.tetris.reference import board_of

import igroteka  # noqa: F401

KEYS = ["noop", "left", "right", "rotate", "drop", "speed_up", "toggle_next"]


class Player:
    def __init__(self, pieces, board=None, obs_type="board", **options):
        self.env = gym.make("igroteka/Tetris-v0", obs_type=obs_type, **options).unwrapped
        scene = {"pieces": pieces, "board": board_of() if board is None else board}
        self.observation, _ = self.env.reset(seed=0, options=scene)
        self.rewards = []

    def press(self, *keys):
        for key in keys:
            self.observation, reward, self.over, _, _ = self.env.step(KEYS.index(key))
            self.rewards.append(reward)
        return self

    def __getitem__(self, part):
        return self.observation[self.env.observation_layout[part]]

    def cells(self, value):
        return np.argwhere(self["cells"].reshape(20, 10) == value).tolist()

    def stat(self, name):
        return self.env.episode_stats()[name]


def test_action_names():
    assert Player("").env.action_meanings == KEYS


@pytest.mark.parametrize("piece", "OISZTLJ")
def test_a_piece_appears_and_turns_as_the_table_says(piece):
    player = Player(piece)
    for shape, left in [*reference.rotations(piece), reference.rotations(piece)[0]]:
        assert player.cells(2) == (np.argwhere(shape) + np.array([0, left])).tolist()
        player.press("rotate")


def test_walls_stop_a_piece():
    assert Player("O").press(*["left"] * 6).cells(2) == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert Player("O").press(*["right"] * 6).cells(2) == [[0, 8], [0, 9], [1, 8], [1, 9]]


def test_a_turn_that_does_not_fit_is_refused_without_a_kick():
    player = Player("I").press("rotate", *["right"] * 4, "rotate")
    assert player.cells(2) == [[row, 9] for row in range(4)]


@pytest.mark.parametrize("level", range(10))
def test_a_piece_falls_a_row_every_ten_minus_level_steps(level):
    player = Player("I", level=level)
    tops = [player.press("noop").cells(2)[0][0] for _ in range(15)]
    assert tops == [step // (10 - level) for step in range(1, 16)]


def test_a_landed_piece_can_slide_until_gravity_fails():
    player = Player("OT", board_of("....##....", "..........", ".........."))
    player.press("left", "left", *["noop"] * 178)
    assert player.cells(2)[0] == [18, 2]
    player.press("right", "right", *["noop"] * 7)
    assert player.stat("pieces") == 0
    assert player.press("noop").cells(1) == [
        [row, column] for row in (17, 18, 19) for column in (4, 5)
    ]


def test_an_i_that_falls_freely_scores_nothing():
    player = Player("I", preview=True).press(*["noop"] * 200)
    assert (player.stat("pieces"), player.stat("score")) == (1, 0)


@pytest.mark.parametrize(
    ("options", "keys", "score"),
    [
        ({"preview": True}, [], 19),
        ({"preview": True}, ["noop"] * 30, 16),
        ({}, [], 24),
        ({}, ["toggle_next", "toggle_next"], 19),
        ({"preview": True}, ["toggle_next"], 19),
        ({"preview": True, "level": 1}, [], 25),
        ({"level": 9}, [], 54),
        ({"preview": True}, ["speed_up"], 25),
    ],
)
def test_points_for_a_piece(options, keys, score):
    player = Player("T", reward="score", **options).press(*keys, "drop")
    assert player.stat("score") == player.rewards[-1] == score


def test_lines_clear_and_score_nothing():
    player = Player("I", board_of("#.........", *["#####.####"] * 4)).press("rotate", "drop")
    assert (player.rewards, player.stat("score"), player.cells(1)) == ([0, 4], 24, [[19, 0]])


def test_levels_follow_lines_and_stop_at_nine():
    env = gym.make("igroteka/Tetris-v0").unwrapped
    env.reset(seed=0)
    while (stats := env.episode_stats())["lines"] < 110:
        assert stats["level"] == min(max((stats["lines"] - 1) // 10, 0), 9)
        assert not env.step(env.expert_action())[2]
    assert Player("", level=8).press("speed_up", "speed_up").stat("level") == 9


def test_the_game_ends_when_a_piece_does_not_fit():
    player = Player("O" * 11).press(*["drop"] * 9)
    assert not player.over
    assert player.press("drop").over


def test_a_scene_with_no_room_ends_at_its_first_step():
    player = Player("O", board_of(*["#########."] * 20)).press("left")
    assert (player.over, player.stat("pieces")) == (True, 0)


@pytest.mark.parametrize("obs_type", ["vector", "board"])
def test_the_next_piece_is_seen_only_with_the_preview(obs_type):
    first, second = (Player(pieces, obs_type=obs_type) for pieces in ("TS", "TL"))
    assert np.array_equal(first.observation, second.observation)
    shown = [player.press("toggle_next")["preview"].tolist() for player in (first, second)]
    assert shown == ([[3], [6]] if obs_type == "board" else np.eye(7)[[2, 5]].tolist())


def test_the_vector_describes_the_drop():
    board = board_of("...#......", "####..####", "##.#...###")
    player = Player("O", board, obs_type="vector")
    assert np.array_equal(player["cells"], board.ravel())
    assert (player["heights"] * 20).round().tolist() == [2, 2, 2, 3, 0, 0, 2, 2, 2, 2]
    assert (player["holes"] * 50).round() == 2
    assert (player["landing_height"], player["landing_gaps"], player["landing_lines"]) == (
        0,
        0,
        0.25,
    )
    fits, depths, contacts = (player["outlook"].reshape(3, 4, 10)[:, 0] * 8).tolist()
    assert fits == [0, 8, 8, 2, 0, 8, 1, 8, 8, 8]
    assert depths == [0, 6, 6, 5, 5, 8, 6, 6, 6, 6]
    assert contacts == [0, 2, 1, 0, 0, 4, 0, 0, 0, 2]
    player.press("right")
    assert (player["landing_height"] * 19).round() == 2
    assert (player["landing_gaps"], player["falling_column"].argmax()) == (0.5, 5)


@settings(max_examples=40)
@given(seed=st.integers(0, 2**32), piece=st.sampled_from("OISZTLJ"), tallest=st.integers(1, 20))
def test_the_outlook_equals_the_plain_reference(seed, piece, tallest):
    rng = np.random.default_rng(seed)
    heights = rng.integers(0, tallest, 10, endpoint=True).clip(0, [20, 20] + [16] * 6 + [20, 20])
    heights[rng.integers(10)] = 0
    board = np.arange(20)[::-1, None] < heights
    player, plain = Player(piece, board, "vector"), reference.Keyboard(board, piece * 3, 0)
    for key in rng.choice(["left", "right", "rotate"], 9, p=rng.dirichlet([0.5] * 3)):
        expected = reference.outlook(heights, piece, plain.rotation, plain.shift)
        assert np.array_equal(player["outlook"] * 8, expected.ravel())
        player.press(key)
        plain.press(key)


def test_the_shaped_reward_is_lines_plus_a_potential():
    flat, holed = (Player(piece, reward="shaped").press("drop").rewards[0] for piece in "IT")
    assert (flat, holed) == pytest.approx((0.4 - 2 * 0.15, 0.4 - 4 * 0.15 - 2 * 0.7))
    clearing = Player("I", board_of("###....###"), reward="shaped").press("drop")
    assert clearing.rewards == pytest.approx([0.4 + 2 * 0.15])
    lost = Player("O" * 11, reward="shaped").press(*["drop"] * 10)
    assert sum(lost.rewards) == pytest.approx(-20)


def test_pieces_are_uniform_and_independent():
    envs = gym.make_vec("igroteka/Tetris-v0", 20_000, preview=True)
    observations, _ = envs.reset(seed=0)
    first, second = (
        observations[:, envs.observation_layout[part]].argmax(axis=1)
        for part in ("falling_shape", "preview")
    )
    counts = np.unique(first * 7 + second, return_counts=True)[1]
    assert len(counts) == 49
    assert chisquare(counts).pvalue > 0.01


@settings(max_examples=60)
@given(seed=st.integers(0, 2**32), level=st.integers(0, 9), junk=st.integers(0, 14))
def test_equals_the_plain_reference(seed, level, junk):
    rng = np.random.default_rng(seed)
    board = board_of()
    board[20 - junk :] = rng.random((junk, 10)) < 0.7
    board[:, rng.integers(10)] = False
    pieces = "".join(rng.choice(list("OISZTLJ"), 128))
    player, plain = Player(pieces, board, level=level), reference.Keyboard(board, pieces, level)
    skill = rng.random()
    for _ in range(120):
        key = KEYS[player.env.expert_action() if rng.random() < skill else rng.integers(7)]
        plain.press(key)
        assert np.array_equal(player.press(key)["cells"], plain.cells().ravel())
        assert player.env.episode_stats() == {
            name: getattr(plain, name) for name in ("lines", "score", "pieces", "level")
        }
        assert player.over == plain.over
        if plain.over:
            break


def test_the_expert_passes_500_lines():
    envs = gym.make_vec("igroteka/Tetris-v0", 8, obs_type="board")
    envs.reset(seed=0)
    for _ in range(7_000):
        assert not envs.step(envs.expert_action())[2].any()
    assert envs.episode_stats()["lines"].min() >= 500
