import json
from pathlib import Path

import gymnasium as gym
import pytest

from igroteka_agents import PQN, FastPPO, evaluate, train
from igroteka_agents.runs.plan import plan_training

QUIET = {"progress": False, "pictures": False}
BRIEF = {"num_envs": 8, "algorithm.n_steps": 8, "evaluation.episodes": 40}


def profit(policy, **options):
    return evaluate("fleet-battle", policy, 200, **options)["stats"]["profit"]["mean"]


def test_a_pretrained_player_is_no_worse_after_two_updates():
    run = train("fleet-battle", 128, start="pretrained", changes=BRIEF, **QUIET)
    assert profit(run.folder) > 0.95 * profit("pretrained") > profit("random")


def test_a_run_brings_its_network_and_its_options_and_is_not_needed_again(command):
    own = BRIEF | {"algorithm.hidden": [7], "algorithm.memory": 3}
    train("tetris-small", 64, changes=own, out="first", height=6, **QUIET)
    words = "train", "tetris-small", "--out=second", "--set=num_envs=4"
    command.json(*words, "--from=first", "--steps=64", "--option=step_limit=9")
    config = json.loads(Path("second/run.json").read_text())["config"]
    assert (config["algorithm"]["hidden"], config["algorithm"]["memory"]) == ([7], 3)
    assert config["options"] == {"height": 6, "step_limit": 9}
    Path("first").rename("moved")
    assert command.json(*words, "--resume", "--steps=256")["steps"] == 256


def test_a_sweep_starts_from_a_policy_at_a_tenth_of_the_rate(command):
    brief = "--steps=1", "--set=num_envs=2", "--set=evaluation.episodes=2", "--seeds=0"
    (run,) = command.json("sweep", "fleet-market", "--from=pretrained", *brief)["runs"]
    config = json.loads(Path(run["folder"], "run.json").read_text())["config"]
    usual = plan_training("fleet-market").config.algorithm.learning_rate
    assert config["start"] == "pretrained"
    assert config["algorithm"]["learning_rate"] == pytest.approx(usual / 10)


def test_a_league_starts_from_a_policy(command):
    brief = "--steps=1", "--set=matches=8", "--set=measuring.final_matches=16"
    report = command.json("selfplay", "kombat", "--from=pretrained", *brief)
    assert report["results"]["random"]["score"] > 0.8


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--from=absent"], "absent"),
        (["--from=random"], "a start is a policy file, a run or 'pretrained'"),
        (["--from=pretrained", "--set=algorithm.hidden=[3]"], "so it cannot be [3]"),
        (["--from=pretrained", "--set=algorithm.name=PPO"], "PPO cannot start from a policy"),
        (["--from=pretrained", "--option=obs_type=grid"], "obs_type"),
    ],
)
def test_a_start_that_does_not_suit_leaves_nothing(command, words, cause):
    assert cause in command.mistake("train", "monster-land", *words)
    assert not Path("runs").exists()


def test_q_values_are_not_taken_for_a_policys_scores():
    envs = gym.make_vec("CartPole-v1", 2)
    with pytest.raises(ValueError, match="the start has Q-values"):
        FastPPO(envs, start=PQN(envs).policy())
