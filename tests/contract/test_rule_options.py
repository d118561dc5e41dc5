"""The options that change rules and rewards, as all tasks have them."""

import numpy as np
import pytest
from tests.contract.support import (
    assert_same,
    every_task,
    in_mid_episode,
    make,
    make_vec,
    play,
    random_actions,
)
from tests.monster_land.scene import land

import igroteka
from igroteka import registry
from igroteka_agents.evaluation.replays import Recorder, Replay

STICKY = {"repeat_action_probability": 0.5}
PIECES = {"piece_weights": [0, 1, 2, 3, 0, 0, 1]}
BULLETS = {"bullet_speed": 4, "bullet_rate": 3.5}
UNITS = {"units": {"dart": {"cost": 1, "attack": 900}, "turret": {"armour": 5}}}
MAPS = [land({(3, 3): 130, (2, 2): 109}), land({(10, 4): 190, (5, 5): 120})]
CHANGED = {
    "tetris": PIECES | STICKY | {"reward": {"lines": 1, "pieces": 0.01}},
    "tetris-placement": PIECES,
    "tetris-small": PIECES,
    "kombat": STICKY | {"damage": {"pistol": 9, "melee": 0}, "run_speed": 4},
    "monster-land": {"strength": 50, "monster_strength": 7.5, "maps": MAPS},
    "bullet-hell-dodge": BULLETS | STICKY,
    "bullet-hell": BULLETS | STICKY,
    "fleet-battle": UNITS,
    "fleet-duel": UNITS | {"reward": {"destroyed": 1e-5}},
}
REAL_TIME = ["tetris", "kombat", "bullet-hell-dodge", "bullet-hell"]


@every_task
def test_changed_rules_keep_the_contract(name):
    assert igroteka.check_task(name, 150, bounds=False, obs_type="vector", **CHANGED[name])


@every_task
def test_changed_rules_survive_a_snapshot_and_a_replay(name, tmp_path):
    options = CHANGED[name]
    env = in_mid_episode(make(name, **options)).unwrapped
    other = make(name, **{key: options[key] for key in options.keys() & {"reward"}}).unwrapped
    other.set_state(env.get_state())
    for action in random_actions(env, 60):
        assert_same(results := env.step(action), other.step(action))
        if results[2]:
            break

    recorder = Recorder(env, 7, env.reset(seed=7)[0])
    for action in random_actions(env, 4):
        recorder.add(action, *env.step(action)[:4])
    recorder.replay().save(tmp_path / "game.npz")
    replay = Replay.load(tmp_path / "game.npz")
    assert replay.verify()["difference"] is None
    assert replay.make_env().unwrapped.options == env.options


@pytest.mark.parametrize(
    ("name", "option", "bad"),
    [
        ("tetris", "reward", [{}, {"lines": 0}, {"lines": np.nan}, {"line": 1}, {"lines": "1"}]),
        ("tetris", "repeat_action_probability", [-0.1, 1.1, np.nan, "high"]),
        ("tetris", "piece_weights", [[0] * 7, [1] * 6, [-1] + [1] * 6, [np.nan] * 7, {"Q": 1}]),
        ("kombat", "damage", [[0] * 7, [1] * 8, {"pistol": -1}, {"pistol": np.inf}, {"axe": 1}]),
        ("kombat", "run_speed", [0, -1, np.nan, 4.1]),
        ("monster-land", "strength", [0, -1, np.nan]),
        ("monster-land", "monster_strength", [0, -1, np.nan]),
        ("monster-land", "maps", [[], 3, [np.zeros((20, 20))], [MAPS[0][1:]], "missing.txt"]),
        ("bullet-hell", "bullet_speed", [0, -1, np.nan]),
        ("bullet-hell", "bullet_rate", [0, -1, np.nan]),
        ("fleet-battle", "units", [{"dart": 1}, {"kite": {}}, {"dart": {"attack": np.nan}}]),
        ("fleet-duel", "units", [{"dart": {"cost": 0}}, {"dart": {"defence": True}}]),
    ],
)
def test_a_bad_value_is_refused_by_name(name, option, bad):
    envs = make_vec(name, 1)
    for value in bad:
        with pytest.raises((ValueError, TypeError), match=option):
            make(name, **{option: value})
        with pytest.raises((ValueError, TypeError), match=option):
            envs.set_options(**{option: value})


@every_task
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_table_pays_the_weighted_change_of_the_stats(name, mode):
    table = {stat: 0.5 - i for i, stat in enumerate(registry.load_task(name).stat_names)}
    envs = make_vec(name, 3, reward=table, autoreset_mode=mode, step_limit=12)
    plain = make_vec(name, 3, autoreset_mode=mode, step_limit=12)

    def worth(stats):
        return sum(weight * stats[stat] for stat, weight in table.items())

    assert_same(envs.reset(seed=0), plain.reset(seed=0))
    idle = np.zeros(3, bool)
    for actions in random_actions(envs, 30):
        before = worth(plain.episode_stats())
        observations, _, terminated, truncated, info = plain.step(actions)
        after, ended = worth(plain.episode_stats()), terminated | truncated
        if ended.any():
            after = np.where(ended, worth(info.get("final_info", info)["stats"]), after)
        results = envs.step(actions)
        assert results[1] == pytest.approx(np.where(idle, 0, after - before), abs=1e-3)
        assert_same(results[0], observations)
        idle = ended & (mode == "NextStep")


def test_a_lane_changes_its_table_with_its_next_episode():
    envs = make_vec("tetris", 3, reward="score", step_limit=2, autoreset_mode="SameStep")
    envs.reset(seed=0)
    envs.set_options(reward=[{"pieces": 2}, "score", {"pieces": -1}])
    paid = [envs.step(np.full(3, 4))[1].tolist() for _ in range(3)]
    assert paid == [[24, 24, 24], [24, 24, 24], [2, 24, -1]]
    with pytest.raises(ValueError, match="reward must be one of 'score', or a table"):
        envs.set_options(reward="lines")


@pytest.mark.parametrize("name", REAL_TIME)
def test_actions_that_always_stick_never_arrive_and_use_no_other_chance(name):
    options = {"opponent": "idle"} if name == "kombat" else {}
    stuck, idle = (make_vec(name, 2, repeat_action_probability=p, **options) for p in (1, 0))
    assert_same(stuck.reset(seed=0), idle.reset(seed=0))
    actions = random_actions(stuck, 60)
    assert_same(play(stuck, actions), play(idle, np.zeros_like(actions)))


@pytest.mark.parametrize("name", ["kombat"])
def test_each_frame_and_seat_sticks_by_itself(name):
    duels = igroteka.two_player_vec(name, 1000, repeat_action_probability=0.5, frame_skip=2)
    duels.reset(seed=0)
    duels.step(np.ones((2000, 5), int))
    arrived = duels.batch.games["actions"][..., 0]
    assert arrived.mean() == pytest.approx(0.75, abs=0.03)
    assert arrived.all(axis=1).mean() == pytest.approx(0.75**2, abs=0.05)
    duels.step(np.zeros((2000, 5), int))
    assert duels.batch.games["actions"][..., 0].mean() == pytest.approx(0.75 / 4, abs=0.03)
