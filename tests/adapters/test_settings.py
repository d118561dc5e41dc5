"""However the ecosystem sets something, it takes effect or is refused with the right way named."""

import copy
import gc

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ClosedEnvironmentError
from stable_baselines3.common.env_util import make_vec_env

import igroteka

TETRIS, LAND, DUEL = "igroteka/Tetris-v0", "igroteka/MonsterLand-v0", "igroteka/FleetDuel-v0"


def levels(venv):
    venv.reset()
    return [stats["level"] for stats in venv.env_method("episode_stats")]


def test_a_curriculum_of_stable_baselines_takes_effect():
    venv = igroteka.sb3_vec_env("tetris", 3)
    assert venv.get_attr("level") == [0, 0, 0]
    venv.set_attr("level", 9)
    venv.set_attr("level", np.int64(4), indices=[1])
    venv.env_method("set_wrapper_attr", "level", 2, indices=-1)
    assert levels(venv) == venv.get_attr("level") == [9, 4, 2]
    assert venv.env_method("get_wrapper_attr", "level", indices=1) == [4]
    venv.set_attr("piece_weights", [1, 0, 0, 0, 0, 0, 0])
    assert venv.get_attr("piece_weights") == [[1, 0, 0, 0, 0, 0, 0]] * 3

    theirs = make_vec_env(lambda: gym.make(TETRIS), 2)
    theirs.env_method("set_wrapper_attr", "level", 7, indices=0)
    assert levels(theirs) == [7, 0]


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_a_curriculum_of_gymnasium_takes_effect(mode):
    envs = gym.make_vec(TETRIS, 2, vectorization_mode=mode)
    for given, played in ((9, (9, 9)), ([3, 5], (3, 5))):
        envs.set_attr("level", given)
        envs.reset(seed=0)
        assert tuple(stats["level"] for stats in envs.call("episode_stats")) == played
        assert envs.get_attr("level") == played


def test_an_option_is_an_attribute_of_every_kind_of_env():
    env = gym.make(TETRIS).unwrapped
    env.level += 6
    env.note = "mine"
    env = copy.deepcopy(env)
    env.reset(seed=0)
    assert (env.episode_stats()["level"], env.level, env.note) == (6, 6, "mine")
    assert env.options["level"] == 0

    table, duels = {"outcome": 2.0}, igroteka.two_player_vec(DUEL, 2)
    usual, side = duels.reward, igroteka.versus(duels, lambda *_: duels.expert_action())
    side.set_attr("reward", [usual, table])
    assert duels.reward == [usual, usual, table, table]
    duel = igroteka.parallel_env(DUEL)
    duel.reward = table
    assert duel.reward == table


@pytest.mark.parametrize(
    ("name", "value", "way"),
    [
        ("obs_type", "board", "make one with obs_type="),
        ("render_mode", "human", "make one with render_mode="),
        ("step_limit", 5, "make one with step_limit="),
        ("_max_episode_steps", 5, "with step_limit="),
        ("autoreset_mode", "Disabled", "make one with autoreset_mode="),
        ("num_threads", 2, "make one with num_threads="),
        ("pieces", "T", r"reset\(options="),
        ("level", 99, "level must be"),
    ],
)
def test_what_cannot_take_effect_is_refused(name, value, way):
    venv = igroteka.sb3_vec_env("tetris", 2)
    with pytest.raises(ValueError, match=way):
        venv.set_attr(name, value)
    with pytest.raises(ValueError, match=way):
        setattr(venv.unwrapped.envs, name, value)


def test_a_setting_that_nothing_would_read_is_not_dropped_in_silence():
    venv = igroteka.sb3_vec_env("tetris", 2)
    with pytest.raises(ValueError, match="did you mean 'level'"):
        venv.set_attr("levle", 9)
    with pytest.raises(ValueError, match="indices="):
        venv.env_method("set_options", [0], level=9)
    with pytest.raises(ValueError, match=r"set_options\(level="):
        gym.make(TETRIS).reset(options={"level": 9})
    with pytest.raises(ValueError, match=r"set_options\(units="):
        igroteka.parallel_env(DUEL).reset(options={"units": {}})


def test_other_ways_to_set_an_option_in_vain_are_refused():
    venv, env = igroteka.sb3_vec_env("tetris", 2), gym.make(TETRIS, reward={"lines": 1})
    for shell in venv, venv.unwrapped:
        with pytest.raises(ValueError, match=r"use set_attr\('level'"):
            shell.level = 8
    with pytest.raises(ValueError, match="assign the whole option"):
        env.unwrapped.reward["pieces"] = 3
    with pytest.raises(ValueError, match="assign the whole option"):
        venv.get_attr("piece_weights")[0][0] = 50
    env.unwrapped.reward |= {"pieces": 3}
    assert copy.deepcopy(env.unwrapped.reward) == {"lines": 1, "pieces": 3}
    with pytest.raises(ValueError, match="with step_limit="):
        env.set_wrapper_attr("max_episode_steps", 2)
    with pytest.raises(ValueError, match="did you mean 'level'"):
        env.set_wrapper_attr("levle", 4)
    with pytest.raises(ValueError, match="did you mean 'level'"):
        env.unwrapped.levle = 4
    with pytest.raises(ValueError, match="did you mean 'left'"):
        igroteka.parallel_env("kombat").reset(options={"lefft": {"health": 1}})


