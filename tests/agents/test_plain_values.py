"""NumPy's numbers, any sequence or mapping, and names in any case mean what plain ones do."""

from collections import UserList
from pathlib import Path
from types import MappingProxyType

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tests.contract.support import assert_same

import igroteka
from igroteka.fleet_battle import simulate
from igroteka_agents import FastPPO, evaluate
from igroteka_agents.cli.values import parse_value
from igroteka_agents.league.config import LEAGUE
from igroteka_agents.runs.plan import plan_training


def foreign(value):
    """As Hydra's containers are: neither lists nor dicts."""
    if isinstance(value, dict):
        return MappingProxyType({key: foreign(each) for key, each in value.items()})
    if isinstance(value, list):
        return UserList(map(foreign, value))
    return np.array(value)[()]


@pytest.mark.parametrize(
    ("name", "options", "scene"),
    [
        ("tetris", {"piece_weights": {"T": 3}, "level": 2}, {"board": np.eye(20, 10).tolist()}),
        ("kombat", {"level": ["arena", "maze"]}, {"left": {"health": 5.5, "quad": True}}),
        ("monster-land", {"reward": {"gold": 2}}, {"position": [5, 5], "items": ["boat"]}),
        ("bullet-hell", {"stage": [1, "4a"]}, {"power": 9}),
        ("fleet-battle", {"units": {"dart": {"attack": 7}}}, {"ships": {"dart": 3}}),
    ],
)
def test_options_scenes_seeds_and_lanes(name, options, scene):
    def play(given):
        envs = igroteka.sb3_vec_env(name, given(2), **given(options)).unwrapped.envs
        envs.set_options(given([1]), reward=given({envs.task.main_stat: 1.5}))
        return envs.options, envs.reset(seed=given([3, 4]), options=given(scene))

    assert_same(play(foreign), play(lambda value: value))


def test_evaluating_learning_and_simulating():
    arguments = {"episodes": 3, "seed": 2, "num_envs": 2, "height": 6}
    played = evaluate("tetris-small", "random", **foreign(arguments))
    assert played == evaluate("tetris-small", "random", **arguments)

    settings = {"seed": 1, "hidden": [8], "n_steps": 4, "gamma": 0.5, "activation": "Tanh"}
    learner = FastPPO(gym.make_vec("igroteka/TetrisSmall-v0", 2), **foreign(settings))
    assert (learner.learn(np.float64(16), np.int8(1)).steps, learner.settings.hidden) == (16, [8])

    battle = {"attacker": [{"units": {"dart": 5}}], "defender": {"units": {"dart": 4}}}
    assert simulate(foreign(battle), np.int16(9), np.uint64(1)) == simulate(battle, 9, 1)


@pytest.mark.parametrize("name", ["fleet-duel"])
def test_a_duel_takes_any_mapping_of_actions(name):
    duel = igroteka.parallel_env(name, max_cycles=np.int32(1))
    duel.reset(seed=np.array(3))
    assert duel.step(MappingProxyType(duel.expert_action()))[3] == {"left": True, "right": True}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[arena,maze]", ["arena", "maze"]),
        ("[ arena , 'my, own.dat', 4A, ]", ["arena", "my, own.dat", "4A"]),
        ("(1, 2)", [1, 2]),
        ("{lines:1, pieces=.5}", {"lines": 1, "pieces": 0.5}),
        ("{dart:{attack:1_000}}", {"dart": {"attack": 1000}}),
        ("[C:\\levels\\a.dat]", ["C:\\levels\\a.dat"]),
        ("[[1,2],[True,None]]", [[1, 2], [True, None]]),
        ("FALSE", False),
        ("none", "none"),
        ("[old] map.dat", "[old] map.dat"),
        ("it's.dat", "it's.dat"),
        ("007", "007"),
    ],
)
def test_a_typed_value(text, value):
    assert parse_value(text) == value


@given(st.text("[]{}(),:='\"\\ a1.e-_", max_size=30))
def test_any_typed_text_is_a_value_or_a_mistake(text):
    try:
        value = parse_value(text)
    except igroteka.mistakes.Mistake:
        assert "{" in text
    else:
        assert isinstance(value, str | int | float | list | dict)


SHOUTED = """
Steps = 1e3
NUM-ENVS = 4
Device = "CPU"
[Options]
Obs_Type = "Board"
Reward = { Lines = 1 }
[Algorithm]
Name = "maskableppo"
Activation = "ReLU"
Network = "MLP"
[Evaluation.Options]
HEIGHT = 10
"""


def test_names_in_a_config_take_any_case():
    Path("c.toml").write_text(SHOUTED)
    changes = {"Algorithm.Gamma": 0.5}
    config = plan_training("tetris-small", config_file="c.toml", changes=changes).config
    algorithm = config.algorithm
    assert (config.steps, config.num_envs, config.evaluation.options) == (1000, 4, {"height": 10})
    assert (algorithm.name, algorithm.activation, algorithm.gamma) == ("MaskablePPO", "relu", 0.5)
    made = gym.make("igroteka/TetrisSmall-v0", **config.options).unwrapped.options
    assert (made["obs_type"], made["reward"]) == ("board", {"lines": 1})

    Path("c.toml").write_text(
        'steps = 9\noptions.Level = "Maze"\nAlgorithm.NAME = "fastppo"\nOpponents.Priority = 3'
    )
    config = LEAGUE.plan("kombat", "c.toml").config
    assert (config.opponents.priority, list(config.options)) == (3, ["level"])
    assert igroteka.parallel_env("kombat", **config.options).level == "maze"


def test_fast_ppo_takes_torchs_device_and_refuses_a_setting_that_it_would_not_read():
    envs = gym.make_vec("igroteka/TetrisSmall-v0", 2)
    envs.reset(seed=0)
    envs.reset(options={"reset_mask": [True, False]})
    learner = FastPPO(envs, device=torch.device("cpu"))
    with pytest.raises(ValueError, match="pass ent_coef= to a new FastPPO"):
        learner.ent_coef = 5.0
