import itertools
import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from igroteka.tetris.controllers import DT10
from igroteka.tetris.trials import Trials
from igroteka_agents import evaluate
from igroteka_agents.envs import make_envs
from igroteka_agents.runs.plan import plan_training
from igroteka_agents.runs.run import Run
from igroteka_agents.runs.training import Training
from igroteka_agents.specialists.cross_entropy import CrossEntropy


@pytest.fixture
def train(edited):
    words = "train", "tetris-small", "--config"
    return lambda *change: (*words, edited("cem-1.toml", "c.toml", *change))


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seed=st.integers(0, 2**63), height=st.integers(4, 8), count=st.integers(0, 3))
def test_a_trial_is_the_game_that_its_policy_file_plays(seed, height, count):
    rng = np.random.default_rng(seed)  # whole numbers, so that no rounding parts the two
    bends = rng.integers(-2, 3, (count, 10))
    weights = np.concatenate([DT10 + rng.integers(-99, 99, 9), rng.integers(-30, 30, count)])
    seeds = np.arange(seed, seed + 5, dtype=np.uint64)
    games = Trials(5, height, 150, bends).play(np.tile(weights, (5, 1)), seeds)
    any_bends = [{"of": {"holes": 1}, "at": 0}] * count
    learner = CrossEntropy(make_envs("tetris-small", 1, {"height": height}), bends=any_bends)
    learner._vectors["average"], learner._bends = weights, bends
    policy = learner.policy()
    result = evaluate("tetris-small", policy, 5, seed, height=height, step_limit=150)
    played = [tuple(episode["stats"].values()) for episode in result["per_episode"]]
    assert games.tolist() == played


def test_trials_refuse_weights_of_another_shape():
    with pytest.raises(ValueError, match=r"shape \(2, 9\)"):
        Trials(2, 10, 99, []).play(np.zeros((2, 8)), np.zeros(2))


def test_it_learns_from_scratch_and_fills_its_folder(command, train):
    report = command.json(*train(), "--steps", 200_000)
    folder = Path(report["folder"])
    assert len(report["curve"]["held_out"]) == 2
    assert report["curve"]["training"][0][1] < 10
    assert any((folder / "tensorboard").glob("events.*"))
    assert (folder / "curve.png").exists()
    lines = evaluate("tetris-small", folder, 200, step_limit=None)["stats"]["lines"]["mean"]
    assert lines > 60  # DT-10 clears about 90


def test_neither_threads_nor_an_interruption_change_the_result(
    command, train, monkeypatch, press_ctrl_c
):
    command.json(*train(), "--steps", 50_000, "--out", "whole", "--torch-threads", 2)
    breed, generations = Run.update, itertools.count()

    def stop_midway(run):
        if next(generations) == 7:
            press_ctrl_c()
        return breed(run)

    with monkeypatch.context() as patch:
        patch.setattr(Run, "update", stop_midway)
        words = "--steps", 50_000, "--out", "parts", "--torch-threads", 1
        assert command.run(*train(), *words).exit_code == 130
    assert Path("parts/policy.npz").exists()
    command.json("train", "tetris-small", "--out", "parts", "--resume")
    for file in ("policy.npz", "search.npz"):
        assert Path("parts", file).read_bytes() == Path("whole", file).read_bytes()


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("elite = 5", "elite = 20", "elite must be under population = 20"),
        ("holes = 0.5", "hole = 0.5", "unknown feature 'hole' (did you mean 'holes'"),
        ("height = 6", 'obs_type = "board"', "CEM needs a placement task"),
        ("noise = 0.05", "gamma = 0.9", "unknown key 'gamma'"),
    ],
)
def test_a_config_that_cannot_work_leaves_nothing(command, train, before, after, cause):
    assert cause in command.mistake(*train(before, after))
    assert not Path("runs").exists()


def test_endless_games_are_refused(command, train):
    assert "needs a step_limit" in command.mistake(*train(), "--option", "step_limit=null")


def test_an_interrupted_measurement_is_made_again(command, train, monkeypatch):
    whole = command.json(*train(), "--out", "whole")
    with monkeypatch.context() as patch:
        patch.setattr(
            Training, "_measure", lambda _: signal.default_int_handler(signal.SIGINT, None)
        )
        assert command.run(*train(), "--out", "parts").exit_code == 130
    assert command.json(*train(), "--out", "parts", "--resume")["curve"] == whole["curve"]


def test_a_shipped_config_is_found_by_name_unless_a_file_has_it(data):
    def read_config(name):
        return plan_training("tetris-small", config_file=name).config

    assert read_config(Path("tetris-small-cem")).algorithm.population == 64
    shutil.copy(data / "cem-1.toml", "tetris-small-cem")
    assert read_config(Path("tetris-small-cem")).algorithm.population == 20
    with pytest.raises(ValueError, match="did you mean 'tetris-small-cem'"):
        read_config(Path("tetris-smal-cem"))


def test_a_version_1_search_goes_on(data, command):
    shutil.copytree(data / "search-1", "old")
    before = json.loads(Path("old/evaluation.json").read_text())["curve"]["training"]
    report = command.json("train", "tetris-small", "--out", "old", "--resume", "--steps", 4000)
    assert report["steps"] >= 4000
    assert report["curve"]["training"][: len(before)] == before


def test_a_search_of_another_shape_is_refused(data, command):
    shutil.copytree(data / "search-1", "old")
    record = json.loads(Path("old/run.json").read_text())
    record["config"]["algorithm"]["bends"] = []
    Path("old/run.json").write_text(json.dumps(record))
    resume = "train", "tetris-small", "--out", "old", "--resume", "--steps", 4000
    assert "is not the search of this run's config" in command.mistake(*resume)
