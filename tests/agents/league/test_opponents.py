import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import igroteka
from igroteka.mistakes import BadValue
from igroteka_agents import FastPPO, LeagueEnvs, load_policy
from igroteka_agents.sb3.loading import frozen_policy

pytestmark = pytest.mark.parametrize("name", ["kombat"])


def opposing(envs, steps=1):
    """The opponents' names and moves at the last of some steps."""
    for _ in range(steps):
        envs.step(np.zeros(envs.action_space.shape, int))
    games = envs.unwrapped.batch.games
    moves = games["actions"][np.arange(envs.num_envs), envs.unwrapped.opponent_lanes % 2]
    return [envs._pool.opponent(match).name for match in range(envs.num_envs)], moves


def test_any_policy_may_be_a_snapshot_and_each_plays_its_own_matches(name, random_network):
    envs = LeagueEnvs(name, 200, lineup_snapshots=64, priority=0, self_share=0.25)
    duels = envs.unwrapped.duels
    lanes = FastPPO(igroteka.versus(duels, load_policy("idle", duels)), hidden=[4], memory=3)
    players = {
        "bot": "hard",
        "factory": lambda envs: lambda seen, *_: np.ones((len(seen), 5), int),
        "remembering": lanes.policy(),
        "drawing": random_network(duels, samples=True),
    }
    assert [envs.add_snapshot(each, key) for key, each in players.items()] == list(players)
    envs.reset(seed=0)
    seen = envs.unwrapped._observations, duels.action_masks(), np.ones(400, bool)
    theirs = envs.unwrapped.opponent_lanes
    alone = {
        k: load_policy(x, duels)(*seen)[theirs] for k, x in (players | {"random": "random"}).items()
    }
    names, moves = opposing(envs)
    assert set(names) == set(alone) == set(envs.scores)
    assert names.count("drawing") / 200 == pytest.approx(0.25 + 0.75 / 5, abs=0.1)
    np.testing.assert_array_equal(moves, [alone[key][match] for match, key in enumerate(names)])


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_match_keeps_its_opponent_and_its_result_goes_to_that_one(name, mode, room):
    envs = LeagueEnvs(name, 32, self_share=1, autoreset_mode=mode, **room)
    envs.add_snapshot("hard", "hard")
    envs.reset(seed=0)
    opposing(envs)
    envs.add_snapshot("idle", "idle")
    assert set(opposing(envs)[0]) == {"hard"}
    assert set(opposing(envs, 149)[0]) == {"idle"}
    assert envs.scores["hard"] < 0.3
    assert (envs.scores["random"], envs.scores["idle"]) == (0.5, 0.5)


def test_a_seed_repeats_the_opponents(name):
    def drawn(seed):
        envs = LeagueEnvs(name, 16, seed=seed, lineup_steps=2, step_limit=2)
        for bot in ("easy", "medium", "hard"):
            envs.add_snapshot(bot)
        envs.reset(seed=0)
        return [opposing(envs, 3)[0] for _ in range(3)]

    assert drawn(1) == drawn(1) != drawn(2)


@pytest.mark.parametrize("activation", [torch.nn.Tanh, torch.nn.GELU])
def test_a_model_is_frozen_with_its_statistics(name, activation):
    envs = LeagueEnvs(name, 4)
    venv, duels = VecNormalize(igroteka.sb3_vec_env(envs)), envs.unwrapped.duels
    settings = {"activation_fn": activation, "net_arch": [8]}
    model = PPO("MlpPolicy", venv, 0.05, 8, 32, policy_kwargs=settings, seed=0).learn(32)
    frozen, seen = frozen_policy(model, duels), duels.reset(seed=0)[0]
    with torch.no_grad():
        normalised = torch.tensor(venv.normalize_obs(seen))
        parts = model.policy.get_distribution(normalised).distribution
        expected = (
            np.hstack([x.probs for x in parts]),
            model.policy.predict_values(normalised)[:, 0],
        )
    assert envs.add_snapshot(model) == "snapshot 1"
    model.learn(32)
    frozen(seen, duels.action_masks(), np.ones(8, bool))
    for got, wanted in zip(frozen.estimates(), expected, strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-4)


def test_mistakes_are_named(name):
    envs = LeagueEnvs(name, 2)
    stacked = PPO("MlpPolicy", VecFrameStack(igroteka.sb3_vec_env(envs), 2))
    for call, complaint in [
        (lambda: envs.add_snapshot("hard", "random"), "already"),
        (lambda: envs.add_snapshot("hrad"), "did you mean 'hard'"),
        (lambda: envs.add_snapshot(stacked), "give a factory"),
        (lambda: LeagueEnvs(name, 2, self_share=2), "self_share"),
    ]:
        with pytest.raises(BadValue, match=complaint):
            call()
    assert list(envs.scores) == ["random"]
