"""`1.000` is a thousand only where a whole number is wanted, and an empty file is named so."""

from pathlib import Path

import gymnasium as gym
import pytest

from igroteka.fleet_battle.simulator.scenario import read_scenario
from igroteka.support.documents import validate
from igroteka.support.textfiles import read_toml
from igroteka_agents import FastPPO
from igroteka_agents.cli.values import parse_value
from igroteka_agents.sweeps.ranges import Range

CAUSE = "1.000 could be 1 or 1000"


def written(text):
    Path("file.toml").write_text(text)
    return "file.toml"


def test_a_setting():
    fast = validate(
        FastPPO.Settings, read_toml(written("gamma = 1.000\nn_steps = 1e2\nn_epochs = 2.0")), ""
    )
    assert (fast.gamma, fast.n_steps, fast.n_epochs) == (1, 100, 2)
    for text in ("n_epochs = 1.000", "hidden = [1.000]"):
        with pytest.raises(ValueError, match=CAUSE):
            validate(FastPPO.Settings, read_toml(written(text)), "")
    assert not Range(0.9, parse_value("1.000"), log=False).whole


@pytest.mark.parametrize(
    "flag",
    [
        "--set=steps=1.000",
        "--set=seed=1.000",
        "--set=algorithm.hidden=[1.000,8]",
        "--option=step_limit=1.000",
        "--option=max_episode_steps=1.000",
    ],
)
def test_a_flag(command, flag):
    assert CAUSE in command.mistake("train", "monster-land", flag)


def test_an_option_in_a_config_and_a_value_of_a_sweep(command):
    config = written("steps = 64\nalgorithm.name = 'FastPPO'\noptions.units.dart.cost = 4.000")
    assert "4.000 could be 4 or 4000" in command.mistake(
        "train", "fleet-battle", "--config", config
    )
    assert CAUSE in command.mistake("sweep", "tetris", "--set", "algorithm.n_steps=1.000")


def test_a_card_and_a_scenario():
    card, dodge = '{}\n[[emitter]]\nshape = "ring"\nspeed = 1.000', "igroteka/BulletHellDodge-v0"
    gym.make(dodge, card=written(card.format("chase = 1.000")))
    for line in ("bonus = 1.000", "path = [[100, 100, 1.000]]"):
        with pytest.raises(ValueError, match=CAUSE):
            gym.make(dodge, card=written(card.format(line)))
    fleets = "attacker.units.dart = 1\ndefender.units.dart = 1\nunits.dart."
    assert read_scenario(written(fleets + "shield = 1.000")).units["dart"].shield == 1
    with pytest.raises(ValueError, match=CAUSE):
        read_scenario(written(fleets + "cost = 1.000"))


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf", b"\xff\xfe", b" \r\n"])
@pytest.mark.parametrize(
    "words",
    [
        "battle empty.toml",
        "train tetris --config empty.toml",
        "evaluate kombat --policy random --option level=empty.toml",
        "evaluate monster-land --policy random --option maps=empty.toml",
        "evaluate bullet-hell-dodge --policy random --option card=empty.toml",
    ],
)
def test_an_empty_file_is_refused_in_one_line(command, caplog, words, data):
    Path("empty.toml").write_bytes(data)
    assert "empty.toml: is empty" in command.mistake(*words.split())
    assert not caplog.records
