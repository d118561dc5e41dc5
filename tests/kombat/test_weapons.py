import numpy as np
import pytest
from tests.kombat.room import FIRE, REST, SCREENED, WEAPONS, Room, keys

from igroteka.kombat.state import MAX_MISSILES
from igroteka.kombat.tables import BITE_CYCLE, Weapon

MELEE = {"weapon": "melee"}


def armed(weapon, quad=False, **scene):
    return Room({"weapon": weapon, "quad": quad}, **scene)


def test_the_drill_hurts_on_every_tick():
    room = armed("melee", gap=0.9)
    assert [room.harm_done(1)[1] for _ in range(10)] == [2] * 10


def test_the_tongs_bite_at_intervals():
    room = Room(right=MELEE, gap=0.9)
    harm = np.array([room.harm_done(1, REST, FIRE)[0] for _ in range(2 * BITE_CYCLE)])
    assert set(harm) == {0, 17.75}
    assert set(np.diff(np.flatnonzero(harm))) == {8, 9}


@pytest.mark.parametrize(
    ("extra", "a_second"), [({}, 60), ({"quad": True}, 180), ({"stun": "slowness"}, 20)]
)
def test_drill_and_tongs_do_equal_damage_per_second(extra, a_second):
    ticks = 3 * BITE_CYCLE
    room = Room(MELEE | extra, MELEE | extra, gap=0.9)
    room.left.stunned_for = room.right.stunned_for = ticks
    assert room.harm_done(ticks, FIRE, FIRE) == [a_second * ticks / 30] * 2


@pytest.mark.parametrize("held", range(1, 18))
def test_tapping_the_tongs_gains_nothing(held):
    room = Room(right=MELEE, gap=0.9)
    lost = sum(room.harm_done(1, REST, FIRE if t % (held + 1) else REST)[0] for t in range(142))
    assert lost <= 2 * 142


@pytest.mark.parametrize(("gap", "heading"), [(1.1, 0), (0.9, 35)])
def test_melee_needs_reach_and_aim(gap, heading):
    assert Room(MELEE | {"heading": heading}, gap=gap).harm_done(5) == [0, 0]


def test_the_pistol_starts_with_20_rounds_and_then_gives_way_to_melee():
    room = Room()
    assert room.harm_done(300) == [0, 20 * 12]
    assert (room.stat("shots"), room.stat("hits"), room.left.weapon) == (20, 20, Weapon.MELEE)


def test_quad_makes_the_pistol_faster():
    assert [armed("pistol", quad).play(FIRE, ticks=24).stat("shots") for quad in (False, True)] == [
        2,
        6,
    ]


def test_the_shotgun_fires_pellets_that_spread():
    assert armed("shotgun", gap=1).harm_done(27) == [0, 8 * 8]
    far = armed("shotgun", gap=8)
    far.harm_done(8 * 27)
    assert 0 < far.stat("hits") < far.stat("shots") / 2


def test_quad_gives_the_shotgun_more_pellets_and_a_wider_spread():
    rooms = [
        Room({"weapon": "shotgun", "quad": quad, "heading": 14}, gap=5) for quad in (False, True)
    ]
    harm = [room.harm_done(3 * 27)[1] for room in rooms]
    assert [room.stat("shots") for room in rooms] == [3 * 8, 3 * 20]
    assert harm[0] == 0 < harm[1]


def test_the_machine_gun_fires_ten_bullets_a_second():
    assert armed("machine_gun").harm_done(30) == [0, 10 * 7]


def test_quad_gives_the_machine_gun_three_bullets_a_round():
    room = armed("machine_gun", quad=True)
    assert room.harm_done(30) == [0, 30 * 7]
    assert room.left.rounds[Weapon.MACHINE_GUN] == 50


def test_plasma_takes_time_to_fly_and_can_be_dodged():
    room = armed("plasma", gap=6).play(FIRE).play(ticks=11)
    assert room.right.health == 100
    assert room.play().right.health == 100 - 14
    dodged = armed("plasma", gap=6).play(FIRE).play(REST, keys(turn="left", strafe=True), ticks=30)
    assert dodged.right.health == 100


def test_quad_fires_plasma_in_three_directions():
    assert sorted(armed("plasma", quad=True).play(FIRE).missiles()["heading"]) == [0, 250, 3350]


def test_a_rocket_hits_hard_and_its_splash_fades():
    assert armed("rocket_launcher").play(FIRE).play(ticks=15).right.health == pytest.approx(25)
    at_wall = armed("rocket_launcher", right={"x": 20.6, "y": 6.5}).play(FIRE).play(ticks=55)
    assert 25 < at_wall.right.health < 75
    assert at_wall.left.health == 100


def test_a_rocket_at_close_range_hurts_the_shooter_and_walls_stop_the_splash():
    room = armed("rocket_launcher", gap=2.9, grid=SCREENED).play(FIRE).play(ticks=6)
    assert room.left.health < 80
    assert room.right.health == 100


def test_quad_gives_rockets_the_machine_guns_rate():
    def shots(weapon, quad):
        return armed(weapon, quad, right={"y": 1.5}).play(FIRE, ticks=15).stat("shots")

    assert shots("rocket_launcher", False) == 1
    assert shots("rocket_launcher", True) == shots("machine_gun", False) == 5


def test_the_electron_gun_is_a_steady_beam_with_a_range():
    room = armed("electron_gun", gap=8)
    assert [room.harm_done(1)[1] for _ in range(5)] == [3] * 5
    assert armed("electron_gun", gap=9).harm_done(5) == [0, 0]


def test_quad_strengthens_the_electron_gun():
    assert armed("electron_gun", quad=True).harm_done(5) == [0, 5 * 9]


@pytest.mark.parametrize("weapon", WEAPONS)
def test_walls_stop_every_weapon(weapon):
    assert armed(weapon, grid=SCREENED).harm_done(30)[1] == 0


@pytest.mark.parametrize("weapon", WEAPONS)
def test_a_frag_is_credited_to_its_weapon(weapon):
    room = armed(weapon, right={"health": 1}, gap=0.9 if weapon == "melee" else 3).play(
        FIRE, ticks=12
    )
    assert [room.stat(f"frags_by_{name}") for name in WEAPONS] == [
        name == weapon for name in WEAPONS
    ]


def test_only_a_loaded_weapon_can_be_chosen_and_switching_skips_no_reload():
    room = armed("shotgun").play(keys(weapon="plasma", fire=True))
    assert room.left.weapon == Weapon.SHOTGUN
    room.play(keys(weapon="pistol", fire=True), ticks=20)
    assert (room.left.weapon, room.stat("shots")) == (Weapon.PISTOL, 8)


def test_the_busiest_weapon_fits_the_pool_of_missiles():
    room = armed("plasma", quad=True)
    counts = []
    for _ in range(120):
        room.missiles()["x"], room.missiles()["y"] = 10.5, 2.5  # kept from ever reaching a wall
        counts.append(len(room.play(FIRE).missiles()))
    assert 40 < max(counts) < MAX_MISSILES


def test_no_gun_can_be_fired_between_two_bites():
    room = Room(right={"weapon": "electron_gun"}, gap=0.9)
    lost = 0
    for _ in range(BITE_CYCLE):
        weapon = "melee" if room.right.closing >= BITE_CYCLE - 8 else "electron_gun"
        lost += room.harm_done(1, REST, keys(fire=True, weapon=weapon))[0]
    assert 100 < lost <= 3 * BITE_CYCLE
