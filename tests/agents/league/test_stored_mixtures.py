import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from igroteka_agents import FastPPO, evaluate, load_policy
from igroteka_agents.envs import make_envs
from igroteka_agents.policies.mixture import MIXTURE_FORMAT, Mixture, _Header
from igroteka_agents.storage.archives import read_archive, write_archive

LEAGUE = ("selfplay", "fleet-duel", "--out", "run")


def contents():
    return {file: file.read_bytes() for file in Path("run").rglob("*") if file.is_file()}


def test_a_stored_league_plays_as_it_did_and_is_left_as_it_is(command, data):
    shutil.copytree(data / "mixture-1", "run")
    before, recorded = contents(), json.loads(Path("run/evaluation.json").read_text())["results"]
    words = "tournament", "fleet-duel", "run", "easy", "--matches", 4, "--seed", 0
    assert command.json(*words)["pairs"][0]["score"] == recorded["easy"]["score"]
    assert command.json(*LEAGUE, "--resume")["results"]["easy"]["wins"] == recorded["easy"]["wins"]
    assert contents().items() >= before.items()


@pytest.mark.parametrize("finished", [True, False])
def test_a_stored_league_goes_on_with_an_anchor_and_keeps_its_mixture(command, data, finished):
    shutil.copytree(data / "mixture-1", "run")
    if not finished:
        Path("run/evaluation.json").unlink()
    before = contents()
    for steps, *more in (640, "--config", data / "mixture-1.toml"), (800,):
        assert command.json(*LEAGUE, "--resume", "--steps", steps, *more)["steps"] == steps
    after = contents()
    assert after[Path("run/policy-kept.npz")] == before[Path("run/policy.npz")]
    assert all(after[file] == x for file, x in before.items() if "snapshots" in file.parts)
    assert after[Path("run/policy.npz")] == after[Path("run/snapshots/800.npz")]
    assert json.loads(after[Path("run/run.json")])["config"]["algorithm"]["anchor"]


def test_a_config_with_a_mixture_trains_with_an_anchor_and_says_so(command, data):
    result = command.run(*LEAGUE, "--config", data / "mixture-1.toml")
    assert (result.exit_code, result.stderr.count("an anchor stands in")) == (0, 1)
    config = json.loads(Path("run/run.json").read_text())["config"]
    assert ("mixture" in config, config["algorithm"]["anchor"]["weight"]) == (False, 0.2)


def test_an_exploiter_takes_no_anchor(command, data):
    words = "exploit", "fleet-duel", "--policy", "easy", "--steps", 80, "--out", "run"
    command.text(*words, "--config", data / "mixture-1.toml")
    report = json.loads(Path("run/evaluation.json").read_text())
    assert report["config"]["algorithm"]["anchor"] is None


def test_a_new_league_can_start_from_a_mixture_and_link_its_parts(command, data, edited):
    config = edited("anchored.toml", "league.toml")
    report = command.json(*LEAGUE, "--config", config, "--from", data / "mixture-1")
    assert report["steps"] == 480
    assert load_policy("run", make_envs("fleet-duel", 1, {})).source.links.any()


@pytest.fixture
def mixture():
    envs = make_envs("fleet-duel", 1, {})
    members = (FastPPO(envs, seed, hidden=[4], memory=2 * seed).policy() for seed in (0, 1))
    return Mixture(tuple(members), (0.25, 0.75))


def test_each_episode_is_one_members_by_its_chance_and_in_any_batch(mixture):
    first, second, mixed = (
        evaluate("fleet-duel", spec, 120, num_envs=lanes, opponent="easy")["per_episode"]
        for spec, lanes in zip((*mixture.members, mixture), (120, 120, 7), strict=True)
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


def test_a_mixture_that_does_not_fit_or_is_damaged_is_refused(data):
    shutil.copy(data / "mixture-2/policy.npz", path := Path("m.npz"))
    assert evaluate("fleet-duel", path, 2)["episodes"] == 2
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
