import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from igroteka_agents import evaluate
from igroteka_agents.evaluation.statistics import figure


def test_episodes_equal_a_plain_loop():
    env = gym.make("igroteka/TetrisSmall-v0", height=5, step_limit=90)
    expected = []
    for seed in range(7, 19):
        env.reset(seed=seed)
        rewards, terminated, truncated = [], False, False
        while not (terminated or truncated):
            _, reward, terminated, truncated, info = env.step(env.unwrapped.expert_action())
            rewards.append(reward)
        episode = {"seed": seed, "return": sum(rewards), "length": len(rewards)}
        expected.append(episode | {"truncated": not terminated, "stats": info["stats"]})

    result = evaluate("tetris-small", "expert", 12, 7, num_envs=5, height=5, step_limit=90)
    assert result["per_episode"] == expected
    assert 0 < result["truncated"] == sum(each["truncated"] for each in expected) < 12
    assert result["stats"]["lines"]["mean"] == np.mean([each["return"] for each in expected])


@settings(max_examples=10)
@given(st.sampled_from(["tetris", "tetris-small"]), st.integers(2, 12), st.integers(0, 2**64 - 9))
def test_the_batch_size_changes_nothing(random_network, task, lanes, seed):
    def sampler(envs):
        return random_network(envs, samples=True)(envs)

    for spec in ("random", sampler):
        alone = evaluate(task, spec, 9, seed, num_envs=1)
        assert evaluate(task, spec, 9, seed, num_envs=lanes) == alone


def test_a_policy_sees_true_masks_and_each_start():
    begun = []

    def factory(envs):
        def policy(observations, masks, starts):
            assert masks.dtype == starts.dtype == bool
            assert np.array_equal(masks, envs.action_masks())
            assert not envs.episode_stats()["pieces"][starts].any()
            begun.extend(envs.episode_seeds()[starts].tolist())
            return masks.argmax(axis=1)

        return policy

    evaluate("tetris-small", factory, 11, 100, num_envs=3)
    assert begun == list(range(100, 111))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"episodes": 0}, "episodes: .* equal to 1, not 0"),
        ({"seed": -1}, "seed: .* equal to 0, not -1"),
        ({"seed": 2**64 - 1, "episodes": 2}, "seed must be"),
        ({"autoreset_mode": "SameStep"}, "autoreset_mode cannot be set"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate("tetris", "random", **arguments)


def test_the_iqm_ignores_the_outer_quarters():
    summary = figure([-50, 0, 1, 2, 3, 4, 5, 1000])
    assert (summary["mean"], summary["iqm"]) == (120.625, 2.5)
    assert figure([3]) == {"mean": 3, "iqm": 3, "ci95": None}


def test_the_interval_is_two_standard_errors():
    values = np.random.default_rng(0).normal(10, 2, 400)
    reach = 1.96 * values.std() / 20
    expected = [values.mean() - reach, values.mean() + reach]
    assert figure(values)["ci95"] == pytest.approx(expected, abs=reach / 5)


def test_evaluating_a_policy_file_needs_no_extra(data):
    code = (
        "import sys, igroteka_agents.cli\n"
        "igroteka_agents.evaluate('tetris-small', sys.argv[1], 1, step_limit=5)\n"
        "print({'torch', 'pygame', 'matplotlib', 'PIL', 'av', 'filelock'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, data / "policy-1.npz"], text=True)
    assert output == "set()\n"
