import json
import shutil

from igroteka_agents import evaluate
from igroteka_agents.evaluation.replays import Replay
from igroteka_agents.runs.clock import read_times
from igroteka_agents.runs.config import Config
from igroteka_agents.sweeps.search import TRIALS_FORMAT, Trials


def test_a_version_1_policy_plays_as_it_did(data):
    recorded = json.loads((data / "run-1/evaluation.json").read_text())["players"]["trained"]
    for spec in (data / "policy-1.npz", data / "run-1"):
        result = evaluate("tetris-small", spec, 3, 0, step_limit=12)
        assert result["per_episode"] == recorded["per_episode"]


def test_a_version_1_replay_plays_as_it_did(data):
    result = Replay.load(data / "replay-1.npz").verify()
    assert result["difference"] is None
    assert result["seed"] == 1
    assert result["stats"]["pieces"] > 5


def test_a_version_1_config_is_read(data):
    config = Config.read(data / "config-1.toml")
    assert (config.steps, config.algorithm.network) == (512, "afterstate")
    assert config.evaluation_options == {"step_limit": 12}


def test_a_version_1_run_goes_on(data, command):
    shutil.copytree(data / "run-1", "old")
    report = command.json("train", "tetris-small", "--out", "old", "--resume", "--steps", 640)
    assert report["steps"] == 640
    assert [steps for steps, _ in report["curve"]["held_out"]] == [256, 512, 640]


def test_a_version_2_policy_plays_as_it_did(data):
    recorded = json.loads((data / "fast-1/evaluation.json").read_text())["players"]["trained"]
    result = evaluate("monster-land", data / "fast-1", 3, 0, obs_type="grid", step_limit=20)
    assert [game["stats"].pop("gold_out") for game in result["per_episode"]] == [0, 0, 0]
    assert result["per_episode"] == recorded["per_episode"]


def test_a_planner_plays_as_it_did(data):
    recorded = json.loads((data / "planner-1/evaluation.json").read_text())["players"]["trained"]
    result = evaluate("monster-land", data / "planner-1", 3, 0, step_limit=60)
    assert result["per_episode"] == recorded["per_episode"]


def test_a_version_1_checkpoint_goes_on(data, command):
    shutil.copytree(data / "fast-1", "old")
    report = command.json("train", "monster-land", "--out", "old", "--resume", "--steps", 320)
    assert [steps for steps, _ in report["curve"]["held_out"]] == [256, 320]


def test_a_searchs_trials_and_a_runs_clock_of_version_1_are_read(data):
    trials = TRIALS_FORMAT.parse(Trials, (data / "trials-1/trials.json").read_text(), "trials")
    assert trials.values[13]["algorithm.learning_rate"] == 0.008189
    assert read_times(data / "trials-1")[-1][0] == 401_408
