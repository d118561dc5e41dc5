import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from tests.contract.support import (
    assert_same,
    every_observation,
    every_task,
    in_mid_episode,
    make,
    make_vec,
    per_episode_changes,
    play,
    random_actions,
)

import igroteka
from igroteka import registry
from igroteka.engine import threads

LANES = 5


@pytest.fixture(autouse=True)
def threads_share_any_work(monkeypatch):
    monkeypatch.setattr(threads, "MIN_SHARE", 1e-12)


def make_sync(name, mode, **options):
    return make_vec(
        name, LANES, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **options
    )


def assert_same_runs(ours, theirs, steps):
    """Step both alike. One lane is restarted early, so that lanes end at different times."""
    assert_same(ours.reset(seed=2**64 - 3), theirs.reset(seed=2**64 - 3))
    endings = 0
    for step, actions in enumerate(random_actions(ours, steps)):
        results = ours.step(actions)
        assert_same(results, theirs.step(actions))
        restart = results[2] | results[3]
        endings += restart.sum()
        restart &= ours.metadata["autoreset_mode"] == AutoresetMode.DISABLED
        restart[1] |= step == 2
        if restart.any():
            options = {"reset_mask": restart}
            assert_same(ours.reset(options=options), theirs.reset(options=dict(options)))
            assert "reset_mask" in options
    assert endings >= LANES


@every_observation
@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("num_threads", [1, 2, 7])
def test_equals_sync_vector_env(name, obs_type, mode, num_threads):
    options = {"obs_type": obs_type, "step_limit": 25}
    ours = make_vec(name, LANES, autoreset_mode=mode, num_threads=num_threads, **options)
    theirs = make_sync(name, mode, **options)
    assert ours.metadata == theirs.metadata
    assert ours.autoreset_mode == mode
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert_same_runs(ours, theirs, 70)


@every_task
@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_reused_buffers_hold_the_same_results(name, mode):
    ours = make_vec(name, LANES, autoreset_mode=mode, copy=False, step_limit=6)
    assert_same_runs(ours, make_sync(name, mode, step_limit=6), 25)


@every_task
def test_max_episode_steps_truncates(name):
    envs = make_vec(name, 2, max_episode_steps=2)
    envs.reset(seed=0)
    flags = [envs.step(envs.expert_action())[3].tolist() for _ in range(2)]
    assert flags == [[False, False], [True, True]]
    assert make_vec(name, 2, max_episode_steps=-1, step_limit=None).batch.step_limit == 0


@every_task
def test_a_list_of_seeds_may_leave_lanes_out(name):
    ours, theirs = make_vec(name, LANES), make_sync(name, AutoresetMode.NEXT_STEP)
    for seeds in ([9, 3, 3, 2**63, 0], [None, 7, None, None, 1]):
        assert_same(ours.reset(seed=seeds), theirs.reset(seed=seeds))
    assert ours.episode_seeds().tolist() == list(theirs.call("episode_seeds"))


@every_task
def test_it_keeps_the_shipped_contract(name):
    """Testing every index compiles a game again, so for most that is left to `make boundscheck`."""
    result = igroteka.check_task(name, steps=300, bounds=name == "tetris-small")
    assert result["obs_types"] == list(registry.load_task(name).observations)


@every_task
def test_masks_come_with_each_step(name):
    envs = make_vec(name, 4, autoreset_mode="SameStep")
    envs.reset(seed=0)
    for actions in random_actions(envs, 30):
        masks = envs.step(actions)[4].get("action_mask", np.ones((4, 1), np.int8))
        assert masks.dtype == np.int8
        assert (masks == envs.action_masks()).all()


@every_observation
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_outputs_are_never_overwritten(name, obs_type, mode):
    envs = make_vec(name, 3, obs_type=obs_type, autoreset_mode=mode, step_limit=4)
    results = [envs.reset(seed=0)]
    copies = copy.deepcopy(results)
    for actions in random_actions(envs, 15):
        results.append(envs.step(actions))
        copies.append(copy.deepcopy(results[-1]))
    assert_same(results, copies)


@every_task
def test_one_bad_action_stops_the_whole_step(name):
    envs = in_mid_episode(make_vec(name, 4, num_threads=2))
    before = envs.get_state()
    good = envs.expert_action()
    for value in (-1, 1000):
        bad = good.copy()
        bad[3] = value
        with pytest.raises(ValueError, match="in lane 3 is outside"):
            envs.step(bad)
    with pytest.raises(ValueError, match="shape"):
        envs.step(good[:3])
    with pytest.raises(TypeError, match="integers"):
        envs.step(good.astype(float))
    assert np.array_equal(envs.get_state(), before)


