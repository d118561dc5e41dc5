import gymnasium as gym
import numpy as np
import pytest
from tests.monster_land.scene import Scene

from igroteka.monster_land.render.screen import MAP_SIDE

DAY = {"day_length": 10}


def part(scene, name):
    return scene.observation[scene.env.observation_layout[name]].tolist()


@pytest.mark.parametrize(
    ("length", "nights", "left"),
    [(4, [0, 0, 1, 1], [2, 1, 2, 1]), (5, [0, 0, 0, 1, 1], [3, 2, 1, 2, 1])],
)
@pytest.mark.parametrize("obs_type", ["vector", "grid"])
def test_the_second_half_of_a_day_is_night(length, nights, left, obs_type):
    scene = Scene(options={"day_length": length, "obs_type": obs_type})
    for night, moves in 2 * list(zip(nights, left, strict=True)):
        assert part(scene, "time_of_day") == pytest.approx([night, moves / length])
        scene.do("wait")


def test_by_night_a_monster_is_stronger_and_cannot_be_evaded():
    by_day, by_night = (Scene(30, options=DAY).do("wait " * moves + "east") for moves in (0, 5))
    assert (by_day.open, by_night.open) == ({"fight", "evade"}, {"fight"})
    assert "Strength 9, with 0 gold.\n" in by_day.env.render()
    assert "Strength 12, with 0 gold. By night" in by_night.env.render()


def test_a_monster_wins_more_often_by_night():
    def lost(moves):
        scene = Scene(30, items="boots", options=DAY).do("wait " * moves + "east")
        before = scene.env.get_state()
        count = 0
        for seed in range(200):
            scene.env.set_state(before, seed=seed)
            count += scene.do("fight").phase == "beaten"
        return count / 200

    assert lost(0) == pytest.approx(10 / 31, abs=0.1)
    assert lost(5) == pytest.approx(26 / 32, abs=0.1)


@pytest.mark.parametrize("obs_type", ["vector", "grid"])
def test_the_clock_only_follows_the_usual_observation(obs_type):
    plain, timed = (Scene(options={"obs_type": obs_type} | more) for more in ({}, DAY))
    assert "time_of_day" not in plain.env.observation_layout
    assert np.array_equal(plain.observation, timed.observation[:-2])
    assert timed.observation in timed.env.observation_space


@pytest.mark.parametrize("options", [{}, {"day_length": 0}])
def test_without_the_option_night_never_falls(options):
    scene = Scene(30, options=options).do("wait " * 300 + "east")
    assert scene.open == {"fight", "evade"}
    assert "dusk" not in scene.env.render()


def test_night_is_drawn_and_told():
    assert "Day: dusk in 5" in Scene(options=DAY).env.render()
    assert "Night: dawn in 4" in Scene(options=DAY).do("wait " * 6).env.render()
    env = gym.make("igroteka/MonsterLand-v0", render_mode="rgb_array", event_rate=0, day_length=2)
    env.reset(seed=0, options=Scene().scene)
    day = env.render()[:MAP_SIDE, :MAP_SIDE].mean()
    env.step(env.unwrapped.action_meanings.index("wait"))
    assert env.render()[:MAP_SIDE, :MAP_SIDE].mean() < 0.85 * day
