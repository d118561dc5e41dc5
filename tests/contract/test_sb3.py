import warnings

import numpy as np
import pytest
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv
from tests.contract.support import assert_same, every_observation, every_task, make, make_vec

import igroteka


@every_observation
def test_stable_baselines_checker_passes(name, obs_type):
    with warnings.catch_warnings():
        warnings.simplefilter("error" if obs_type == "vector" else "ignore", UserWarning)
        check_env(make(name, obs_type=obs_type))


@every_task
@pytest.mark.parametrize("mode", [None, "NextStep", "SameStep", "Disabled"])
def test_equals_dummy_vec_env(name, mode):
    if mode is None:
        ours = igroteka.sb3_vec_env(name, 3, step_limit=12)
    else:
        envs = make_vec(name, 3, step_limit=12, autoreset_mode=mode, copy=False)
        ours = igroteka.sb3_vec_env(envs)
    theirs = DummyVecEnv([lambda: make(name, step_limit=12)] * 3)
    assert ours.seed(8) == theirs.seed(igroteka.hash_seed(8))
    seen, expected = [ours.reset()], [theirs.reset()]
    ours.action_space.seed(0)
    for _ in range(30):
        actions = np.array([ours.action_space.sample() for _ in range(3)])
        *results, infos = ours.step(actions)
        *reference, reference_infos = theirs.step(actions)
        for info, done in zip(infos, results[2], strict=True):
            assert (info.pop("episode", None) is not None) == done
        for info in reference_infos:
            info.pop("action_mask", None)
        seen.append((results, infos, ours.env_method("action_masks")))
        expected.append((reference, reference_infos, theirs.env_method("action_masks")))
    assert_same(seen, expected)  # compared last, so a reused buffer would show
