import copy
import json
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from tests.contract.support import (
    assert_same,
    every_observation,
    every_task,
    in_mid_episode,
    make,
    play,
    random_actions,
)

from igroteka import registry


@every_observation
def test_gymnasium_checker_has_no_complaint(name, obs_type):
    env = make(name, obs_type=obs_type).unwrapped
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        check_env(env)


@every_task
def test_registration(name):
    spec = gym.spec(registry.resolve_id(name))
    env = make(name).unwrapped
    assert spec.max_episode_steps is None
    assert json.loads(json.dumps(env.options)) == env.options
    assert gym.make(gym.envs.registration.EnvSpec.from_json(env.spec.to_json())).spec.id == spec.id
    assert env.options["obs_type"] == "vector"
    assert len(env.observation_space.shape) == 1


@every_observation
def test_layout_and_meanings_cover_the_spaces(name, obs_type):
    env = make(name, obs_type=obs_type).unwrapped
    places = np.arange(env.observation_space.shape[-1])
    named = np.concatenate([places[part] for part in env.observation_layout.values()])
    assert named.tolist() == places.tolist()
    if isinstance(env.action_space, gym.spaces.Discrete):
        assert len(set(env.action_meanings)) == env.action_space.n
    else:
        assert [len(set(part)) for part in env.action_meanings] == env.action_space.nvec.tolist()


@every_task
@pytest.mark.parametrize("seed", [0, 2**64 - 1, 2**70])
def test_a_seed_fixes_this_episode_and_the_next(name, seed):
    first, second = make(name, step_limit=20), make(name, step_limit=20)
    in_mid_episode(second)
    actions = random_actions(first, 50)
    assert_same(first.reset(seed=seed), second.reset(seed=seed))
    assert_same(play(first, actions), play(second, actions))


@every_task
def test_any_episode_can_be_played_again_from_its_seed(name):
    env, again = make(name, step_limit=30), make(name, step_limit=30)
    env.reset()
    first = env.unwrapped.episode_seeds()
    start = env.reset()
    seed = env.unwrapped.episode_seeds()
    assert seed != first
    assert_same(again.reset(seed=seed), start)
    actions = random_actions(env, 40)
    assert_same(play(again, actions), play(env, actions))


@every_task
def test_no_seed_means_fresh_entropy(name):
    envs = [make(name), make(name)]
    for env in envs:
        env.reset()
    assert envs[0].unwrapped.episode_seeds() != envs[1].unwrapped.episode_seeds()


@every_task
def test_the_step_limit_truncates_with_stats(name):
    env = make(name, step_limit=2)
    env.reset(seed=0)
    *_, terminated, truncated, info = env.step(env.unwrapped.expert_action())
    assert (terminated, truncated, "stats" in info) == (False, False, False)
    _, reward, terminated, truncated, info = env.step(env.unwrapped.expert_action())
    assert (type(reward), terminated, truncated) == (float, False, True)
    assert info["stats"] == env.unwrapped.episode_stats()
    assert env.unwrapped.task.main_stat in info["stats"]
    assert {type(value) for value in info["stats"].values()} <= {int, float}
    assert env.unwrapped.action_masks().all()
    assert info.get("action_mask", np.ones(1)).all()


@every_task
def test_a_step_after_the_end_warns_and_changes_nothing(name):
    env = make(name, step_limit=1)
    env.reset(seed=0)
    action = env.unwrapped.expert_action()
    observation, _, *ending = env.step(action)
    with pytest.warns(UserWarning, match="call reset"):
        assert_same(env.step(action), (observation, 0.0, *ending))


@every_task
def test_rewards_do_not_change_the_game(name):
    task, outcomes, paid = registry.load_task(name), [], []
    for reward in [*task.rewards, {stat: i + 1 for i, stat in enumerate(task.stat_names)}]:
        env = make(name, reward=reward, step_limit=40)
        env.reset(seed=1)
        results = play(env, random_actions(env, 90))
        outcomes.append([(result[0], *result[2:]) for result in results])
        paid.append([result[1] for result in results if len(result) == 5])
    assert paid[-1] != paid[0]
    for outcome in outcomes[1:]:
        assert_same(outcome, outcomes[0])


@every_observation
def test_outputs_are_never_overwritten(name, obs_type):
    env = make(name, obs_type=obs_type, step_limit=9)
    results, copies = [], []
    results.append(env.reset(seed=0))
    for action in random_actions(env, 30):
        copies += copy.deepcopy(results[len(copies) :])
        results += play(env, [action])
    assert_same(results[: len(copies)], copies)


@every_task
def test_a_bad_action_raises_and_changes_nothing(name):
    env = in_mid_episode(make(name)).unwrapped
    before = env.get_state()
    good = np.asarray(env.expert_action())
    top = np.asarray(getattr(env.action_space, "nvec", None) if good.ndim else env.action_space.n)
    for bad in (top, top.tolist(), good * 0 - 1, good + 0.5, None, "left", [good, good], 2**80):
        with pytest.raises((ValueError, TypeError), match="action"):
            env.step(bad)
    assert np.array_equal(env.get_state(), before)


@every_task
@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_bad_options_are_named(name):
    with pytest.raises(ValueError, match=r"unknown option 'obs_typ'.*obs_type"):
        make(name, obs_typ="vector")
    for key, option in registry.load_task(name).options.items():
        with pytest.raises((ValueError, TypeError), match=key) as caught:
            make(name, **{key: {"no": "value"}}) if key != "render_mode" else make(
                name, **{key: "x"}
            )
        assert option.allowed in str(caught.value)


@every_task
def test_a_bad_reset_raises_and_changes_nothing(name):
    env = in_mid_episode(make(name)).unwrapped
    before = env.get_state()
    with pytest.raises(ValueError, match="unknown reset option 'nonsense'"):
        env.reset(seed=1, options={"nonsense": 1})
    with pytest.raises(ValueError, match="seed"):
        env.reset(seed=-1)
    with pytest.raises(TypeError, match="seed"):
        env.reset(seed=1.5)
    assert np.array_equal(env.get_state(), before)


@every_task
def test_nothing_can_be_asked_before_a_reset(name):
    env = make(name).unwrapped
    for question in (env.get_state, env.expert_action, env.action_masks, env.episode_stats):
        with pytest.raises(gym.error.ResetNeeded):
            question()
    with pytest.raises(gym.error.ResetNeeded):
        env.step(env.action_space.sample())
