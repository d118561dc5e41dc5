import codecs
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from igroteka.entries import GAME_TASKS
from igroteka.support.textfiles import read_text
from igroteka_agents.envs import make_envs
from igroteka_agents.league.config import LEAGUE
from igroteka_agents.runs.config import Config
from igroteka_agents.runs.plan import plan_training

CLEAN = '# Тетрис\nsteps = 100\n\n[algorithm]\nname = "PPO"\ngamma = 0.9\n'


def read(content):
    path = Path("c.toml")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Config.read(path)


@pytest.mark.parametrize("name", GAME_TASKS)
def test_every_task_ships_a_config_that_suits_it(name):
    plan = plan_training(name, seed=3)
    assert (plan.name, plan.config.seed, plan.config.algorithm.name) == (name, 3, "FastPPO")
    older = plan_training(name, config_file=Path(f"sb3/{name}")).config
    assert older.algorithm.name in ("PPO", "MaskablePPO")


@pytest.mark.parametrize("name", ["kombat", "fleet-duel"])
def test_every_task_for_two_ships_both_kinds_of_league(name):
    assert LEAGUE.plan(name).config.algorithm.name == "FastPPO"
    assert LEAGUE.plan(name, Path(f"sb3/{name}")).config.algorithm.name == "PPO"


def test_naming_an_algorithm_of_stable_baselines3_starts_from_its_config():
    changed = plan_training("kombat", changes={"algorithm.name": "PPO"}).config
    assert changed == plan_training("kombat", config_file=Path("sb3/kombat")).config


def test_dodging_in_pixels_has_a_config_of_its_own():
    config = plan_training("bullet-hell-dodge", options={"obs_type": "pixels"}).config
    assert (config.algorithm.network, config.algorithm.window["channel"]) == ("cnn", 1)


@pytest.mark.parametrize(
    ("options", "trained", "evaluated"), [({}, 8, None), ({"height": 6}, 6, 6)]
)
def test_practice_is_for_training_alone_and_yields_to_an_option(options, trained, evaluated):
    config = plan_training("tetris-small", options=options).config
    assert config.env_options["height"] == trained
    assert config.evaluation_options.get("height") == evaluated


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_marked_file_reads_the_same(encoding, line_end):
    assert read(("\ufeff" + CLEAN.replace("\n", line_end)).encode(encoding)) == read(CLEAN)
    assert read(CLEAN).algorithm.gamma == 0.9


def test_any_text_survives_windows():
    @given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r")).filter(str.strip))
    def check(text):
        Path("t").write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
        assert read_text("t") == text

    check()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (("\n" + CLEAN).encode("cp1251"), "line 2 is not UTF-8 text"),
        (CLEAN.encode("utf-16-le"), "UTF-16 without a mark"),
        (CLEAN.replace("0.9", "0,9"), "not valid TOML: .*line 6"),
        (CLEAN.replace("gamma", "gama"), "algorithm: unknown key 'gama' .did you mean 'gamma'"),
        (CLEAN.replace("0.9", "1.5"), "algorithm.gamma: .*less than or equal to 1, not 1.5"),
        (CLEAN.replace("0.9", "nan"), "algorithm.gamma: .*not nan"),
        (CLEAN.replace("100", '"100"'), "steps: .*integer, not '100'"),
        (CLEAN.replace("100", "true"), "steps: .*integer, not True"),
        (CLEAN.replace("steps = 100", ""), "steps is missing"),
        (
            CLEAN.replace("PPO", "A2C"),
            "algorithm.name: a learner is one of .*'FVI' or module:Class, not 'A2C'",
        ),
        (CLEAN.replace('name = "PPO"', ""), "algorithm.name is missing"),
        (CLEAN + 'device = "auto"', "device belongs at the top of the config"),
        (CLEAN + "buffer_size = 5", "unknown key 'buffer_size'"),
        (CLEAN + "imitation = {}", "unknown key 'imitation'"),
        (CLEAN + "hidden = [8, 0]", "algorithm.hidden.1: .*not 0"),
        ("version = 2\n" + CLEAN, "version: input should be 1, not 2"),
    ],
)
def test_a_mistake_is_named(content, cause):
    with pytest.raises(ValueError, match=f"^c.toml: .*{cause}"):
        read(content)


def test_a_mangled_config_is_read_or_explained(data):
    whole = (data / "config-1.toml").read_bytes()
    pieces = st.binary(max_size=5) | st.sampled_from([b"[", b"]", b"{}", b"[[1]]", b".x", b"-"])

    def outcome(content):
        try:
            return read(content)
        except ValueError as error:
            return str(error)

    @given(st.integers(0, len(whole)), st.integers(0, 8), pieces)
    def check(place, length, junk):
        result = outcome(whole[:place] + junk + whole[place + length :])
        assert isinstance(result, Config) or (result.startswith("c.toml: ") and "\n" not in result)

    check()


@pytest.mark.parametrize("name", ["tetris"])
def test_the_lanes_take_the_variations_in_turn(name):
    def levels(*variations):
        given = {"num_envs": 5, "options": {"level": 2}, "variations": list(variations)}
        config = Config(steps=1, algorithm={"name": "FastPPO"}, **given)
        envs = config.training_envs(lambda lanes, **options: make_envs(name, lanes, options))
        envs.reset(seed=0)
        return envs.episode_stats()["level"].tolist()

    assert levels({"Level": 7}, {}, {"piece_weights": [1, 2, 3, 4, 5, 6, 7]}) == [7, 2, 2, 7, 2]
    for wrong, cause in (([{}] * 6, "6 variations"), ([{"obs_type": "board"}], "obs_type")):
        with pytest.raises(ValueError, match=cause):
            levels(*wrong)
