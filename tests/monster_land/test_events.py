import numpy as np
import pytest
from tests.monster_land.scene import HOME, Scene, assert_share

from igroteka.monster_land.names import News, Phase
from igroteka.monster_land.rules import events

NUMBERS = [170, 171, 177, 178, 179, 180, 181, 182, 183, 200]
ROW = {(15, column): number for column, number in enumerate(NUMBERS, 1)}


def row_of(scene):
    return scene.game.cells[15, 1:11].tolist()


def befall(event, **scene):
    scene = Scene(**scene)
    event(scene.game)
    return scene


def shaking(shift, **scene):
    scene = befall(events.begin_earthquake, **scene)
    scene.game.shift = shift
    return scene


def shifted(shift, **scene):
    """The first seed's game in which `stop` does not slip."""
    scene = shaking(shift, **scene)
    start = scene.env.get_state()
    for seed in range(100):
        scene.env.set_state(start, seed=seed)
        if scene.do("stop").game.shift == shift:
            break
    return scene


def test_each_event_comes_once_in_200_moves():
    games = Scene(options={"event_rate": 1 / 200}).many("wait", 40_000)
    for happened in (games["news"] >> News.STORM & 1, games["news"] >> News.DROUGHT & 1):
        assert_share(happened, 1 / 200)
    assert_share(games["phase"] == Phase.EARTHQUAKE, 1 / 200)


def test_events_wait_for_the_end_of_an_encounter_and_come_once():
    scene = Scene(100, items="boots", options={"event_rate": 1}).do("east")
    assert (scene.phase, scene.strength) == ("monster", 10)
    assert (scene.do("evade").phase, scene.strength) == ("earthquake", 7.5)
    assert (scene.do("stop").phase, scene.strength, scene.game.moves) == ("walking", 7.5, 1)


@pytest.mark.parametrize(("event", "name"), [(events.storm, "storm"), (events.drought, "drought")])
def test_weather_costs_a_point_or_the_jacket(event, name):
    assert befall(event).strength == 9
    assert befall(event, strength=1).ending == name
    sheltered = befall(event, items="jacket map")
    assert (sheltered.strength, sheltered.pack) == (10, "" if name == "storm" else "map")


def test_a_flood_raises_the_swamp_and_a_drought_lowers_it():
    assert row_of(befall(events.storm, cells=ROW)) == [170, 172, 178, 179, *NUMBERS[4:]]
    assert row_of(befall(events.drought, cells=ROW)) == [170, 170, 176, 177, 178, *NUMBERS[5:]]


def test_a_flood_drowns_one_who_has_no_boat():
    assert befall(events.storm, cells={HOME: 178}).ending == "drowning"
    assert befall(events.storm, cells={HOME: 178}, items="boat").ending == "none"


@pytest.mark.parametrize(
    ("shift", "numbers"),
    [
        (0, NUMBERS),
        (2, [170, 173, 179, 180, 181, 182, 183, 184, 185, 200]),
        (-1, [170, 171, 176, 177, 178, 179, 180, 181, 182, 199]),
    ],
)
def test_the_shift_left_over_moves_the_land_off_the_middle_row(shift, numbers):
    scene = shifted(shift, cells=ROW)
    assert (row_of(scene), scene.cell((10, 5)), scene.cell((0, 1))) == (numbers, 180, 190)
    assert scene.achieved("calm_earthquake") == (shift == 0)


@pytest.mark.parametrize(
    ("under", "items", "ending"), [(177, "", "drowning"), (180, "boat", "burial")]
)
def test_an_earthquake_can_kill(under, items, ending):
    assert shifted(2, cells={HOME: under}, items=items).ending == ending


def test_the_shift_swings_visibly_and_a_stop_slips_a_third_of_the_time():
    scene = shaking(0)
    for shift in range(-2, 3):
        assert_share(scene.many("wait")["shift"] == shift, 1 / 5)
    assert_share(scene.many("stop")["shift"] != 0, 1 / 3 * 4 / 5)
    seen = scene.do("wait").observation[scene.env.observation_layout["shift"]]
    assert seen.tolist() == np.eye(5)[scene.game.shift + 2].tolist()


def test_an_earthquake_stops_by_itself_after_10_steps():
    scene = shaking(0)
    assert [scene.do("wait").phase for _ in range(10)] == ["earthquake"] * 9 + ["walking"]


def test_it_destroys_the_base_with_a_quarter_of_its_shift():
    games = shaking(1, east=120).many("stop", 20_000)
    for size in (0, 1, 2):
        assert_share(~games["base_place"]["exists"][abs(games["shift"]) == size], size / 4)
