"""The `map` and `sight` observations. `test_sight.py` has their tests of leaks."""

import gymnasium as gym
import numpy as np
from tests.monster_land.scene import FAR_GOLD, Scene

from igroteka.monster_land.channels import CHANNELS, LOOKS
from igroteka.monster_land.rules.sight import FAR_LOOK, NEAR_LOOK

REMEMBERED = np.unique([*NEAR_LOOK[10:114], *NEAR_LOOK[120:201], *FAR_LOOK[10:201], 110, 2, 3])
PLACE = {name: place for place, name in enumerate(CHANNELS)}


def parts(scene):
    layout = scene.env.observation_layout
    return {name: scene.env.batch.look().observations[0][part] for name, part in layout.items()}


def test_no_two_numbers_that_can_be_remembered_look_alike():
    assert len(np.unique(LOOKS[REMEMBERED], axis=0)) == len(REMEMBERED) > 140


def test_the_map_is_all_that_is_remembered_with_the_traveller_in_the_middle():
    envs, grids = (gym.make_vec("igroteka/MonsterLand-v0", 4, obs_type=x) for x in ("map", "grid"))
    envs.reset(seed=0), grids.reset(seed=0)
    layout, space = envs.observation_layout, grids.single_observation_space
    for _ in range(120):
        actions = envs.expert_action()
        observations, numbers = envs.step(actions)[0], grids.step(actions)[0]
        shares = (numbers - space.low) / (space.high - space.low)
        assert abs(observations[:, :60] - 255 * shares[:, :60]).max() < 0.501
        for seen, game in zip(observations, envs.batch.games, strict=True):
            cells = seen[layout["map"]].reshape(20, 20, -1)
            cells = np.roll(cells, (game.row - 10, game.column - 10), axis=(0, 1))
            assert np.array_equal(cells[..., :-2], LOOKS[game.known][..., :-2])
            for name in ("wanderer", "serpent"):
                last = game[name]["last_seen"]
                expected = [[last["row"], last["column"]]] * int(last["exists"])
                assert np.argwhere(cells[..., PLACE[name]]).tolist() == expected


def test_the_serpents_heading_shows_while_it_is_in_sight_and_the_truce_while_it_lasts():
    scene = Scene(position=(8, 5), options={"obs_type": "map"}).add("serpent", 10, 7).do("wait")
    assert parts(scene)["serpent_heading"].tolist() == [255, 0]
    assert parts(scene.do("north"))["serpent_heading"].tolist() == [0, 0]
    scene.game.serpent_away = 21
    truces = [parts(scene.do("wait"))["truce"].item() for _ in range(21)]
    assert truces == [255 * left // 21 for left in range(20, -1, -1)]


def test_sight_has_the_cells_in_sight_and_rock_beyond_the_land():
    scene = Scene(
        cells=FAR_GOLD | {(1, 2): 130, (1, 3): 130}, position=(1, 1), options={"obs_type": "sight"}
    )
    cells = parts(scene)["sight"].reshape(5, 5, -1) > 0
    assert np.argwhere(cells[..., PLACE["gold"]]).tolist() == [[2, 3], [2, 4]]
    assert cells[:2, :, PLACE["rock"]].all()
    scene.env.set_options(sight=1)
    cells = parts(scene.restart(0))["sight"].reshape(5, 5, -1) > 0
    assert np.argwhere(cells[..., PLACE["gold"]]).tolist() == [[2, 3]]
    assert cells[..., PLACE["unseen"]].sum() == 16


def test_sight_remembers_nothing():
    """Neither a trap, nor the base's stock, nor where the traveller and the wanderer were."""
    options = {"options": {"obs_type": "sight"}, "strength": 12}
    walked = Scene(110, items="boots axe", position=(5, 2), **options).add("wanderer", 3, 2)
    walked.do("build_base put_down_axe east east east east east")
    walked.game.wanderer.place.exists = False
    fresh = Scene(items="boots", position=(6, 12), **options | {"strength": 6})
    assert walked.game.known[5, 6] == 110
    assert np.array_equal(walked.do("wait").observation, fresh.observation)
