import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.kombat.room import REST, RUN, SCREENED, Room, keys

import igroteka
from igroteka.engine.angles import direction
from igroteka.engine.simd import load, same
from igroteka.kombat.fan import wall_distances
from igroteka.kombat.levels import BUILT_IN, load_levels
from igroteka.kombat.rays import trace_all
from igroteka.kombat.rules.space import free_run, trace, wall_at
from igroteka.kombat.state import AT_ONCE


@pytest.mark.parametrize(
    ("pressed", "shift"),
    [
        (RUN, (0.12, 0)),
        (keys("back"), (-0.09, 0)),
        (keys(turn="right", strafe=True), (0, 0.12)),
        (keys("forward", "left", strafe=True), (0.12 / 2**0.5, -0.12 / 2**0.5)),
        (keys(strafe=True), (0, 0)),
    ],
)
def test_running_and_sidestepping(pressed, shift):
    left = Room().play(pressed).left
    assert (left.x - 3.5, left.y - 5.5, left.heading) == pytest.approx((*shift, 0))


def test_turning_starts_slowly_and_starts_again():
    room = Room()
    rates = [room.play(keys(turn="right")).left.turn_rate / 10 for _ in range(9)]
    assert rates == [1, 2, 3, 4, 5, 6, 7, 7, 7]
    assert room.play(keys(turn="left")).left.heading == 410


def test_a_player_slides_along_a_wall():
    left = Room({"y": 1.4, "heading": -45}).play(RUN, ticks=20).left
    assert (left.x, left.y) == pytest.approx((3.5 + 20 * 0.12 / 2**0.5, 1.3))


def test_a_player_slides_around_a_corner():
    assert Room({"y": 3.9}, grid=SCREENED, gap=10).play(RUN, ticks=40).left.x > 6


def test_players_are_solid_and_nobody_is_pushed():
    room = Room().play(RUN, REST, ticks=60)
    assert (room.left.x, room.right.x) == pytest.approx((6.9, 7.5))
    room = Room().play(RUN, RUN, ticks=60)
    assert (room.left.x, room.right.x) == pytest.approx((5.2, 5.8))


@settings(max_examples=12)
@given(seed=st.integers(0, 2**32), level=st.sampled_from([*BUILT_IN, "random"]))
def test_nobody_enters_a_wall_or_the_other_player(seed, level):
    duels = igroteka.two_player_vec("kombat", 8, level=level, pistol_rounds=0)
    duels.reset(seed=seed)
    duels.action_space.seed(seed)
    for step in range(300):
        actions = duels.expert_action()
        actions[::3] = duels.action_space.sample()[::3]
        duels.step(actions)
        players = duels.batch.games["players"]
        gaps = np.hypot(np.diff(players["x"]), np.diff(players["y"])).ravel()
        assert (gaps[~players["dead_for"].any(axis=1)] > 0.6 - 1e-6).all()
        game = duels.batch.games[step % 8]
        for player in game.players:
            for dx, dy in ((0.29, 0), (-0.29, 0), (0, 0.29), (0, -0.29)):
                assert not wall_at(game.arena, int(player.x + dx), int(player.y + dy))


@settings(max_examples=300)
@given(seed=st.integers(0, 2**32), angle=st.integers(-3600, 7199) | st.sampled_from([0, 900, 1800]))
def test_the_fan_measures_what_a_traced_ray_does(seed, angle):
    arena, rng = load_levels(["halls"])[0].arena, np.random.default_rng(seed)
    x, y = 0, 0
    while wall_at(arena, int(x), int(y)):
        x, y = rng.random(2) * (arena.width, arena.height)
    traced = free_run(arena, x, y, *direction(angle), np.inf)
    fan = wall_distances(arena, x, y, same(np.int32(angle), AT_ONCE))
    assert fan.tolist() == pytest.approx([traced] * AT_ONCE, abs=1e-3)


@given(seed=st.integers(0, 2**32), limit=st.sampled_from([1.0, np.inf]))
def test_rays_that_are_traced_together_end_as_single_ones(seed, limit):
    arena, rng = load_levels(["halls"])[0].arena, np.random.default_rng(seed)
    x, y = 0, 0
    while wall_at(arena, int(x), int(y)):
        x, y = rng.random(2) * (arena.width, arena.height)
    dx, dy = rng.normal(0, 3, (2, AT_ONCE))
    dx[0] = dy[1] = 0
    ends = trace_all(
        arena, x, y, load(dx, 0, AT_ONCE), load(dy, 0, AT_ONCE), same(True, AT_ONCE), limit
    )
    for ray, end in enumerate(zip(*(each.tolist() for each in ends), strict=True)):
        alone = trace(arena, x, y, dx[ray], dy[ray], limit)
        assert end == alone if alone[0] < limit else end[0] >= limit
