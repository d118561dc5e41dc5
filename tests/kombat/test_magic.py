import numpy as np
import pytest
from scipy.stats import chisquare
from tests.kombat.room import FIRE, RUN, SCREENED, SIGHT_STUNS, Room, keys

from igroteka.kombat.tables import STUN_TIME, Stun, Weapon

MAGIC = {"magic": True}
SIGHTS = {"items": [("medkit", 6, 4), ("armour", 8, 8)], "right": {"y": 6.5, "heading": 150}}


def test_a_spell_disarms_and_stuns_an_opponent_in_view():
    room = Room(MAGIC | {"heading": 40}, {"weapon": "plasma"}, gap=15).play(FIRE)
    assert (room.right.weapon, room.right.rounds.sum(), room.right.owned.sum()) == (0, 0, 1)
    assert (room.right.stun > 0, room.left.stun, room.left.magic) == (True, 0, False)
    assert room.stat("spells") == 1


@pytest.mark.parametrize(
    "scene", [{"left": MAGIC | {"heading": 50}}, {"left": MAGIC, "grid": SCREENED}]
)
def test_a_spell_with_nobody_in_view_stuns_the_caster(scene):
    room = Room(**scene).play(FIRE)
    assert (room.left.stun > 0, room.right.stun, room.right.weapon) == (True, 0, Weapon.PISTOL)


def test_fire_casts_whatever_weapon_is_chosen():
    room = Room(MAGIC | {"weapon": "electron_gun"}).play(FIRE)
    assert (room.stat("shots"), room.stat("spells"), room.right.health) == (0, 1, 100)


def test_two_spells_on_one_tick_both_land():
    room = Room(MAGIC, MAGIC).play(FIRE, FIRE)
    assert min(room.left.stun, room.right.stun) > 0


def test_the_nine_stuns_are_equally_likely():
    room = Room(MAGIC)
    counts = np.bincount([room.restart(seed).play(FIRE).right.stun for seed in range(450)])
    assert (len(counts), counts[0]) == (10, 0)
    assert chisquare(counts[1:]).pvalue > 0.01


@pytest.mark.parametrize("stun", list(Stun)[1:])
def test_a_stun_passes_and_the_stronger_the_sooner(stun):
    assert STUN_TIME[stun] > STUN_TIME[stun - 1]
    room = Room({"stun": stun.name.lower()}).play(ticks=STUN_TIME[stun])
    assert room.left.stun == stun
    assert room.play().left.stun == Stun.NONE


def test_paralysis():
    left = Room({"stun": "paralysis"}).play(keys("forward", "left"), ticks=10).left
    assert (left.x, left.y, left.heading) == (3.5, 5.5, 0)


def test_slowness():
    room = Room({"stun": "slowness", "weapon": "electron_gun"}, gap=7)
    room.play(keys("forward", fire=True), ticks=30)
    assert (room.left.x - 3.5, room.stat("shots")) == pytest.approx((30 * 0.12 / 3, 10))


def test_inertia():
    def skid(stun):
        room = Room({"stun": stun}, gap=16).play(RUN, ticks=60)
        x = room.left.x
        return room.play(keys("forward", "right"), ticks=28).left.x - x

    assert skid("inertia") > skid("none") + 1.5


def test_strange():
    room = Room({"stun": "strange"}, {"heading": 90})
    assert room.play(keys(turn="left")).left.heading == 1800
    room.play(keys(turn="left"), RUN, ticks=25)
    assert room.left.heading / 10 == pytest.approx(180 + np.degrees(np.arctan(3 / 4)), abs=0.1)


def test_spin():
    left = Room({"stun": "spin"}).play(keys("forward", "left"), ticks=10).left
    assert (left.x, left.y, left.heading) == (3.5, 5.5, 1700)


def views(stun, part, ticks=120, **options):
    room = Room({"stun": stun}, **SIGHTS, **options)
    return np.array([room.play().sees(part) for _ in range(ticks)])


def test_inversion():
    assert np.array_equal(views("inversion", "walls", 1)[0], views("none", "walls", 1)[0][::-1])
    seen, true = views("inversion", "opponent", 1)[0], views("none", "opponent", 1)[0]
    assert (seen[1], seen[2]) == (true[1], -true[2])
    assert views("inversion", "items", 1)[0][1] == -views("none", "items", 1)[0][1] > 0


def test_nostalgia():
    walls = views("nostalgia", "walls")
    assert ((walls == 0) | (walls == views("none", "walls"))).all()
    assert 0.3 < (walls == 0).mean() < 0.7
    assert set(views("nostalgia", "opponent", 260).any(axis=1)) == {True, False}


def test_dizziness():
    bearings = np.degrees(np.arcsin(views("dizziness", "opponent")[:, 2]))
    assert (bearings.min(), bearings.max()) == pytest.approx((14 - 25, 14 + 25), abs=0.5)


def test_hallucination():
    phantoms = views("hallucination", "opponent", grid=SCREENED)
    assert not views("none", "opponent", grid=SCREENED).any()
    assert len(np.unique(phantoms[:, 2])) > 3
    items = views("hallucination", "items")
    assert ((items[:, ::2] > 0).sum(axis=1) == 2).all()
    assert (items[:, 0] != views("none", "items", 1)[0, 0]).all()


@pytest.mark.parametrize("stun", SIGHT_STUNS)
def test_a_stun_of_sight_spoils_the_peek_too(stun):
    spoilt = views(stun, "peek_pose", grid=SCREENED) != views("none", "peek_pose", grid=SCREENED)
    assert spoilt.any(axis=1).mean() > 0.9


def test_tears_hide_the_peeked_status():
    assert views("none", "peek_status", 1).any()
    assert not views("nostalgia", "peek_status", 1).any()


def test_a_dizzy_caster_hits_whom_they_see():
    room = Room(MAGIC | {"heading": 55, "stun": "dizziness"})
    while room.sees("opponent")[2] == 0 or room.sees("opponent")[2] < -0.55:
        room.play()
    assert room.play(FIRE).right.stun != Stun.NONE
