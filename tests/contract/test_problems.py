"""The benchmark's tasks. Each is a game with other defaults, so the game's tests hold for it."""

import pytest
from tests.contract.support import assert_same, make_vec, play, random_actions

import igroteka
from igroteka import registry
from igroteka.adapters.reflex import reflex
from igroteka.entries import GAME_TASKS, PROBLEMS

every_problem = pytest.mark.parametrize("name", PROBLEMS)


@every_problem
def test_it_keeps_the_contract(name):
    obs_type = registry.load_task(name).options["obs_type"].default
    assert igroteka.check_task(name, 30, bounds=False, obs_type=obs_type)


@every_problem
def test_a_game_with_the_same_options_plays_the_same(name):
    envs = make_vec(name, 4)
    game = next(each for each in GAME_TASKS if registry.load_task(each).step is envs.task.step)
    twins, actions = make_vec(game, 4, **envs.options), random_actions(envs, 60)
    assert envs.options != make_vec(game, 1).options
    assert_same(envs.reset(seed=0), twins.reset(seed=0))
    assert_same(play(envs, actions), play(twins, actions))


@every_problem
def test_a_reflex_remembers_nothing_and_steps_no_game(name):
    envs = make_vec(name, 4)
    (seen, _), policy = envs.reset(seed=0), reflex(envs)
    for _ in range(30):
        shown, before = (seen, envs.action_masks(), None), envs.get_state()
        assert_same(actions := policy(*shown), reflex(envs)(*shown))
        assert_same(envs.get_state(), before)
        seen = envs.step(actions)[0]
