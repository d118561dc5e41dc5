import numpy as np
import pytest
from tests.kombat.room import FIRE, REST, SCREENED, WEAPONS, Room, keys

import igroteka
from igroteka.kombat.levels import BUILT_IN
from igroteka.kombat.tables import Weapon


def play(left, right, matches, **options):
    """The left seat's stats."""
    duels = igroteka.two_player_vec("kombat", matches, autoreset_mode="Disabled", **options)
    duels.reset(seed=0)
    playing = np.ones(2 * matches, bool)
    while playing.any():
        actions = duels.expert_action(left)
        actions[1::2] = duels.expert_action(right)[1::2]
        ended = duels.step(actions)[2]
        duels.park(ended)
        playing &= ~ended
    return {name: row[::2] for name, row in duels.episode_stats().items()}


def score(stats):
    return (stats["outcome"].mean() + 1) / 2


def let_hard_play(room, ticks, right=REST):
    for _ in range(ticks):
        room.play(room.env.expert_action()["left"], right)
    return room


@pytest.mark.parametrize(
    ("higher", "lower"), [("easy", "random"), ("medium", "easy"), ("hard", "medium")]
)
def test_each_bot_beats_the_one_below(higher, lower):
    assert score(play(higher, lower, 200)) >= 0.75


def test_the_seats_are_fair_and_hard_frags_with_every_weapon():
    stats = play("hard", "hard", 600)
    assert score(stats) == pytest.approx(0.5, abs=0.06)  # three standard errors
    assert (stats["outcome"] == 0).mean() < 0.2
    assert all(stats[f"frags_by_{weapon}"].sum() > 10 for weapon in WEAPONS)
    assert stats["spells"].sum() > 10


def test_the_seats_are_fair_with_melee_only():
    stats = play("hard", "hard", 400, level="ring", pistol_rounds=0)
    assert stats["frags_by_melee"].sum() == stats["frags"].sum() > 0
    assert score(stats) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("level", [*BUILT_IN, "random"])
@pytest.mark.parametrize("peek", [True, False])
def test_hard_finds_an_idle_player_on_every_level(level, peek):
    assert (play("hard", "idle", 10, level=level, peek=peek)["frags"] > 0).mean() >= 0.8


def test_hard_walks_round_a_wall_to_a_weapon():
    room = Room(right={"x": 7.5}, items=[("shotgun", 6, 5)], grid=SCREENED, pistol_rounds=0)
    room.right.x, room.right.y = 19.5, 5.5
    assert let_hard_play(room, 90).left.owned[Weapon.SHOTGUN]


@pytest.mark.parametrize(
    ("gap", "choice"), [(1.5, "shotgun"), (4, "rocket_launcher"), (12, "machine_gun")]
)
def test_hard_picks_its_weapon_by_range(gap, choice):
    room = Room(gap=gap)
    room.left.rounds[[Weapon.SHOTGUN, Weapon.MACHINE_GUN, Weapon.ROCKET_LAUNCHER]] = 5
    assert room.env.expert_action()["left"][4] == 1 + WEAPONS.index(choice)


def test_hard_leads_a_moving_target():
    room = Room({"weapon": "plasma"}, {"y": 1.5, "heading": 90}, gap=7)
    let_hard_play(room, 60, keys("forward"))
    assert room.stat("hits") > room.stat("shots") / 2 > 0


def test_hard_dodges_a_rocket():
    room = Room(right={"weapon": "rocket_launcher"}, gap=9).play(REST, FIRE)
    assert let_hard_play(room, 40).left.health == 100


def test_hard_casts_only_at_an_opponent_in_view():
    room = let_hard_play(Room({"magic": True, "heading": 180}, grid=SCREENED), 80)
    assert (room.stat("spells"), room.left.stun) == (1, 0)


def test_hard_suffers_a_stun_of_sight():
    scenes = [Room({"stun": stun}, {"y": 7}) for stun in ("none", "inversion")]
    assert [room.env.expert_action()["left"][1] for room in scenes] == [2, 1]
