import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from igroteka_agents import FastPPO, evaluate, load_policy
from igroteka_agents.envs import make_envs
from igroteka_agents.league import mixing, selfplay
from igroteka_agents.league.config import LEAGUE as LEAGUE_KIND
from igroteka_agents.league.pool import Pool
from igroteka_agents.policies.files import read_policy
from igroteka_agents.policies.mixture import MIXTURE_FORMAT, Mixture, _Header
from igroteka_agents.storage.archives import read_archive, write_archive

LEAGUE = ("selfplay", "fleet-duel", "--out", "run")


@pytest.fixture(autouse=True)
def _no_pictures(monkeypatch):
    monkeypatch.setattr(selfplay.League, "pictures", lambda _: {})


def payoffs():
    return json.loads(Path("run/payoffs.json").read_text())


def test_the_equilibrium_of_a_lopsided_circle():
    circle = np.array([[0, -1, 0.5, 1], [1, 0, -0.5, 1], [-0.5, 0.5, 0, 1], [-1, -1, -1, 0]])
    np.testing.assert_allclose(mixing.equilibrium(circle), [0.25, 0.25, 0.5, 0], atol=0.02)


@settings(max_examples=10, deadline=None)
@given(arrays(float, (6, 6), elements=st.floats(-1, 1)))
def test_no_row_gains_much_against_the_equilibrium(numbers):
    outcomes = np.tril(numbers, -1) - np.tril(numbers, -1).T
    assert (outcomes @ mixing.equilibrium(outcomes)).max() <= mixing.TEMPERATURE * np.log(6) + 1e-6


def test_a_league_trains_in_rounds_against_its_mixture(command, data, monkeypatch):
    rounds, met, update, draw = [], [], FastPPO.update, Pool.draw_snapshots

    def watched(learner, remaining):
        before = float(learner.model.heads[0].weight[:-1].detach().norm())
        result = update(learner, remaining)
        rounds.append(
            (remaining, before, float(learner.model.heads[0].weight[:-1].detach().norm()))
        )
        return result

    monkeypatch.setattr(FastPPO, "update", watched)
    monkeypatch.setattr(Pool, "draw_snapshots", lambda *given: met.append(given[2]) or draw(*given))
    report = command.json(*LEAGUE, "--config", data / "mixture-1.toml")
    left, before, after = np.array(rounds).T
    assert left.tolist() == [1, 0.5] * 3
    np.testing.assert_allclose(before[1:] / after[:-1], [1, 0.1, 1, 0.1, 1], rtol=1e-5)
    assert [len(chances) for chances in met] == [1, 1, 2, 2, 3, 3]
    assert min(met[-1].values()) >= 0.15 / 3

    names = [f"snapshots/{steps}.npz" for steps in (0, 160, 320, 480)]
    assert [list(row) for row in payoffs()["scores"].values()] == [names[:i] for i in range(4)]
    assert read_policy(Path("run/policy.npz")).chances == tuple(payoffs()["chances"].values())
    assert not Path("run/model.zip").exists()
    pair = command.json("tournament", "fleet-duel", "run", "easy", "--matches", 4)["pairs"][0]
    assert pair["score"] == report["results"]["easy"]["score"]


def test_a_stored_league_goes_on_and_plays_only_the_new_pairs(command, data, monkeypatch):
    shutil.copytree(data / "mixture-1", "run")
    recorded = json.loads(Path("run/evaluation.json").read_text())["results"]["easy"]
    words = "tournament", "fleet-duel", "run", "easy", "--matches", 4, "--seed", 0
    pair = command.json(*words)["pairs"][0]
    assert pair["score"] == recorded["score"]
    old, played, play = payoffs()["scores"], [], mixing.Mixer._play
    monkeypatch.setattr(mixing.Mixer, "_play", lambda *x: played.append(x[1]) or play(*x))
    command.json(*LEAGUE, "--resume", "--steps", 640)
    assert played == ["snapshots/640.npz"]
    assert payoffs()["scores"].items() > old.items()


def test_training_without_measuring_leaves_the_mixture_too(data):
    plan = LEAGUE_KIND.plan("fleet-duel", data / "mixture-1.toml", Path("run"), steps=160)
    selfplay.League(plan).train()
    assert read_policy(Path("run/policy.npz")).chances == tuple(payoffs()["chances"].values())


def test_a_mixture_needs_our_learner(command, config):
    words = "selfplay", "kombat", *config(), "--set", "mixture.matches=4"
    assert "a mixture needs a learner such as FastPPO, not PPO" in command.mistake(*words)


@pytest.fixture
def mixture():
    envs = make_envs("fleet-duel", 1, {})
    members = (FastPPO(envs, seed, hidden=[4], memory=2 * seed).policy() for seed in (0, 1))
    return Mixture(tuple(members), (0.25, 0.75))


def test_each_episode_is_one_members_by_its_chance_and_in_any_batch(mixture):
    mixture.save("m.npz")
    first, second, mixed = (
        evaluate("fleet-duel", spec, 120, num_envs=lanes, opponent="easy")["per_episode"]
        for spec, lanes in zip((*mixture.members, "m.npz"), (120, 120, 7), strict=True)
    )
    assert all(game in pair for game, *pair in zip(mixed, first, second, strict=True))
    assert 15 < sum(game == own for game, own in zip(mixed, first, strict=True)) < 45


def test_the_first_call_draws_a_member_even_with_no_starts(mixture):
    envs = make_envs("fleet-duel", 12, {})
    seen = envs.reset(seed=0)[0], envs.action_masks()
    told, untold = (mixture(envs)(*seen, np.full(12, starts)) for starts in (True, False))
    np.testing.assert_array_equal(told, untold)


def test_a_mixture_tells_the_estimates_of_the_member_that_plays(mixture):
    envs = make_envs("fleet-duel", 12, {})
    envs.reset(seed=0)
    seen = envs.step(np.ones((12, 12), int))[0], envs.action_masks(), np.ones(12, bool)
    *members, mixed = policies = [load_policy(x, envs) for x in (*mixture.members, mixture)]
    first, _, actions = (policy(*seen) for policy in policies)
    is_first = (actions == first).all(axis=1)
    assert 0 < is_first.sum() < 12
    expected = np.where(is_first, *(member.estimates().values for member in members))
    np.testing.assert_array_equal(mixed.estimates().values, expected)


def test_a_mixture_that_does_not_fit_or_is_damaged_is_refused(mixture):
    mixture.save(path := Path("m.npz"))
    with pytest.raises(ValueError, match="is a policy for igroteka/FleetDuel-v0"):
        evaluate("fleet-battle", path, 1)
    header, whole = read_archive(path, MIXTURE_FORMAT, _Header)
    for arrays_, cause in (
        (whole | {"2.graph": whole["0.graph"]}, "belongs to none of its members"),
        ({k: x for k, x in whole.items() if k != "1.graph"}, "member 1: has no graph"),
    ):
        write_archive(path, MIXTURE_FORMAT, header, arrays_)
        with pytest.raises(ValueError, match=cause):
            evaluate("fleet-duel", path, 1)
