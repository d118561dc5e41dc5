import numpy as np
from tests.contract.support import (
    assert_same,
    every_task,
    in_mid_episode,
    make,
    make_vec,
    play,
    random_actions,
)

from igroteka import registry


@every_task
def test_looking_and_asking_change_nothing(name):
    for mode in registry.load_task(name).render_modes:
        env = make(name, render_mode=mode, step_limit=4).unwrapped
        env.metadata["render_fps"] = 1e6
        env.reset(seed=0)
        for action in random_actions(env, 4):
            ended = env.step(action)[2]
            before = env.get_state()
            env.render()
            for bot in (None, *env.task.bots):
                assert env.expert_action(bot) in env.action_space
            env.action_masks()
            env.episode_stats()
            env.policy_noise(1)
            assert_same(env.get_state(), before)
            if ended:
                break
        env.close()


@every_task
def test_frames_need_no_display(name, monkeypatch):
    for variable in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(variable, raising=False)
    env = make(name, render_mode="rgb_array")
    env.reset(seed=5)
    first = env.render()
    kept = first.copy()
    later = in_mid_episode(env).render()
    assert (first.dtype, first.shape[2], later.shape) == (np.uint8, 3, first.shape)
    assert not np.array_equal(first, later)
    assert np.array_equal(first, kept)


@every_task
def test_a_vector_env_renders_each_game_as_a_single_one_does(name):
    for mode in set(registry.load_task(name).render_modes) - {"human"}:
        singles = [in_mid_episode(make(name, render_mode=mode), seed) for seed in (5, 6)]
        envs = in_mid_episode(make_vec(name, 2, render_mode=mode), 5)
        assert_same(envs.render(), tuple(env.render() for env in singles))


@every_task
def test_frames_can_be_collected_and_shown(name):
    env = in_mid_episode(make(name, render_mode="rgb_array_list"))
    assert len(env.render()) == 4
    envs = make_vec(name, 3, render_mode="human")
    envs.reset(seed=0)
    play(envs, random_actions(envs, 1))
    assert envs.render() == (None, None, None)
    envs.close()
