import zlib

import gymnasium as gym
import numpy as np
import pytest
from scipy.ndimage import label
from scipy.stats import chisquare
from tests.monster_land.scene import Scene, assert_share, drawn_shares

WALLED_WHEN_DRAWN = [998, 1362, 1624, 2032, 2049, 2268, 2499, 2726, 2924]


def assert_drawn(numbers, shares):
    counts = np.bincount(np.ravel(numbers), minlength=256)
    assert not counts[shares == 0].any()
    assert chisquare(counts[shares > 0], shares[shares > 0] * counts.sum()).pvalue > 0.001


def uniform(first, last):
    return np.isin(np.arange(256), range(first, last + 1)) / (last - first + 1)


@pytest.fixture(scope="module")
def games():
    envs = gym.make_vec("igroteka/MonsterLand-v0", 2_000, obs_type="grid")
    envs.reset(seed=0)
    return envs.batch.games


def test_the_generator_has_the_exact_frequencies(games):
    cells = games["cells"]
    assert_drawn(cells[:, [*range(2, 9), *range(12, 18)], 1:-1], drawn_shares(200))
    assert_drawn(cells[:, [9, 11], 1:-1], uniform(178, 182))
    assert_drawn(cells[:, 10, 1:-1], uniform(180, 181))
    assert (cells[:, [0, -1]] == 190).all()
    assert (cells[:, :, [0, -1]] == 190).all()


def test_the_land_gate_is_on_the_top_or_bottom_with_dry_land_inside(games):
    gates = games["land_gate"]
    assert_share(gates["row"] == 0, 0.5)
    assert (set(gates["row"]), set(gates["column"])) == ({0, 19}, set(range(1, 19)))
    inside = games["cells"][np.arange(len(games)), np.clip(gates["row"], 1, 18), gates["column"]]
    assert (inside < 179).all()


@pytest.fixture(scope="module")
def first_maps():
    envs = gym.make_vec("igroteka/MonsterLand-v0", 3_000, obs_type="grid")
    envs.reset(seed=list(range(3_000)))
    return envs.batch.games


def rows_in_reach(game, barrier):
    regions, _ = label(game.cells < barrier, np.ones((3, 3)))
    start = regions[np.clip(game.land_gate.row, 1, 18), game.land_gate.column]
    return set(np.nonzero(regions == start)[0])


def test_rock_never_walls_the_land_gate_in(first_maps):
    assert all(10 in rows_in_reach(game, 182) for game in first_maps)
    assert all(rows_in_reach(game, 179) & {9, 11} for game in first_maps[WALLED_WHEN_DRAWN])


def test_no_other_map_is_touched(first_maps):
    """The checksum is of the maps that the first release made."""
    assert zlib.crc32(np.delete(first_maps["cells"], WALLED_WHEN_DRAWN, 0).tobytes()) == 0xFC67FB93


def test_an_emptied_cell_is_drawn_again_without_water_or_rock():
    assert_drawn(Scene(130).many("east", 20_000)["cells"][:, 5, 6], drawn_shares(178))


def test_a_cell_beside_the_river_is_drawn_again_as_swamp():
    scene = Scene(cells={(9, 5): 182}, position=(8, 5), items="bomb")
    assert set(scene.many("south", 200)["cells"][:, 9, 5]) == {178}


@pytest.mark.parametrize(("number", "action"), [(131, "pick_up"), (113, "drink")])
def test_a_cell_that_was_drawn_again_acts_only_when_next_entered(number, action):
    scene = Scene(130).until("east", lambda scene: scene.cell() == number)
    assert action not in scene.do("wait").open
    assert action in scene.do("west east").open


def test_a_fixed_set_of_maps():
    envs = gym.make_vec("igroteka/MonsterLand-v0", 40, num_levels=3, start_level=7)
    envs.reset(seed=0)
    games = envs.batch.games
    maps = {(game.level_index, game.cells.tobytes(), game.land_gate.tobytes()) for game in games}
    assert sorted(index for index, *_ in maps) == [7, 8, 9]
    assert len(set(games["rng"])) == 40
