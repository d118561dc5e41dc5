import copy
import itertools
import pickle

import numpy as np
import pytest
from tests.contract.support import (
    assert_same,
    every_observation,
    every_task,
    in_mid_episode,
    make,
    make_vec,
    play,
    random_actions,
)

from igroteka import registry


@every_observation
def test_a_snapshot_brings_back_the_observation_and_the_future(name, obs_type):
    env, other = (make(name, obs_type=obs_type, step_limit=20).unwrapped for _ in range(2))
    in_mid_episode(env)
    observation = env.step(env.expert_action())[0]
    state = env.get_state()
    assert (state.dtype, state.ndim) == (np.uint8, 1)
    actions = random_actions(env, 45)
    future = play(env, actions)
    for target in (env, other):
        assert_same(target.set_state(state), observation)
        assert_same(play(target, actions), future)


@every_observation
def test_a_seed_redraws_the_future_and_not_the_present(name, obs_type):
    env = in_mid_episode(make(name, obs_type=obs_type)).unwrapped
    state = env.get_state()
    present = env.set_state(state)
    envs = make_vec(name, 3, obs_type=obs_type)
    for observation in envs.set_state(state, seed=40):
        assert_same(observation, present)
    assert len(set(envs.batch.games["rng"].tolist())) == 3
    for lane in range(3):
        env.set_state(state, seed=40 + lane)
        assert_same(envs.get_state()[lane], env.get_state())


@every_task
def test_snapshots_go_to_chosen_lanes(name):
    envs = in_mid_episode(make_vec(name, 4))
    before = envs.get_state()
    envs.set_state(envs.get_state(lanes=[3, 2]), lanes=[0, 1])
    assert_same(envs.get_state(), before[[3, 2, 2, 3]])
    envs.set_state(before[1], lanes=np.array([True, False, False, True]))
    assert_same(envs.get_state(), before[[1, 2, 2, 1]])


@every_task
def test_snapshots_cross_observation_types(name):
    state = in_mid_episode(make(name)).unwrapped.get_state()
    for obs_type in registry.load_task(name).observations:
        env = in_mid_episode(make(name, obs_type=obs_type)).unwrapped
        expected = env.set_state(env.get_state())
        assert_same(make(name, obs_type=obs_type).unwrapped.set_state(state), expected)


@every_task
def test_a_foreign_or_damaged_snapshot_is_refused(name):
    envs = in_mid_episode(make_vec(name, 2))
    before = envs.get_state()
    damaged = before[::-1].copy()
    damaged[1, -9] ^= 1
    other = "tetris-small" if name == "tetris-placement" else "tetris-placement"
    for bad, cause in (
        (damaged, "damaged"),
        (before[:, :-8], "cut off"),
        (before[[0, 1, 0]], "3 snapshots do not fit 2 lanes"),
        (before.astype(float), "uint8"),
        (in_mid_episode(make(other)).unwrapped.get_state(), "another task"),
    ):
        with pytest.raises((ValueError, TypeError), match=cause):
            envs.set_state(bad)
    assert_same(envs.get_state(), before)


@pytest.mark.parametrize("name", ["tetris-small"])
def test_no_two_flipped_top_bits_cancel(name):
    env = in_mid_episode(make(name)).unwrapped
    whole = env.get_state()
    for pair in [(231, 239), *itertools.combinations(range(7, len(whole), 8), 2)]:
        state = whole.copy()
        state[list(pair)] ^= 128
        with pytest.raises(ValueError, match=r"damaged|another"):
            env.set_state(state)


@every_observation
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("lanes", [None, 3])
def test_a_copy_goes_on_with_the_game(name, obs_type, clone, lanes):
    options = {"obs_type": obs_type, "step_limit": 15, "render_mode": "rgb_array"}
    env = in_mid_episode(
        make_vec(name, lanes, copy=False, **options) if lanes else make(name, **options)
    )
    frame = env.render()
    twin = clone(env)
    assert_same(twin.render(), frame)
    for action in random_actions(env, 30):
        assert_same(play(twin, [action]), play(env, [action]))
    assert not np.shares_memory(twin.unwrapped.batch.games, env.unwrapped.batch.games)


@every_task
def test_a_truncated_game_goes_on_under_a_higher_limit(name):
    short, long = (make(name, step_limit=limit).unwrapped for limit in (3, 4))
    long.set_state(in_mid_episode(short).get_state())
    assert long.step(long.expert_action())[3]


@every_task
def test_a_reset_leaves_nothing_of_earlier_episodes(name):
    used, fresh = in_mid_episode(make_vec(name, 2)), make_vec(name, 2)
    for actions in random_actions(used, 60):
        used.step(actions)
    used.reset(seed=5), fresh.reset(seed=5)
    assert_same(used.get_state(), fresh.get_state())