def test_a_vector_of_single_envs_serves_stable_baselines_too():
    venv = igroteka.sb3_vec_env(gym.make_vec(TETRIS, 2, vectorization_mode="sync", step_limit=1))
    venv.set_attr("level", 6)
    assert levels(venv) == venv.get_attr("level") == [6, 6]
    assert [info["stats"]["level"] for info in venv.step(np.zeros(2, int))[3]] == [6, 6]
    with pytest.raises(ValueError, match="leave indices= out"):
        venv.set_attr("level", 1, indices=0)


def test_max_cycles_takes_effect_as_an_attribute():
    duel = igroteka.parallel_env(DUEL)
    for limit in (1, 2):
        duel.max_cycles, steps = limit, 0
        duel.reset(seed=0)
        while duel.agents:
            duel.step(duel.expert_action())
            steps += 1
        assert steps == limit


def test_a_spec_holds_plain_values():
    assert '"level": 6' in gym.make(TETRIS, level=np.int64(6)).spec.to_json()


def test_a_new_generator_seeds_the_next_reset():
    env, seeds = gym.make(TETRIS), []
    for first in (1, 2):
        env.reset(seed=first)
        env.np_random = np.random.default_rng(5)
        env.reset()
        seeds.append(env.unwrapped.episode_seeds())
    assert seeds[0] == seeds[1]


def test_the_windows_pace_and_copying_follow_their_attributes():
    envs = gym.make_vec(TETRIS, 2, copy=False)
    envs.metadata["render_fps"] = 3
    assert envs.film_fps == 3
    envs.reset(seed=0)
    envs.step([0, 0])
    envs.copy = True
    assert not np.shares_memory(envs.step([0, 0])[0], envs.step([0, 0])[0])


@pytest.mark.parametrize(
    ("game", "options", "way"),
    [
        ("BulletHell", {"card": "orrery"}, "card has no effect without mode='spell'"),
        ("BulletHell", {"num_levels": 3}, "without mode='spell'"),
        ("BulletHell", {"mode": "night", "stage": 3}, "without mode='stage'"),
        ("BulletHell", {"mode": "spell", "lives": 5}, "lives has no effect with mode='spell'"),
        ("BulletHell", {"continues": 1}, "without mode='night'"),
        ("BulletHell", {"stage": "extra", "difficulty": "easy"}, "with stage='extra'"),
        ("BulletHellDodge", {"card": "orrery", "start_level": 5}, "without card='random'"),
        ("Kombat", {"num_levels": 3}, "without level='random'"),
    ],
)
def test_an_option_that_the_others_leave_idle_is_refused(game, options, way):
    with pytest.raises(ValueError, match=way):
        gym.make(f"igroteka/{game}-v0", **options)
    with pytest.raises(ValueError, match=way):
        gym.make_vec(f"igroteka/{game}-v0", 2, **options)


def test_an_option_need_not_have_an_effect_in_every_element():
    envs = gym.make_vec("igroteka/BulletHellPixels-v0", 2, mode="spell", card="orrery")
    envs.set_options(mode=["stage", "spell"], card="spindle")
    envs.set_options(mode="stage")
    gym.make("igroteka/Kombat-v0", level=["ring", "random"], num_levels=3)


def test_per_episode_options_may_be_set_in_any_order():
    first, second = (gym.make_vec("igroteka/BulletHell-v0", 2) for _ in range(2))
    first.set_options(card="orrery")
    first.set_options(mode="spell")
    second.set_options(mode="spell", card="orrery")
    for envs in first, second:
        envs.reset(seed=0)
    assert first.get_state().tobytes() == second.get_state().tobytes()


def against_itself():
    duels = igroteka.two_player_vec(DUEL, 1)
    return igroteka.versus(duels, lambda *_: duels.expert_action())


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("tetris", lambda: gym.make(TETRIS).unwrapped),
        ("tetris", lambda: gym.make_vec(TETRIS, 2)),
        ("fleet-duel", lambda: igroteka.parallel_env(DUEL)),
        ("fleet-duel", against_itself),
    ],
)
def test_a_closed_env_takes_no_step_until_it_is_reset(name, make):
    env = make()
    for _ in range(2):
        env.reset(seed=0)
        env.step(actions := env.expert_action())
        env.close()
        with pytest.raises(ClosedEnvironmentError, match="closed"):
            env.step(actions)


def test_dropping_a_wrapper_closes_nothing():
    envs = gym.make_vec(TETRIS, 2)
    gym.wrappers.vector.RecordEpisodeStatistics(envs).reset(seed=0)
    gc.collect()
    assert len(envs.step([0, 0])[0]) == 2