@every_task
def test_actions_of_any_integer_type_and_layout_are_taken(name):
    envs = in_mid_episode(make_vec(name, 4))
    state, actions = envs.get_state(), envs.expert_action()
    expected = envs.step(actions)
    frozen = actions.copy()
    frozen.flags.writeable = False
    for form in (actions.tolist(), actions.astype(np.uint8), actions.repeat(2, 0)[::2], frozen):
        envs.set_state(state)
        assert_same(envs.step(form), expected)


@every_task
def test_a_finished_lane_must_be_reset_or_parked(name):
    envs = make_vec(name, 2, autoreset_mode="Disabled", step_limit=1)
    envs.reset(seed=0)
    actions = envs.expert_action()
    envs.step(actions)
    with pytest.raises(gym.error.ResetNeeded, match="lane 0"):
        envs.step(actions)
    envs.park([0])
    envs.reset(options={"reset_mask": np.array([False, True])})
    observations, rewards, terminated, truncated, _ = envs.step(actions)
    assert (terminated | truncated).tolist() == [False, True]
    assert not observations[0].any()
    assert rewards[0] == 0


@every_task
def test_batched_questions_equal_the_single_ones(name):
    envs = in_mid_episode(make_vec(name, 3), seed=10)
    for lane in range(3):
        env = in_mid_episode(make(name), seed=10 + lane).unwrapped
        assert np.array_equal(envs.expert_action()[lane], env.expert_action())
        assert np.array_equal(envs.action_masks()[lane], env.action_masks())
        assert np.array_equal(envs.policy_noise(2)[lane], env.policy_noise(2)[0])
        assert {key: row[lane] for key, row in envs.episode_stats().items()} == env.episode_stats()
        assert envs.episode_seeds()[lane] == env.episode_seeds() == 10 + lane


@every_task
def test_options_are_set_for_each_lane_from_its_next_reset(name):
    options, changes = registry.load_task(name).options, per_episode_changes(name)
    assert changes
    untried = {key for key, option in options.items() if option.per_episode} - changes.keys()
    assert untried <= {"level", "card", "stage", "maps"}  # files, which each game's tests try
    for key, value in changes.items():
        default = options[key].default
        needed = {x.option: x.values[0] for x in options[key].needs if not x.bars}
        envs, untouched = (
            in_mid_episode(make_vec(name, 3, step_limit=12, **needed)) for _ in range(2)
        )
        envs.set_options(**{key: [default, value, default]})
        envs.set_options(lanes=[2], **{key: value})
        assert np.array_equal(envs.get_state(), untouched.get_state())

        play(envs, random_actions(envs, 10))  # through an autoreset
        usual, listed, named = envs.batch.games["settings"][key]
        assert not np.array_equal(listed, usual)
        assert np.array_equal(listed, named)
        envs.reset(seed=4)
        for lane, setting in enumerate([default, value, value]):
            env = make(name, **needed, **{key: setting})
            env.reset(seed=4 + lane)
            assert np.array_equal(envs.get_state()[lane], env.unwrapped.get_state())


@every_task
def test_bad_lane_options_change_nothing(name):
    envs, untouched = make_vec(name, 3), make_vec(name, 3)
    changes = per_episode_changes(name)
    with pytest.raises(ValueError, match="unknown per-episode option 'obs_type'"):
        envs.set_options(**changes, obs_type="vector")
    with pytest.raises(ValueError, match="lanes"):
        envs.set_options(lanes=[3], **changes)
    for key, value in changes.items():
        with pytest.raises(ValueError, match="one for each of 3 lanes"):
            envs.set_options(**{key: [value, value]})
        with pytest.raises((ValueError, TypeError), match=key):
            envs.set_options(**{key: [value, value, "nonsense"]})
    assert np.array_equal(in_mid_episode(envs).get_state(), in_mid_episode(untouched).get_state())


@every_task
def test_gymnasium_vector_wrappers_work(name):
    wrappers = gym.wrappers.vector
    envs = wrappers.RecordEpisodeStatistics(make_vec(name, 3, step_limit=2))
    envs = wrappers.DictInfoToList(wrappers.NormalizeObservation(envs))
    envs.reset(seed=0)
    infos = [envs.step(envs.unwrapped.expert_action())[4] for _ in range(2)][-1]
    assert [info["episode"]["l"] for info in infos] == [2, 2, 2]
    assert all(envs.unwrapped.task.main_stat in info["stats"] for info in infos)
