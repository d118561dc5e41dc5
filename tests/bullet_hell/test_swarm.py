"""The `swarm` and `views` observations."""

import gymnasium as gym
import numpy as np
import pytest
from tests.bullet_hell.field import card_file, emitter
from tests.bullet_hell.test_threats import threats_of

from igroteka.bullet_hell.names import Item
from igroteka.bullet_hell.pixels import BLUE, BRIGHT, DIM, FAINT, GREEN, ITEM_SHADES, MEDIUM, RED

approx = pytest.approx

SWARM, PIXELS = "igroteka/BulletHellSwarm-v0", "igroteka/BulletHellPixels-v0"


def rows_of(envs, observations):
    return observations[..., envs.observation_layout["threats"]].reshape(-1, 32, 8)


@pytest.mark.parametrize("difficulty", ["easy", "lunatic"])
def test_the_list_has_the_nearest_threats_in_order(difficulty):
    envs, counts = gym.make_vec(SWARM, 8, difficulty=difficulty, frame_skip=50), []
    envs.reset(seed=0)
    games = envs.batch.games
    games["player"]["invulnerable"] = 1
    for _ in range(6):
        lists = rows_of(envs, envs.step(np.zeros((8, 2), int))[0])
        for rows, game in zip(lists, games, strict=True):
            bullets, own = game.bullets, game.crew.half
            x, y, vx, vy, half = (
                bullets[k][: bullets.count] for k in ("x", "y", "vx", "vy", "half")
            )
            x, y = x - game.player.x, y - game.player.y
            gaps = np.maximum(abs(x), abs(y)) - half - own
            boxes = rows[(rows[:, 4] > 0) & ~rows[:, 6:].any(axis=1)]
            nearest = np.argsort(gaps)[: min(len(boxes) + (rows[-1, 4] == 0), (gaps < 96).sum())]
            expected = np.column_stack([x / 96, y / 96, vx / 8, vy / 8, half / 16]).clip(-1, 1)
            assert np.sort(boxes[:, :5], axis=0) == approx(
                np.sort(expected[nearest], axis=0), abs=1e-5
            )
            whole = boxes[abs(boxes[:, :2]).max(axis=1) < 1]
            assert (np.diff(96 * abs(whole[:, :2]).max(axis=1) - 16 * whole[:, 4]) > -1e-3).all()
            counts.append(len(boxes))
    assert min(counts) < 10 < max(counts)


def test_a_laser_is_listed_from_its_warning_on_with_its_nearest_point(tmp_path):
    text = emitter("laser", warning=40, width=16, sweep=0.1, angle=-5)
    envs = gym.make_vec(SWARM, 1, card=card_file(tmp_path, text), difficulty="normal", frame_skip=1)
    envs.reset(seed=0)
    before, after = (rows_of(envs, envs.step([[0, 0]])[0])[0] for _ in range(2))
    ((offset, _),) = [x for name, x in threats_of(envs.batch.games[0]).items() if name != 0]
    assert not after[1:].any()
    assert 96 * after[0, :2] == approx([offset.real, offset.imag], abs=1e-3)
    assert 8 * after[0, 2] == approx(96 * (after[0, 0] - before[0, 0]), abs=0.01) != 0
    assert after[0, 4:] == approx([0.5, 1, -0.08, 1], abs=0.01)


@pytest.mark.parametrize("id_", [SWARM, PIXELS])
def test_what_is_still_to_come_does_not_show(id_):
    envs = gym.make_vec(id_, 4, frame_skip=50)
    envs.reset(seed=0)
    games = envs.batch.games
    for _ in range(6):
        games["player"]["invulnerable"] = 99
        observations = envs.step(np.zeros(envs.action_space.shape, int))[0].copy()
    assert games["bullets"]["count"].all()
    for name in ("rng", "noise_key", "seed", "level_index", "own"):
        games[name] = games[name][::-1].copy()
    for name in ("ax", "ay", "cos", "sin", "due", "leg"):
        games["bullets"][name] = 1
    games["player"]["stayed"] = 7
    assert np.array_equal(envs.batch.look().observations, observations)


def test_the_close_view_follows_the_player_and_shows_where_the_field_ends():
    picture = gym.make(PIXELS).reset(seed=0, options={"x": 22, "y": 300})[0]
    assert np.argwhere(picture[:, :60, GREEN] == BRIGHT).tolist() == [[16, 16], [21, 32 + 1]]
    assert (picture[0, :32, GREEN] == FAINT).tolist() == [True] * 11 + [False] * 21
    assert not picture[:, :60, RED].any()


def test_items_are_told_from_each_other_and_from_the_player():
    envs = gym.make_vec(PIXELS, 1)
    envs.reset(seed=0)
    game = envs.batch.games[0]
    game.item_count = len(Item)
    for kind, item in zip(Item, game.items, strict=False):
        item.kind, item.x, item.y = kind, game.player.x + 4 * kind, game.player.y - 20
    shades = envs.batch.look().observations[0, 11, 16 : 16 + len(Item), GREEN].tolist()
    assert shades == ITEM_SHADES.tolist()
    assert len({*shades, 0, FAINT, DIM, MEDIUM, BRIGHT}) == len(Item) + 5


def test_a_bombs_blasts_show_in_both_views_while_they_last():
    env = gym.make(PIXELS, fresh_bombs=1, frame_skip=20)
    env.reset(seed=0)
    blasts = env.step([0, 1, 0, 1])[0][..., BLUE] == FAINT
    assert blasts[:, :32].all()
    assert 100 < blasts[:, 32:60].sum() < 32 * 28
    assert not ([env.step([0, 1, 0, 1])[0] for _ in range(8)][-1][..., BLUE] == FAINT).any()
