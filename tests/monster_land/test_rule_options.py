import gymnasium as gym
import numpy as np
import pytest
from tests.monster_land.scene import Scene, land

from igroteka.monster_land.maps import Maps
from igroteka.monster_land.names import Phase

ID = "igroteka/MonsterLand-v0"
WALLED = {(row, column): 190 for row in (1, 18) for column in range(1, 19)}
MAPS = [land({(3, 3): 130}), land(WALLED | {(18, 7): 150, (10, 4): 150}), land({(4, 4): 120})]


def test_strength_is_the_first_strength_in_a_scene_too():
    env = gym.make(ID, strength=2.5).unwrapped
    for scene, strength in ((None, 2.5), ({"gold": 1}, 2.5), ({"strength": 4}, 4)):
        env.reset(seed=0, options=scene)
        assert env.episode_stats()["strength"] == strength


@pytest.mark.parametrize(("times", "phase"), [(0.1, Phase.WALKING), (1, Phase.BEATEN)])
def test_monster_strength_decides_a_fight(times, phase):
    scene = Scene(east=100, options={"monster_strength": times}).do("east")
    assert f"Strength {30 * times:g}," in scene.env.render()
    assert scene.do("fight").game.phase == phase


def test_every_reset_draws_one_of_the_maps_as_it_is():
    envs = gym.make_vec(ID, 300, maps=np.array(MAPS), step_limit=1, autoreset_mode="SameStep")
    envs.reset(seed=0)
    envs.step(np.zeros(300, int))
    games, drawn = envs.batch.games, envs.episode_stats()["level_index"]
    assert np.bincount(drawn).min() > 75
    assert np.array_equal(games["cells"], np.array(MAPS)[drawn])
    assert set(games["land_gate"][drawn == 1].tolist()) == {(True, 19, 7)}
    assert np.array_equal(games["serpent"]["place"]["exists"], drawn != 1)
    assert np.array_equal(games["base_place"]["exists"], drawn == 2)
    assert np.array_equal(games["gold_left"], drawn == 0)


def test_lanes_get_maps_of_their_own_and_unused_ones_are_dropped():
    envs, plain = gym.make_vec(ID, 3, maps=MAPS), gym.make_vec(ID, 3)
    envs.reset(seed=0)
    state = envs.get_state()
    envs.set_options(maps=[[MAPS[2]], None, MAPS[:2]], start_level=[0, 0, 1], num_levels=[0, 0, 1])
    envs.set_state(state)
    envs.reset(seed=0)
    plain.reset(seed=0)
    assert np.array_equal(
        envs.batch.games["cells"], [MAPS[2], plain.batch.games["cells"][1], MAPS[1]]
    )
    assert len(envs.batch.world.maps) == 3


@pytest.mark.parametrize("style", [{}, {"fmt": "%d", "delimiter": ";", "newline": "\r\n\r\n"}])
def test_a_file_gives_the_same_maps(tmp_path, style):
    np.savetxt(tmp_path / "maps.txt", np.vstack(MAPS), header="three maps", **style)
    env = gym.make(ID, maps=tmp_path / "maps.txt").unwrapped
    assert np.array_equal(env.batch.world.maps, MAPS)
    assert list(env.user_files) == [str(tmp_path / "maps.txt")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (MAPS[0][:, 1:], "line 1 has 19 numbers"),
        (MAPS[0][1:], "has 19 rows"),
        (np.vstack([MAPS[0], land({(2, 5): 256})]), r"map 1 .* has 256.0 at \(2, 5\)"),
        (land(WALLED), "map 0 has no land in row 1 or 18"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, rows, cause):
    np.savetxt(tmp_path / "maps.txt", rows, "%d")
    with pytest.raises(ValueError, match=f"maps.txt: .*{cause}"):
        gym.make(ID, maps=tmp_path / "maps.txt")


def test_lists_nested_without_end_are_refused():
    maps = []
    for _ in range(2000):
        maps = [maps]
    with pytest.raises(ValueError, match="map 0 must be 20 rows"):
        Maps(None, "").check("maps", maps)
