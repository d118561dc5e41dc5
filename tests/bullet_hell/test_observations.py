import gymnasium as gym
import numpy as np
import pytest
from tests.bullet_hell.field import card_file, emitter

from igroteka.bullet_hell import observe
from igroteka.bullet_hell.names import DIRECTIONS

DODGE = "igroteka/BulletHellDodge-v0"
STILL = [0, 0]

approx = pytest.approx


def see(folder, text, steps, **options):
    env = gym.make(DODGE, card=card_file(folder, text), frame_skip=1, **options).unwrapped
    env.reset(seed=0)
    for _ in range(steps):
        observation = env.step(STILL)[0]
    return {name: observation[..., part] for name, part in env.observation_layout.items()}


def lone(x, y, **keys):
    return emitter(count=1, origin='"field"', at=[x, y], **keys)


def test_danger_is_the_time_to_the_first_hit_for_each_move(tmp_path):
    seen = see(tmp_path, lone(192, 384 - 42.5, speed=2), 9)
    danger = dict(zip(DIRECTIONS, seen["danger"].reshape(2, -1).T, strict=True))
    # It has hatched, and is 26.5 away, less half of each box and the margin: 20 to go.
    assert danger["still"] == approx([1 - 10 / 20] * 2, abs=0.01)
    assert danger["up"] == approx([1 - 20 / 6 / 20, 1 - 20 / 4 / 20], abs=0.01)
    assert danger["left"].tolist() == danger["down"].tolist() == [0, 0]


@pytest.mark.parametrize("sector", range(8))
def test_sectors_go_clockwise_from_up(tmp_path, sector):
    angle = np.radians(45 * sector)
    place = round(192 + 30 * np.sin(angle)), round(384 - 30 * np.cos(angle))
    seen = see(tmp_path, lone(*place, speed=0), 1)
    assert np.flatnonzero(seen["nearest"]).tolist() == [sector]
    assert seen["crowd"][sector] == approx(1 / observe.CROWD)


def test_a_laser_is_a_danger_from_the_end_of_its_warning(tmp_path):
    text = emitter("laser", warning=40)
    assert see(tmp_path, text, 10)["danger"][0] == 0
    assert see(tmp_path, text, 35)["danger"][0] == approx(0.75)


def test_danger_sees_a_fast_move_into_a_far_bullet(tmp_path):
    seen = see(tmp_path, lone(192, 384 - 96, speed=0), 1, team="magic")
    # Half of each box and the margin leave 89 to go, at 5 a frame.
    assert seen["danger"][DIRECTIONS.index("up")] == approx(1 - 89 / 5 / 20, abs=0.001)
    assert not seen["crowd"].any()


def test_a_move_with_no_danger_is_safe_among_straight_bullets():
    envs = gym.make_vec(DODGE, 64, card="evening-star")
    observations, _ = envs.reset(seed=0)
    random, moves, hits = np.random.default_rng(0), 0, 0
    for _ in range(300):
        actions = random.integers([9, 2], size=(64, 2))
        danger = observations[:, :18].reshape(64, 2, 9)[range(64), actions[:, 1], actions[:, 0]]
        observations, _, terminated, _, _ = envs.step(actions)
        moves, hits = moves + (danger == 0).sum(), hits + terminated.sum()
        assert not (terminated & (danger == 0)).any()
    assert moves > 5000
    assert hits > 50


@pytest.mark.parametrize("x", [0.5, 100, 102.6, 383.5])
def test_the_smallest_bullet_shows_in_pixels(tmp_path, x):
    seen = see(tmp_path, lone(x, 200, speed=0, bullet='"pellet"'), 1, obs_type="pixels")
    assert np.argwhere(seen["threats"][..., 0] == 255).tolist() == [[37, int(x * 84 / 448)]]
    assert seen["player"][72, 36, 0] == 255


def test_the_whole_game_shows_its_status_and_the_boss():
    env = gym.make("igroteka/BulletHell-v0", mode="spell", card="orrery").unwrapped
    observation, _ = env.reset(seed=0, options={"power": 64, "gauge": -50, "x": 96})
    seen = {name: observation[part] for name, part in env.observation_layout.items()}
    assert seen["status"][:4] == approx([1 / 9, 0, 0.5, -0.5])
    assert seen["fight"][:5].tolist() == [1, 1, 1, 1, 1]
    assert seen["enemies"][:3] == approx([1, 0.5, (140 - 384) / 448])


def test_a_bad_scene_is_refused():
    env = gym.make("igroteka/BulletHell-v0", team="youmu")
    with pytest.raises(ValueError, match="gauge goes from -50 to 50"):
        env.reset(options={"gauge": 80})
    with pytest.raises(ValueError, match="x must be a number from 8 to 376"):
        env.reset(options={"x": 0})
