"""Generated patterns, the built-in cards and stages, and the experts, in compiled play."""

import gymnasium as gym
import numpy as np
import pytest

from igroteka.bullet_hell.names import STAGE_NAMES, Ending
from igroteka.bullet_hell.patterns.library import CARDS

DIFFICULTIES = ("easy", "normal", "hard", "lunatic")


def play(task, lanes, policy, by_lane=None, scene=None, unhurt=False, **options):
    """One episode a lane; the policy is an action, "random", or a bot (`None` is the expert)."""
    envs = gym.make_vec(f"igroteka/{task}-v0", lanes, autoreset_mode="Disabled", **options)
    envs.set_options(**(by_lane or {}))
    envs.reset(seed=0, options=scene)
    envs.action_space.seed(0)
    games, playing = envs.batch.games, np.ones(lanes, bool)
    while playing.any():
        if unhurt:
            games["player"]["invulnerable"] = 9
        if isinstance(policy, list):
            actions = np.tile(policy, (lanes, 1))
        else:
            actions = (
                envs.action_space.sample() if policy == "random" else envs.expert_action(policy)
            )
        ended = envs.step(actions)[2]
        playing &= ~ended
        envs.batch.park(np.flatnonzero(ended))
    return envs.batch.stats(), games


@pytest.mark.parametrize("policy", ["random", [0, 0]])
def test_aimless_play_lasts_a_few_seconds(policy):
    stats, _ = play("BulletHellDodge", 500, policy)
    assert 3 < stats["seconds"].mean() < 6
    assert stats["survived"].mean() <= 0.05


@pytest.mark.parametrize("x", [8, 376])
@pytest.mark.parametrize("y", [16, 432])
def test_no_corner_is_safe(x, y):
    stats, _ = play("BulletHellDodge", 200, [0, 0], scene={"x": x, "y": y})
    assert stats["survived"].mean() <= 0.05


def test_the_expert_outlasts_normal_patterns_and_lunatic_ones_are_crowded():
    assert play("BulletHellDodge", 20, None)[0]["survived"].mean() >= 0.9
    stats, _ = play("BulletHellDodge", 50, [0, 0], unhurt=True, difficulty="lunatic")
    assert (stats["peak_bullets"] > 1000).mean() > 0.5


def test_a_level_number_is_one_pattern_whatever_the_seed():
    envs = gym.make_vec("igroteka/BulletHellDodge-v0", 64, num_levels=4, start_level=10)
    envs.reset(seed=0)
    patterns = envs.batch.games["own"]["emitters"]["speed"]
    pairs = {
        (n, p.tobytes()) for n, p in zip(envs.episode_stats()["level_index"], patterns, strict=True)
    }
    assert sorted(number for number, _ in pairs) == [10, 11, 12, 13]
    assert len({pattern for _, pattern in pairs}) == 4


def test_the_rewards_are_seconds_and_grazes():
    for reward, per_graze in (("survival", 0), ("graze", 0.01)):
        env = gym.make("igroteka/BulletHellDodge-v0", reward=reward)
        env.reset(seed=1)
        total, ended = 0, False
        while not ended:
            _, earned, ended, _, info = env.step(env.unwrapped.expert_action())
            total += earned
        assert (info["stats"]["seconds"], info["stats"]["survived"]) == (30, 1)
        assert info["stats"]["graze"] > 0
        assert total == pytest.approx(30 + per_graze * info["stats"]["graze"])


def test_the_expert_reads_neither_chance_nor_patterns():
    envs = gym.make_vec("igroteka/BulletHellDodge-v0", 16, difficulty="hard")
    envs.reset(seed=0)
    for _ in range(150):
        envs.step(envs.expert_action())
    before, games = envs.expert_action(), envs.batch.games
    games["rng"], games["noise_key"], games["own"] = 1, 2, 0
    games["bullets"]["due"], games["bullets"]["leg"] = 0, 0
    assert np.array_equal(envs.expert_action(), before)


def cards(policy, **more):
    return play("BulletHell", len(CARDS), policy, {"card": CARDS}, mode="spell", **more)


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_every_card_runs_to_its_end_within_the_pools(difficulty):
    stats, games = cards([0, 0, 0, 0], unhurt=True, difficulty=difficulty)
    assert stats["cleared"].all()
    assert games["peak_bullets"].min() > 20
    assert [card for card, refused in zip(CARDS, games["refused"], strict=True) if refused] == []


def test_the_expert_gets_through_most_cards_and_an_idle_player_through_none():
    assert cards(None)[0]["cleared"].mean() >= 0.8
    assert not cards([0, 0, 0, 0])[0]["cleared"].any()


@pytest.mark.parametrize("difficulty", ["easy", "lunatic"])
def test_every_stage_runs_to_its_end_within_the_pools(difficulty):
    stages = {"stage": STAGE_NAMES}
    stats, games = play("BulletHell", 9, [0, 0, 0, 0], stages, unhurt=True, difficulty=difficulty)
    assert stats["cleared"].all()
    assert not games["refused"].any()


def test_the_expert_reaches_both_endings_and_a_night_replays_to_the_same_score():
    envs = gym.make_vec("igroteka/BulletHell-v0", 2, mode="night", difficulty="easy")
    envs.set_options(final=["A", "B"], team=["barrier", "magic"])

    def night(choose):
        envs.reset(seed=3)
        endings, actions = {}, []
        while len(endings) < 2:
            actions.append(choose(len(actions)))
            _, _, ended, _, info = envs.step(actions[-1])
            for lane in np.flatnonzero(ended):
                endings.setdefault(
                    lane, (info["stats"]["ending"][lane], info["stats"]["score"][lane])
                )
        return endings, actions

    endings, actions = night(lambda step: envs.expert_action())
    assert (endings[0][0], endings[1][0]) == (Ending.NORMAL, Ending.GOOD)
    assert night(actions.__getitem__)[0] == endings
