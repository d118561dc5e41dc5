import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from igroteka.registry import TASKS
from igroteka.viewer import window
from igroteka.viewer.screen import Keys
from igroteka_agents import evaluate
from igroteka_agents.cli import evaluate as evaluate_command
from igroteka_agents.evaluation.replays import Replay
from igroteka_agents.media import rollouts
from igroteka_agents.speed import measures


@pytest.fixture
def no_display(monkeypatch):
    def refuse():
        raise window.NoDisplay("cannot open a window: there is no display")

    monkeypatch.setattr(window, "_start_pygame", refuse)


def test_list_shows_spaces_and_options(command):
    tasks = {task["name"]: task for task in command.json("list")["tasks"]}
    assert list(tasks) == list(TASKS)
    assert tasks["tetris-small"]["options"]["height"]["default"] == 10
    assert "float32 (360,)" in command.text("list", "TetrisSmall-v0")


def test_evaluate_prints_what_the_function_returns(command):
    words = ["evaluate", "tetris", "--policy", "random", "--episodes", 5, "--seed", 3]
    words += ["--option", "reward=score", "--option", "level=2", "--option", "preview=True"]
    expected = evaluate("tetris", "random", 5, 3, reward="score", level=2, preview=True)
    assert command.json(*words) == expected
    assert f"{expected['stats']['pieces']['mean']:.3g}" in command.text(*words)


def test_a_script_prints_only_json_even_if_the_policy_talks():
    Path("talker.py").write_text(
        "print('hello')\ndef make(envs): return lambda o, masks, s: masks.argmax(axis=1)\n"
    )
    script = Path(__file__).parents[2] / "scripts/evaluate.py"
    words = ["tetris-small", "--policy", "talker:make", "--episodes", "1", "--json"]
    output = subprocess.check_output([sys.executable, script, *words])
    assert json.loads(output)["episodes"] == 1


def test_a_fault_in_a_users_policy_keeps_its_traceback(command):
    Path("faulty.py").write_text("def make(envs):\n    return {}['weights']\n")
    with pytest.raises(KeyError, match="weights") as caught:
        command.run("evaluate", "tetris", "--policy", "faulty:make")
    assert caught.traceback[-1].path.name == "faulty.py"


@pytest.mark.parametrize("fault", [lambda: np.zeros(2) + np.zeros(3), lambda: len(1)])
def test_a_bug_of_ours_is_not_called_the_users_mistake(command, monkeypatch, fault):
    monkeypatch.setattr(evaluate_command, "evaluate", lambda *_, **__: fault())
    with pytest.raises((ValueError, TypeError)):
        command.run("evaluate", "tetris", "--policy", "random")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("trian", "No such command 'trian'"),
        ("evaluate tetris", "Missing option '--policy'"),
        ("evaluate tetriss --policy random", "did you mean 'tetris'"),
        ("evaluate tetris --policy random --episodes 0", "--episodes"),
        ("evaluate tetris --policy random --json --option level", "expected KEY=VALUE"),
        ("evaluate tetris --policy random --option levl=1", "did you mean 'level'"),
        ("train tetris --config absent.toml", "absent.toml: cannot be read"),
        ("watch tetris --out game.avi --record game.npz", "must end in .html, .gif or .mp4"),
        ("watch tetris --out absent/game.gif", "there is no folder absent"),
        ("watch tetris --out a.gif --record a.gif", "both name a.gif"),
        ("watch tetris --out a.gif --record .", "not a plain file"),
        ("watch tetris --option render_mode=ansi", "render_mode cannot be set"),
        ("watch tetris --record game.npz", "there is no display"),
        ("play tetris --record game.npz", "there is no display"),
        ("replay absent.npz", "absent.npz: cannot be read"),
        ("speed tetris --option obs_type=pixels", "obs_type must be"),
    ],
)
@pytest.mark.usefixtures("no_display")
def test_a_mistake_gets_one_line_and_leaves_nothing(command, words, cause):
    assert cause in command.mistake(*words.split())
    assert command.run(*words.split()).stderr.count("\n") == 1
    assert not any(Path().iterdir())


def test_gymnasiums_rewording_is_undone(command):
    assert command.mistake("play", "tetris", "--option", "level=high").endswith("not 'high'")


