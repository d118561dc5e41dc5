import dataclasses
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from igroteka import registry
from igroteka_agents.evaluation.replays import Recorder, Replay
from igroteka_agents.media.watching import Performance


@pytest.fixture
def replay(data):
    return Replay.load(data / "replay-1.npz")


def altered(replay, field, index, value):
    array = getattr(replay, field).copy()
    array[index] = value
    return dataclasses.replace(replay, **{field: array})


def with_header(replay, **changes):
    return dataclasses.replace(replay, header=replay.header.model_copy(update=changes))


def test_any_game_with_a_scene_replays():
    env = gym.make("igroteka/Tetris-v0", reward="shaped", level=4)
    scene = {"pieces": "IOT", "board": np.tri(20, 10, -14, dtype=int)}

    @settings(max_examples=20)
    @given(st.integers(0, 2**64 - 1), st.lists(st.integers(0, 6), max_size=60))
    def check(seed, actions):
        recorder = Recorder(env, seed, env.reset(seed=seed, options=scene)[0], scene)
        for action in actions:
            results = env.step(action)[:4]
            recorder.add(action, *results)
            if results[2]:
                break
        recorder.replay().save(Path("game"))
        result = Replay.load(Path("game")).verify()
        assert result["difference"] is None
        assert result["stats"] == env.unwrapped.episode_stats()

    check()


def test_a_variant_replays_without_its_registration(monkeypatch):
    spec = gym.envs.registration.EnvSpec(
        "Low-v0",
        registry.ENTRY_POINT,
        vector_entry_point=registry.VECTOR_ENTRY_POINT,
        max_episode_steps=4,
        kwargs={"task": "tetris-small", "height": 7},
    )
    with monkeypatch.context() as patch:
        patch.setitem(gym.registry, spec.id, spec)
        episode = Performance("Low-v0", "expert", None, {})
    assert len(list(episode.moments())) == 5
    assert episode.recorder.replay().verify()["difference"] is None


def test_a_replay_may_hold_an_option_that_had_no_effect():
    episode = Performance("kombat", "random", None, {"max_episode_steps": 3})
    list(episode.moments())
    replay = episode.recorder.replay()
    assert replay.header.options["step_limit"] == 3
    replay.header.options["num_levels"] = 5
    assert replay.verify()["difference"] is None


def test_the_first_difference_is_named(replay, command):
    drop = int(np.flatnonzero(replay.actions == 4)[1])
    for changed, message in [
        (altered(replay, "actions", drop, 0), f"step {drop + 1}: the observation"),
        (altered(replay, "rewards", [6, 9], 2), "step 7: the reward is 0.0, but 2.0 was recorded"),
        (altered(replay, "digests", 0, 0), "step 0: the first observation"),
    ]:
        changed.save(Path("changed.npz"))
        assert message in command.mistake("replay", "changed.npz", "--out", "game.gif")
    assert not Path("game.gif").exists()
    command.mistake("replay", "changed.npz", "--out", "game.gif", "--force", "--steps", 3)
    assert Path("game.gif").exists()


def test_a_broken_replay_is_refused(replay, command, data):
    for broken, cause in [
        (altered(replay, "actions", 3, 99), "action 99 is outside"),
        (dataclasses.replace(replay, rewards=replay.rewards[1:]), "differ in number"),
        (dataclasses.replace(replay, actions=replay.actions * 1.0), "not an Igroteka replay"),
        (with_header(replay, id="this:igroteka/Tetris-v0"), "which this release lacks"),
        (with_header(replay, options={"level": 12}), "level must be"),
        (with_header(replay, options={"id": 1}), "unknown option 'id'"),
        (with_header(replay, options={"max_episode_steps": 0}), "unknown option 'max_episode_"),
        (with_header(replay, scene={"pieces": "Q"}), "'Q'"),
    ]:
        broken.save(Path("broken.npz"))
        line = command.mistake("replay", "broken.npz", "--check")
        assert "broken.npz: " in line
        assert cause in line
    Path("cut.npz").write_bytes((data / "replay-1.npz").read_bytes()[:-30])
    assert "cut off" in command.mistake("replay", "cut.npz")
    assert "not an Igroteka replay" in command.mistake("replay", data / "policy-1.npz")
