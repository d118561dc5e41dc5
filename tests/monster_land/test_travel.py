import gymnasium as gym
import numpy as np
import pytest
from tests.monster_land.scene import FAR_GOLD, HOME, Scene, assert_share

from igroteka.monster_land.names import ACTION_NAMES, Ending, Phase

WAYS = {"north": (4, 5), "north_east": (4, 6), "east": (5, 6), "south_east": (6, 6)}
WAYS |= {"south": (6, 5), "south_west": (6, 4), "west": (5, 4), "north_west": (4, 4)}
GORGE = {(row, column): 182 for row in (9, 11) for column in range(1, 19)}


@pytest.mark.parametrize("way", WAYS)
def test_a_step_goes_to_any_neighbour_for_a_hundredth(way):
    scene = Scene().do(way)
    assert (scene.position, scene.strength, scene.game.moves) == (WAYS[way], 9.99, 1)


def test_boots_and_waiting_save_strength_and_swamp_is_land():
    assert Scene(items="boots").do("east west").strength == Scene().do("wait").strength == 10
    assert Scene(178).do("east").strength == 9.99


def test_the_game_ends_when_strength_runs_out():
    assert Scene(strength=0.02).do("east").ending == "none"
    assert Scene(strength=0.02).do("east east").ending == "exhaustion"


@pytest.mark.parametrize("rock", [182, 200])
def test_a_rock_costs_half_a_point_or_the_jacket(rock):
    scene = Scene(rock, items="jacket").do("east")
    assert (scene.position, scene.strength, scene.pack) == (HOME, 10, "")
    assert scene.do("east").strength == 9.5
    assert Scene(rock, strength=0.5).do("east").ending == "rock"


def test_a_bomb_blasts_an_inner_rock_but_not_the_border():
    scene = Scene(190, items="jacket bomb").do("east")
    assert (scene.cell() < 179, scene.pack, scene.strength, scene.position) == (
        True,
        "jacket",
        10,
        HOME,
    )
    scene = Scene(position=(1, 1), items="bomb").do("west")
    assert (scene.cell((1, 0)), scene.pack, scene.strength) == (190, "bomb", 9.5)


@pytest.mark.parametrize("water", [179, 180, 181])
def test_water_drowns_without_a_boat(water):
    scene = Scene(water, items="oar").do("east")
    assert (scene.ending, scene.game.gold) == ("drowning", 0)
    assert Scene(water, items="boat").do("east").strength == 10


def test_dragging_the_boat_costs_half_a_point_a_step():
    assert Scene(items="boat").do("east").strength == 9.49
    assert Scene(items="boat boots").do("east east").strength == 9


def test_sunken_gold_needs_a_boat_and_comes_back_half_the_time():
    games = Scene(181, items="boat").many("east")
    assert (set(games["gold"]), set(games["cells"][:, 5, 6])) == ({1}, {180, 181})
    assert_share(games["cells"][:, 5, 6] == 181, 0.5)


def test_an_oar_masters_the_stream():
    assert Scene(position=(10, 5), items="oar boat").do("east wait").position == (10, 6)


@pytest.mark.parametrize("action", ["east", "wait", "read_map"])
def test_without_an_oar_every_move_is_a_drift(action):
    games = Scene(position=(10, 5), items="map boat").many(action)
    assert set(games["column"]) == {4}
    for row in (9, 10, 11):
        assert_share(games["row"] == row, 1 / 3)


def test_the_third_hit_in_a_row_sinks_half_the_boats_and_the_fourth_all():
    scene = Scene(cells=GORGE, position=(10, 15), items="boat")
    once = scene.many("wait")
    assert (set(once["row"]), set(once["strength"])) == ({10}, {950, 1000})
    sunk = [scene.many("wait " * n)["ending"] == Ending.SHIPWRECK for n in (2, 3, 4)]
    assert not sunk[0].any()
    assert_share(sunk[1], 8 / 27 / 2)
    assert_share(sunk[2], 8 / 27 / 2 + 16 / 81 / 2 + 8 / 81 / 2)
    scene.game.stream_hits = 3
    games = scene.many("wait")
    assert np.array_equal(games["ending"] == Ending.SHIPWRECK, games["strength"] < 1000)


def test_the_land_gate_opens_when_no_gold_is_left():
    for left in (130, 181, 11):
        scene = Scene(cells={(17, 17): left}, position=(1, 5)).do("north")
        assert (scene.ending, scene.strength) == ("none", 9.5)
    assert Scene(cells={(17, 17): 10}, position=(1, 5)).do("north").ending == "won"


