import pytest
from tests.monster_land.scene import EAST, HOME, Scene, assert_share

from igroteka.monster_land.names import ITEM_NAMES


def test_gold_is_taken_on_entering_whatever_the_pack_holds():
    scene = Scene(130, items="axe axe axe axe", gold=9).do("east")
    assert (scene.game.gold, scene.earned, scene.achieved("carry_10_gold")) == (10, 1, True)


def test_achievements_pay_once():
    scene = Scene(130, cells={(5, 7): 130}, options={"reward": "achievements"})
    assert [scene.do("east").earned, scene.do("east").earned] == [1, 1]


@pytest.mark.parametrize(("number", "name"), list(enumerate(ITEM_NAMES, 131)))
def test_an_item_is_picked_up_by_choice(number, name):
    scene = Scene(number).do("east")
    assert scene.pack == ""
    assert scene.do("pick_up").pack == name


def test_the_pack_holds_four_and_the_boat_is_one():
    assert "pick_up" not in Scene(131, items="key key key boat").do("east").open


@pytest.mark.parametrize("ground", [150, 175])
def test_picking_up_what_one_put_down_restores_the_cell(ground):
    scene = Scene(ground, items="key oar").do("east put_down_key")
    assert (scene.cell(), "put_down_oar" in scene.open) == (137, False)
    assert (scene.do("west east pick_up").cell(), scene.pack) == (ground, "key oar")
    assert not scene.achieved("pick_up_item")


@pytest.mark.parametrize("number", [113, 131, 180])
def test_nothing_is_put_down_or_built_on_an_occupied_cell(number):
    assert not {"put_down_boat", "build_base"} & Scene(number, position=EAST, items="boat").open


def test_the_base_stores_nine_items_and_there_is_only_one():
    scene = Scene(175, items="key oar").do("east build_base put_down_key")
    assert (scene.cell(), scene.pack, scene.game.stock.sum()) == (120, "oar", 1)
    assert not {"build_base", "take_key"} & scene.do("west").open
    assert scene.do("east take_key").pack == "key oar"
    scene.game.stock[0] = 8
    assert "put_down_oar" not in scene.do("put_down_key").open


def test_removing_the_base_from_anywhere_loses_its_stock_and_restores_the_cell():
    scene = Scene(175, items="key").do("east build_base put_down_key west west remove_base")
    assert (scene.cell(), scene.game.stock.sum(), "build_base" in scene.open) == (175, 0, True)


@pytest.mark.parametrize(
    ("items", "before", "after", "left"),
    [
        ("", 10, 5, ""),
        ("sword", 10, 6, ""),
        ("axe", 10, 6, ""),
        ("axe sword spear", 10, 7, "spear"),
        ("axe sword", 2, 2, "axe"),
        ("axe axe", 10, 6, "axe"),
    ],
)
def test_a_trap_takes_half_the_strength_less_a_point_a_blade(items, before, after, left):
    scene = Scene(110, items=items, strength=before + 0.01).do("east")
    assert (scene.strength, scene.pack, scene.cell(), scene.game.known[EAST]) == (
        after,
        left,
        110,
        110,
    )


def test_a_key_disarms_a_trap_for_a_point():
    scene = Scene(110, items="sword key").until("east", lambda scene: scene.cell() != 110)
    assert (scene.strength, scene.pack, scene.achieved("disarm_trap")) == (10.99, "sword", True)


def test_a_spring_ruins_the_map_and_drinking_the_boots():
    scene = Scene(113, items="boots map").do("east")
    assert (scene.pack, scene.strength) == ("boots", 10)
    assert (scene.do("drink").pack, scene.strength, scene.cell()) == ("", 11, 112)


def test_a_dry_spring_leaves_a_monster():
    games = Scene(112, position=EAST).many("drink")
    assert (set(games["strength"]), set(games["phase"])) == ({1100}, {0})
    for number in range(10, 101, 10):
        assert_share(games["cells"][:, 5, 6] == number, 0.1)


def test_an_anchar_stings_unless_it_is_felled():
    assert Scene(111, items="boots").do("east").strength == 9
    assert Scene(111, strength=1).do("east").ending == "anchar"
    left = Scene(111, items="axe boots").do("east leave")
    assert (left.strength, left.pack, left.cell()) == (9, "axe boots", 111)


@pytest.mark.parametrize(
    ("choice", "strength", "pack"),
    [("fell_for_strength", 11, "boots"), ("fell_for_boat", 10, "boots boat")],
)
def test_felling_an_anchar_takes_the_axe(choice, strength, pack):
    scene = Scene(111, items="axe boots").until(f"east {choice}", lambda scene: scene.cell() != 111)
    assert (scene.strength, scene.pack) == (strength, pack)


def test_a_bomb_goes_off_once_in_200_moves_and_spares_the_gold():
    games = Scene(items="axe bomb", gold=3).many("wait", 40_000)
    assert (set(games["pack"].sum(axis=1)), set(games["gold"])) == ({0, 2}, {3})
    assert_share(games["pack"].sum(axis=1) == 0, 1 / 200)


def test_the_map_shows_gold_and_items_and_is_used_up():
    cells = {(15, 1): 130, (15, 2): 181, (15, 3): 139, (15, 4): 110, (15, 5): 55}
    scene = Scene(cells=cells, position=HOME, items="map")
    assert scene.game.known[15, 1:6].tolist() == [0, 1, 0, 0, 0]
    assert (scene.do("read_map").game.known[15, 1:6].tolist(), scene.pack) == (
        [130, 181, 139, 170, 170],
        "",
    )
