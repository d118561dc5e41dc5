import pytest
from tests.kombat.room import FIRE, REST, RUN, WEAPONS, Room

from igroteka.kombat.tables import Weapon


def standing_on(item, **left):
    return Room(left, items=[(item, 3, 5)])


@pytest.mark.parametrize(("before", "after", "taken"), [(40, 70, 1), (90, 100, 1), (100, 100, 0)])
def test_a_medkit_heals_30_percent(before, after, taken):
    room = standing_on("medkit", health=before).play()
    assert (room.left.health, room.stat("pickups")) == (after, taken)


def test_armour_absorbs_half_and_wears_out():
    room = standing_on("armour").play().play(REST, FIRE)
    assert (room.left.health, room.left.armour) == (94, 94)
    room = Room({"armour": 2}).play(REST, FIRE)
    assert (room.left.health, room.left.armour) == (90, 0)


def test_quad_damage_lasts_12_seconds():
    room = standing_on("quad_damage").play(ticks=12 * 30)
    assert room.left.quad
    assert not room.play().left.quad


def test_magic_takes_every_weapon_but_melee():
    left = standing_on("magic", weapon="plasma").play().left
    assert (left.magic, left.weapon, left.owned.sum(), left.rounds.sum()) == (True, 0, 1, 0)


@pytest.mark.parametrize(
    ("weapon", "rounds"), list(zip(WEAPONS[1:], [40, 8, 60, 40, 6, 90], strict=True))
)
def test_a_weapon_comes_loaded_and_into_the_hand(weapon, rounds):
    left = standing_on(weapon).play().left
    assert (left.weapon, left.rounds[left.weapon]) == (WEAPONS.index(weapon), rounds)


def test_ammunition_fills_only_what_one_owns_up_to_its_limit():
    room = standing_on("ammunition", weapon="shotgun")
    room.left.rounds[Weapon.PISTOL] = 55
    assert room.play().left.rounds.tolist() == [0, 60, 16, 0, 0, 0, 0]


def test_an_item_comes_back_after_a_while():
    room = standing_on("medkit", health=10).play(ticks=15 * 30)
    assert room.left.health == 40
    assert room.play().left.health == 70


def test_a_contested_item_goes_by_a_coin_toss():
    room = Room(gap=1.2, items=[("armour", 4.1, 5)])
    armour = [
        (room.restart(seed).play(RUN, RUN).left.armour, room.right.armour) for seed in range(300)
    ]
    assert set(armour) == {(100, 0), (0, 100)}
    assert 120 < armour.count((100, 0)) < 180