def test_a_small_scene_played_to_the_win():
    def play(scene):
        return scene.game.gold_left == 0 and scene.do("north_west north").ending == "won"

    scene = Scene(cells={(2, 6): 130}, position=(2, 5), gold=4).until("east", play)
    assert (scene.earned, scene.achieved("win"), scene.info["stats"]["won"]) == (1 + 3 * 5, True, 1)


def test_the_river_gate_drowns_a_walker():
    assert Scene(position=(9, 1)).do("south_west").ending == "drowning"


def test_the_entry_by_land_is_a_choice_of_four_items():
    env = gym.make("igroteka/MonsterLand-v0").unwrapped
    masks = [env.reset(seed=0)[1]["action_mask"]]
    for name in ("enter_by_land", "take_axe", "take_axe", "take_oar", "take_boots"):
        masks.append(env.step(ACTION_NAMES.index(name))[4]["action_mask"])
    opened = [[ACTION_NAMES[action] for action in np.flatnonzero(mask)] for mask in masks]
    assert opened[0] == ["enter_by_land", "enter_by_river"]
    assert len(opened[1]) == len(opened[4]) == 10
    assert "take_boat" not in opened[1]
    game = env.batch.games[0]
    assert (game.pack.tolist(), game.moves) == ([2, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0], 0)
    assert (abs(game.row - game.land_gate.row), game.column) == (1, game.land_gate.column)


@pytest.mark.parametrize(("entry", "first"), [("land", "take_key"), ("river", "throw")])
def test_the_entry_can_be_fixed(entry, first):
    env = gym.make("igroteka/MonsterLand-v0", entry=entry).unwrapped
    assert env.reset(seed=0)[1]["action_mask"][ACTION_NAMES.index(first)]
    assert env.batch.games[0].pack[[2, 9, 10]].tolist() == (
        [2, 1, 1] if entry == "river" else [0] * 3
    )
    assert env.episode_stats()["strength"] == 10


def test_the_wanderer_ferries_for_five_gold_to_the_nearest_safe_cell():
    cells = FAR_GOLD | {(11, 5): 110, (11, 4): 180, (11, 6): 182, (12, 5): 20}
    assert "ferry" not in Scene(gold=4).add("wanderer", 5, 6).open
    assert "ferry" not in Scene(gold=5).add("wanderer", 5, 7).open
    scene = Scene(cells=cells, position=(8, 5), gold=6).add("wanderer", 8, 6).do("ferry")
    assert (scene.position, scene.game.gold, scene.earned, scene.game.gold_left) == (
        (11, 3),
        1,
        -5,
        1,
    )


def test_the_wanderer_walks_at_random_on_land():
    games = Scene(cells={(8, 14): 182}).add("wanderer", 9, 15).many("wait")
    places = set(games["wanderer"]["place"][["row", "column"]].tolist())
    assert places == {(8, 15), (8, 16), (9, 14), (9, 15), (9, 16)}


def test_a_masked_action_passes_the_step_and_changes_nothing():
    scene = Scene(options={"event_rate": 1})
    before = scene.game.copy()
    scene.env.step(ACTION_NAMES.index("drink"))
    assert [name for name in before.dtype.names if np.any(before[name] != scene.game[name])] == [
        "steps"
    ]


def test_a_bomb_blasts_a_rock_in_the_stream_and_a_clean_drift_ends_the_run_of_hits():
    scene = Scene(cells=GORGE, position=(10, 15), items="bomb boat")
    scene.game.stream_hits = 3
    games = scene.many("wait", 300)
    games = games[games["pack"][:, 10] == 1]  # those whose bomb did not go off by itself
    assert (set(games["strength"]), set(games["stream_hits"])) == ({1000}, {0})
    assert_share((games["cells"][:, [9, 11], 14] == 178).any(axis=1), 2 / 3)


def test_the_stream_ends_at_the_gate_and_its_serpent():
    games = Scene(position=(10, 1), items="boat").many("wait")
    assert_share(games["phase"] == Phase.DUEL, 1 / 3)
    assert set(games["column"]) == {1}


def test_a_bomb_that_goes_off_afloat_drowns():
    games = Scene(position=(10, 5), items="bomb oar boat").many("wait")
    assert np.array_equal(games["ending"] == Ending.DROWNING, games["pack"].sum(axis=1) == 0)
    assert games["ending"].any()


def test_the_ferry_goes_north_too():
    scene = Scene(position=(12, 5), gold=5).do("wait north").add("wanderer", 11, 5).do("ferry")
    assert (scene.position, scene.achieved("walk_both_banks")) == ((9, 5), True)
