import gymnasium as gym
import numpy as np
import pytest
from tests.kombat.room import FIRE, REST, SCREENED, Room, keys

from igroteka.kombat.tables import Weapon

DYING = {"health": 1}


def test_both_can_die_on_one_tick_and_that_is_a_draw():
    room = Room(DYING, DYING, frag_limit=1).play(FIRE, FIRE)
    assert room.ended == {"left": True, "right": True}
    assert [room.stat(name) for name in ("frags", "deaths", "outcome")] == [1, 1, 0]


def test_the_frag_limit_ends_the_match():
    room = Room(right=DYING, frag_limit=1).play(FIRE)
    assert (room.ended["left"], room.stat("outcome"), room.stat("outcome", "right")) == (
        True,
        1,
        -1,
    )
    assert room.earned.tolist() == [1, -1]


def test_the_clock_is_observed_and_terminates():
    env = gym.make("igroteka/Kombat-v0", opponent="idle").unwrapped
    env.reset(seed=0)
    steps = [env.step(REST) for _ in range(1800)]
    assert [step[2] for step in steps].index(True) == 1799
    assert steps[899][0][env.observation_layout["clock"]] == 0.5
    assert (steps[-1][3], steps[-1][4]["stats"]["outcome"]) == (False, 0)


def test_the_dead_come_back_far_away_with_melee_and_the_pistol():
    room = Room(right=DYING | {"weapon": "plasma", "quad": True, "stun": "inertia", "armour": 1})
    places = set()
    for seed in range(10):
        room.restart(seed).play(FIRE).play(REST, FIRE, ticks=29)
        assert (room.right.dead_for, room.stat("shots", "right")) == (1, 0)
        right = room.play().right
        assert (right.health, right.armour, right.quad, right.stun) == (100, 0, 0, 0)
        assert (right.weapon, right.rounds.tolist()) == (Weapon.PISTOL, [0, 20, 0, 0, 0, 0, 0])
        places.add((right.x, right.y))
    assert places == {(20.5, 1.5), (20.5, 9.5)}


def test_killing_oneself_is_a_frag_for_the_other():
    left = {"weapon": "rocket_launcher", "health": 20, "x": 4.5}
    room = Room(left, grid=SCREENED, reward="shaped").play(FIRE, ticks=3)
    assert (room.stat("frags", "right"), room.stat("damage_dealt", "right")) == (1, 0)
    assert room.earned == pytest.approx([-1.1, 1.1])


def test_the_shaped_reward_pays_half_a_frag_for_a_health_bar():
    assert Room(reward="shaped").play(FIRE).earned == pytest.approx([0.06, -0.06])
    assert Room(reward="shaped").play(FIRE, ticks=100).earned == pytest.approx([1.5, -1.5])


def test_the_two_seats_observe_alike():
    room = Room({"x": 9}, {"x": 13}).play(keys("forward", "left"), keys("forward", "left"), ticks=3)
    assert room.observations["left"] == pytest.approx(room.observations["right"], abs=1e-6)


def test_what_is_in_view_is_observed():
    room = Room(
        right={"weapon": "rocket_launcher"}, gap=6, items=[("armour", 6, 7), ("medkit", 1, 5)]
    )
    assert room.sees("opponent").tolist() == pytest.approx([1 / 3, 1, 0, 1, 0, 0, 0, 1, 0, 1])
    assert room.sees("items")[:4] == pytest.approx([0, 0, 3 / (3 + 13**0.5), 33.7 / 45], abs=1e-3)
    assert room.play(REST, FIRE).sees("missiles")[:5] == pytest.approx([3 / 8.65, 0, 1, 1, 0])


def test_without_peek_nothing_of_an_unseen_opponent_leaks():
    others = [{}, {"x": 9, "heading": 10, "health": 5, "weapon": "plasma", "quad": True}]
    for peek in (False, True):
        rooms = [Room(right=other, grid=SCREENED, peek=peek) for other in others]
        for room in rooms:
            room.play(REST, keys("forward", fire=True), ticks=2)
        views = [(room.observations["left"], room.env.expert_action()["left"]) for room in rooms]
        assert all(map(np.array_equal, *views)) != peek


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ({"left": {"x": 0.5}}, r"left cannot start at \(0.5, .*wall"),
        ({"right": {"x": 100}}, "right cannot start"),
        ({"left": {"helth": 1}}, "did you mean 'health'"),
        ({"left": {"health": 0}}, "left's health must be a number from 1 to 100"),
        ({"right": {"weapon": "bfg"}}, "right's weapon must be one of"),
        ({"left": 3}, "left must be a dict"),
    ],
)
def test_a_bad_scene_is_refused_and_the_match_goes_on(scene, cause):
    env = Room().play(FIRE).env
    before = env.get_state()
    with pytest.raises((ValueError, TypeError), match=cause):
        env.reset(seed=1, options=scene)
    assert np.array_equal(env.get_state(), before)