@pytest.mark.parametrize(
    ("module", "words", "extra"),
    [
        ("sb3_contrib", "train tetris --config sb3/tetris", "train"),
        ("threadpoolctl", "train tetris", "train"),
        ("av", "watch tetris --out a.mp4", "render"),
    ],
)
def test_a_missing_extra_is_named(command, monkeypatch, module, words, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"[{extra}]" in command.mistake(*words.split())
    assert not any(Path().iterdir())


def test_watch_shows_the_episode_that_evaluate_and_replay_play(command):
    words = ("tetris-small", "--policy", "random", "--seed", 4)
    watched = command.json("watch", *words, "--out", "a.gif", "--record", "a.npz")
    episode = command.json("evaluate", *words, "--episodes", 1)["per_episode"][0]
    assert (watched["stats"], watched["steps"]) == (episode["stats"], episode["length"])
    assert command.json("replay", "a.npz", "--out", "b.gif")["stats"] == episode["stats"]
    assert Path("a.gif").read_bytes() == Path("b.gif").read_bytes()


def test_a_long_episode_is_cut_short_in_a_file(command, monkeypatch):
    monkeypatch.setattr(rollouts, "FILE_SECONDS", 1)
    watched = command.json("watch", "tetris-placement", "--policy", "expert", "--out", "a.gif")
    with Image.open("a.gif") as gif:
        assert (watched["steps"], watched["ended"], gif.n_frames) == (10, False, 11)
    assert "--steps" in command.text("watch", "tetris-placement", "--out", "a.gif")


def test_closing_the_window_ends_watching(command, monkeypatch):
    shown = itertools.count()
    monkeypatch.setattr(window.Window, "_wait", lambda self: next(shown) == 3 and self.close())
    assert command.json("watch", "tetris")["steps"] == 3


@pytest.mark.usefixtures("no_display")
def test_without_a_display_a_replay_is_still_verified(command, data):
    assert "steps are as recorded" in command.text("replay", data / "replay-1.npz")


def test_play_records_every_game(command, monkeypatch):
    presses = iter(["space"] * 30 + ["return", "return", "space", "space"])

    def read_keys(self):
        key = next(presses, None)
        self.closed = key is None
        return Keys(pressed=[key] if key else [])

    monkeypatch.setattr(window.Window, "read_keys", read_keys)
    monkeypatch.setattr(window.Window, "_wait", lambda self: None)
    Path("game-2.npz").write_text("someone else's")
    result = command.json("play", "tetris", "--seed", 8, "--record", "game.npz")
    assert result["replays"] == ["game.npz", "game-3.npz"]
    first, second = (Replay.load(Path(file)).verify() for file in result["replays"])
    assert (first["seed"], first["difference"], second["difference"]) == (8, None, None)
    assert second["stats"] == result["stats"]
    assert result["stats"]["pieces"] == 2


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(measures, "BATCH_SIZES", (2, 4))
    monkeypatch.setattr(measures, "THREADED_BATCH_SIZES", (2,))
    monkeypatch.setattr(measures, "start_seconds", lambda _: (25.0, 1.5))


@pytest.fixture
def known_rates(monkeypatch):
    """The works run, but the reference always makes 100 steps a second, and the rest 50 and 70."""
    rates = measures.rates
    monkeypatch.setattr(measures, "rates", lambda *given: [100, 50, 70][: len(rates(*given))])


@pytest.mark.usefixtures("small_batches")
@pytest.mark.usefixtures("known_rates")
def test_speed_gives_each_result_over_its_reference(command):
    rows = command.json("speed", "tetris", "--seconds", 0.001)["results"]
    assert [row["unit"] for row in rows] == ["Y", "Y", "Y", "Y", "x CartPole", "x one thread"]
    assert [row["value"] for row in rows] == [0.7, 0.7, 0.7, 0.7, 0.5, 0.5]
    assert [row["steps_per_second"] for row in rows] == [70, 70, 70, 70, 50, 50]
    assert {row["reference"] for row in rows} == {100}
    changed = command.text("speed", "tetris", "--seconds", 0.001, "--option", "obs_type=board")
    assert "batched board" in changed
    assert "vector" not in changed


@pytest.mark.usefixtures("small_batches")
def test_speed_times_the_starts_when_asked(command):
    rows = command.json("speed", "tetris", "--seconds", 0.001, "--startup")["results"]
    assert [row["value"] for row in rows if row["unit"] == "s"] == [25, 1.5]
