import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec
from tests.contract.support import (
    CASES,
    assert_same,
    in_mid_episode,
    make,
    make_vec,
    play,
    random_actions,
)

import igroteka
from igroteka import registry
from igroteka.engine import threads
from igroteka.entries import GAME_TASKS

DUELS = [name for name, entry in GAME_TASKS.items() if entry.players == 2]
SEATS = ("left", "right")

every_duel = pytest.mark.parametrize("name", DUELS)
every_view = pytest.mark.parametrize(
    ("name", "obs_type"), [case for case in CASES if case[0] in DUELS]
)


def test_the_registry_knows_how_many_play():
    for name, entry in registry.TASKS.items():
        assert registry.load_task(name).players == entry.players
    with pytest.raises(ValueError, match="for one player"):
        igroteka.two_player_vec("tetris", 1)


@every_view
def test_pettingzoo_checkers_pass(name, obs_type):
    def build():
        return igroteka.parallel_env(name, obs_type=obs_type, step_limit=30)

    parallel_api_test(build(), num_cycles=40)
    parallel_seed_test(build, num_cycles=40)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # its advice on names and kinds of spaces
        api_test(parallel_to_aec(build()), num_cycles=40)


@every_duel
def test_pettingzoo_registry_makes_it(name):
    env = pettingzoo.make("parallel", registry.resolve_id(name), max_cycles=1)
    env.reset(seed=0, options={"unknown": 1})
    _, _, terminated, truncated, infos = env.step(env.expert_action())
    assert (terminated, truncated) == (dict.fromkeys(SEATS, False), dict.fromkeys(SEATS, True))
    assert env.agents == []
    assert infos["left"]["stats"]["outcome"] == -infos["right"]["stats"]["outcome"]
    assert pettingzoo.make("aec", registry.resolve_id(name)).possible_agents == list(SEATS)


@every_duel
def test_bad_use_is_refused_and_changes_nothing(name):
    env = in_mid_episode(igroteka.parallel_env(name))
    before, good = env.get_state(), env.expert_action()
    for bad in ({"left": good["left"]}, good | {"right": good["right"] + 1000}):
        with pytest.raises(ValueError, match="action"):
            env.step(bad)
    assert_same(env.get_state(), before)
    with pytest.raises(ValueError, match="unknown option 'opponent'"):
        igroteka.two_player_vec(name, 1, opponent="random")
    with pytest.raises(TypeError, match="two_player_vec"):
        igroteka.versus(make_vec(name, 2), print)
    with pytest.raises(TypeError, match="versus"):
        igroteka.sb3_vec_env(igroteka.two_player_vec(name, 1))
    with pytest.raises(ValueError, match="seat"):
        igroteka.versus(igroteka.two_player_vec(name, 1), print, seat="middle")


@every_view
@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("num_threads", [1, 2])
def test_two_player_vec_equals_parallel_envs(name, obs_type, mode, num_threads, monkeypatch):
    monkeypatch.setattr(threads, "MIN_SHARE", 1e-12)
    options = {"obs_type": obs_type, "step_limit": 12}
    duels = igroteka.two_player_vec(
        name, 3, autoreset_mode=mode, num_threads=num_threads, **options
    )
    singles = [igroteka.parallel_env(name, **options) for _ in range(3)]

    def lanes(by_agent):
        return np.array([row[seat] for row in by_agent for seat in SEATS])

    def restart():
        return lanes([env.reset()[0] for env in singles])

    starts = [env.reset(seed=9 + i)[0] for i, env in enumerate(singles)]
    assert_same(duels.reset(seed=9)[0], lanes(starts))
    for actions in random_actions(duels, 30):
        pairs = [dict(zip(SEATS, pair, strict=True)) for pair in actions.reshape(3, 2, -1)]
        *expected, infos = map(lanes, zip(*map(type(singles[0]).step, singles, pairs), strict=True))
        *results, info = duels.step(actions)
        assert not results[1].reshape(3, 2).sum(axis=1).any()
        if singles[0].agents:
            assert_same(results, expected)
            continue
        if mode == AutoresetMode.SAME_STEP:
            after, results[0], info = results[0], np.stack(info["final_obs"]), info["final_info"]
        elif mode == AutoresetMode.NEXT_STEP:
            after = duels.step(actions)[0]
        else:
            after = duels.reset(options={"reset_mask": np.arange(6) % 2 == 0})[0]
        assert_same(results, expected)
        for lane, last in enumerate(infos):
            assert last["stats"] == {key: info["stats"][key][lane] for key in last["stats"]}
        assert_same(after, restart())
    assert duels.episode_seeds().tolist() == [env.episode_seeds() for env in singles]


@every_duel
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("seat", ["left", "right", "random"])
def test_versus_a_bot_equals_the_one_player_env(name, mode, seat):
    options = {"autoreset_mode": mode, "step_limit": 9}
    for bot in registry.load_task(name).bots:
        duels = igroteka.two_player_vec(name, 4, **options)
        ours = igroteka.versus(duels, lambda *_: duels.expert_action(bot), seat)  # noqa: B023
        theirs = make_vec(name, 4, opponent=bot, seat=seat, **options)
        assert_same(ours.reset(seed=2), theirs.reset(seed=2))
        actions = random_actions(ours, 25)
        assert_same(play(ours, actions), play(theirs, actions))
        for question in ("expert_action", "episode_stats", "episode_seeds", "action_masks"):
            assert_same(getattr(ours, question)(), getattr(theirs, question)())
        assert_same(ours.policy_noise(1), theirs.policy_noise(1))


@every_duel
@pytest.mark.parametrize(
    ("mode", "first_steps"),
    [("NextStep", [0, 3, 6]), ("SameStep", [0, 2, 4, 6]), ("Disabled", [0, 2, 4, 6])],
)
def test_the_opposing_policy_is_told_when_matches_start(name, mode, first_steps):
    duels, told = igroteka.two_player_vec(name, 2, autoreset_mode=mode, step_limit=2), []
    envs = igroteka.versus(duels, lambda *seen: told.append(seen[2].all()) or duels.expert_action())
    if mode == "Disabled":
        envs = igroteka.sb3_vec_env(envs)
    envs.reset()
    for _ in range(7):
        envs.step(duels.expert_action()[::2])
    assert np.flatnonzero(told).tolist() == first_steps


@every_duel
def test_a_random_seat_is_either(name):
    envs = make_vec(name, 400)
    envs.reset(seed=0)
    assert 170 < envs.batch.games["seat"].sum() < 230


@every_duel
def test_snapshots_frames_and_copies_are_per_match(name):
    duels = in_mid_episode(igroteka.two_player_vec(name, 2, render_mode="rgb_array"))
    env = igroteka.parallel_env(name, render_mode="rgb_array")
    views = env.set_state(duels.get_state()[1])
    assert_same(duels.set_state(duels.get_state())[2:], np.stack(list(views.values())))
    assert len(duels.render()) == 2
    assert_same(duels.render()[1], env.render())
    assert_same(make(name).unwrapped.set_state(env.get_state()).shape, views["left"].shape)
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    actions = env.expert_action()
    assert_same([twin.step(actions) for twin in twins], [env.step(actions)] * 2)
    assert isinstance(duels, gym.vector.VectorEnv)
