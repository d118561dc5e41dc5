from pathlib import Path

import numpy as np
import pytest

from igroteka_agents import evaluate
from igroteka_agents.envs import make_envs
from igroteka_agents.specialists.value_iteration import ValueIteration

pytestmark = pytest.mark.parametrize("name", ["tetris-small"])

SEEN = {"obs_type": "afterstates"}
SMALL = (
    *("--option=obs_type=afterstates", "--option=height=5", "--set=num_envs=32"),
    *("--set=algorithm.hidden=[32]", "--set=algorithm.buffer_size=2048"),
    *("--set=algorithm.batch_size=128", "--set=algorithm.learning_rate=0.01"),
    "--set=evaluation.episodes=200",
)


def test_it_nears_the_expert_in_a_low_well_and_goes_on_from_its_checkpoint(command, name):
    first = command.json("train", name, *SMALL, "--steps", 2048, "--out", "run")
    report = command.json("train", name, "--steps", 40_000, "--out", "run", "--resume")
    assert report["curve"]["training"][0] == first["curve"]["training"][0]
    lines = {who: x["stats"]["lines"]["mean"] for who, x in report["players"].items()}
    assert lines["trained"] > 0.75 * lines["expert"] > 10
    assert not Path("run/model.zip").exists()


def test_a_target_is_the_log_of_the_chance_of_losing(name):
    envs = make_envs(name, 1, SEEN | {"piece_weights": [2, 1, 1, 0, 0, 0, 0]})
    learner = ValueIteration(envs, gamma=0.5)
    risks, safe = (
        np.float32([[np.log(0.1), np.inf, 3, 0, 0, 0, 0]]),
        np.array([[9, 0, 1, 0, 0, 0, 0]]),
    )
    assert np.exp(learner._risk(risks, safe)) == pytest.approx([(2 * 0.05 + 1 + 0.5) / 4])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (
            ["--config=tetris-small-afterstates", "--option=obs_type=vector"],
            "FVI needs a placement",
        ),
        ([*SMALL, "--set=algorithm.gamma=0"], "gamma"),
        (["--set=algorithm.name=fvi", "--set=variations=[{}]"], "FVI plays no lanes"),
        (
            ["--set=algorithm.name=fvi", "--set=algorithm.network=mlp"],
            "algorithm.network: input should be None",
        ),
        (["--config=pretrained/kombat"], "use `igroteka selfplay`"),
        (["--set=algorithm.name=cem", "--option=piece_weights={S:0}"], "no piece_weights"),
        (["--option=obs_type=afterstates", "--set=algorithm.buffer_size=1e12"], "the buffer"),
    ],
)
def test_a_config_that_cannot_work_leaves_nothing(command, name, words, cause):
    assert cause in command.mistake("train", name, *words)
    assert not Path("runs").exists()


def test_pretrained_goes_by_the_observation_and_the_record_holder_outlasts_the_expert(name):
    hard = {"piece_weights": {"S": 3, "Z": 3}}  # its usual games take minutes
    record, expert = (
        evaluate(name, player, 400, 10**6, **hard, **SEEN)["stats"]["lines"]["ci95"]
        for player in ("pretrained", "expert")
    )
    assert record[0] > expert[1]
    with pytest.raises(ValueError, match="obs_type"):
        evaluate(name, "pretrained", 1, obs_type="board")
