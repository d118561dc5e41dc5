import pytest
from tests.monster_land.scene import Scene

from igroteka.monster_land.names import Achievement

# The others are asserted beside their rules.
DEEDS = {
    "find_gold": ({"east": 130}, "east"),
    "carry_30_gold": ({"east": 130, "gold": 29}, "east"),
    "raise_sunken_gold": ({"east": 181, "items": "boat"}, "east"),
    "pick_up_item": ({"east": 131}, "east pick_up"),
    "read_map": ({"items": "map"}, "read_map"),
    "drink": ({"east": 113}, "east drink"),
    "drain_spring": ({"east": 113}, "east drink drink"),
    "cut_out_of_trap": ({"east": 110, "items": "axe"}, "east"),
    "slip_past_monster": ({"east": 10, "items": "helmet"}, "east"),
    "beat_monster": ({"east": 10}, "east fight"),
    "beat_stronger_monster": ({"east": 40, "items": "spear"}, "east fight"),
    "pay_monster": ({"east": 100, "gold": 1}, "east fight pay"),
    "take_ransom": ({"east": 11}, "east fight ransom"),
    "fell_anchar_for_strength": ({"east": 111, "items": "axe"}, "east fell_for_strength"),
    "build_boat": ({"east": 111, "items": "axe"}, "east fell_for_boat"),
    "blast_rock": ({"east": 182, "items": "bomb"}, "east"),
    "build_base": ({}, "build_base"),
    "store_item": ({"items": "key"}, "build_base put_down_key"),
    "fetch_item": ({"items": "key"}, "build_base put_down_key take_key"),
    "spear_serpent": ({"position": (10, 1), "items": "spear oar boat"}, "west throw"),
    "escape": ({"position": (10, 1), "items": "spear oar boat"}, "west throw"),
    "ride_stream": ({"position": (10, 5), "items": "boat"}, "wait"),
    "shelter_from_weather": ({"items": "jacket", "options": {"event_rate": 1}}, "wait"),
}


@pytest.mark.parametrize("name", DEEDS)
def test_an_achievement_comes_with_its_deed_and_not_before(name):
    setting, actions = DEEDS[name]
    *before, last = actions.split()
    scene = Scene(**setting)
    scene.until(actions, lambda scene: scene.achieved(name))
    assert not scene.restart(int(scene.game.seed)).do(" ".join(before)).achieved(name)
    assert scene.do(last).game.deeds >> Achievement[name.upper()] & 1


def test_the_ferry_is_an_achievement():
    assert Scene(gold=5).add("wanderer", 5, 5).do("ferry").achieved("ride_ferry")
