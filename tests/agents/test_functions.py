import io
import itertools
import json
import pickle
import re
import shlex
import sys
import types
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import igroteka_agents as agents
from igroteka.mistakes import Mistake
from igroteka_agents import progress
from igroteka_agents.cli import main
from igroteka_agents.envs import declaration
from igroteka_agents.media import video
from igroteka_agents.media.marks import MOST_MARKS, marks
from igroteka_agents.runs.clock import read_times

SHORT = """
steps = 256
num_envs = 4
algorithm = { name = "FastPPO", n_steps = 16, hidden = [8] }
evaluation = { episodes = 3, curve_episodes = 2, options = { step_limit = 9 } }
"""


@pytest.fixture
def train():
    Path("short.toml").write_text(SHORT)
    usual = {"config": "short.toml", "out": "a", "pictures": False}
    return lambda **terms: agents.train("tetris-small", **usual | terms)


def test_train_gives_what_its_command_gives(train, command):
    run = train(
        seed=3, steps=np.int64(128), height=8, changes={"algorithm.gamma": 0.5}, pictures=True
    )
    Path("a").rename("by function")
    words = "--seed 3 --steps 128 --option height=8 --set algorithm.gamma=0.5 --out a"
    printed = command.json("train", "tetris-small", "--config", "short.toml", *words.split())
    assert printed == run.evaluation | {"folder": "a"}
    assert run.evaluation == json.loads(Path("a/evaluation.json").read_text())
    for name in ("policy.npz", "run.json", "play.gif"):
        assert Path("a", name).read_bytes() == Path("by function", name).read_bytes()
    assert (run.folder, run.policy) == (Path("a"), str(Path("a/policy.npz")))
    assert re.search(
        "<table>.*trained.*</table>.*<img", pickle.loads(pickle.dumps(run))._repr_html_()
    )
    assert agents.evaluate("tetris-small", run, 1, height=8)["policy"] == "a"


@pytest.mark.parametrize("name", ["kombat"])
def test_selfplay_and_tournament_give_what_their_commands_give(name, command, data):
    league = agents.selfplay(name, 256, 1, "a", config=data / "league-1.toml", pictures=False)
    words = "--config", data / "league-1.toml", "--steps", 256, "--seed", 1, "--out", "b"
    printed = command.json("selfplay", name, *words)
    assert printed["results"] == league.evaluation["results"]
    assert Path(league.policy).read_bytes() == Path("b/policy.npz").read_bytes()
    assert read_times(league.folder)[-1][0] == 256

    result = agents.tournament(name, ["easy", league], matches=4, seed=2, step_limit=30)
    words = ["tournament", name, "easy", "a", "--matches=4", "--seed=2", "--option=step_limit=30"]
    assert (command.json(*words), command.text(*words)) == (result, f"{result}\n")
    assert result._repr_html_().count("<table>") == 2
    named = agents.tournament(name, {"x": "easy", "y": league}, 4, 2, out="m.png", step_limit=30)
    assert named["scores"]["x"]["y"] == result["scores"]["easy"]["a"]
    assert Path("m.png").exists()


def test_watch_gives_what_its_command_gives(command):
    rollout = agents.watch("tetris-small", "random", seed=4)
    for name in ("a.html", "a.gif"):
        words = "watch", "tetris-small", "--policy", "random", "--seed", 4, "--out", name
        assert command.json(*words) == rollout.summary
        rollout.save(f"same-{name}")
        assert Path(name).read_bytes() == Path(f"same-{name}").read_bytes()


@pytest.mark.parametrize("name", ["kombat"])
def test_a_page_names_the_bot_and_the_agents_side(name):
    agents.watch(name, "easy", steps=1, out="a.html", seat="right", opponent="idle")
    assert re.search(
        'easy against idle on kombat.*"side":"right"', Path("a.html").read_text(), re.S
    )


def test_a_rollout_shows_the_one_episode_that_was_played():
    choices = itertools.count()
    rollout = agents.watch("tetris-small", lambda _: lambda *_: np.array([next(choices) % 7]), 0)
    assert rollout._repr_html_() == rollout._repr_html_()
    assert next(choices) == rollout.summary["steps"]


def test_a_callback_sees_every_update_and_may_end_training(train):
    seen = []
    run = train(callback=lambda update: seen.append(update) or update.steps < 128)
    assert [update.steps for update in seen] == [64, 128]
    assert "train/approx_kl" in seen[0].figures
    assert run.evaluation["steps"] == 128
    with pytest.raises(Mistake, match="call policy"):
        seen[0].policy()
    assert ".png" not in str(run)
    seen[-1].policy().save("copy.npz")
    assert Path("copy.npz").read_bytes() == Path(run.policy).read_bytes()
    assert train(resume=True, callback=seen.append).evaluation["steps"] == seen[-1].steps == 256
    steps, seconds = np.transpose(read_times(run.folder))
    assert steps.tolist() == [0, 64, 128, 192, 256]
    assert (np.diff(seconds) > 0).all()


def test_a_slip_in_a_callback_or_ctrl_c_loses_no_work(train, press_ctrl_c):
    with pytest.raises(ZeroDivisionError):
        train(callback=lambda _: 1 / 0)
    with pytest.raises(KeyboardInterrupt, match="out='a' and resume=True"):
        train(resume=True, callback=lambda _: press_ctrl_c())
    assert sorted(file.name for file in Path("a/checkpoints").iterdir()) == ["128.npz", "64.npz"]


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: agents.train("tetris", steps=0), "steps"),
        (lambda: agents.train("tetris", stepz=1), "stepz"),
        (lambda: agents.train("tetris", out=3), "expected the path"),
        (lambda: agents.train("tetris", callback=3), "callback must be a function"),
        (lambda: agents.train("tetris", changes=["a"]), "changes must be like"),
        (lambda: agents.selfplay("tetris"), "player"),
        (lambda: agents.tournament("kombat", "hard"), "a list of policies"),
        (lambda: agents.tournament("kombat", ["easy", "hard"], "4"), "matches"),
        (lambda: agents.watch("tetris", seed=-1), "seed"),
        (lambda: agents.watch("tetris", out="a.txt"), "must end in .html"),
        (lambda: agents.watch("tetris", out="a.html", steps=10**9), "at most 20,000 steps"),
        (lambda: agents.compare(), "at least one"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(call, complaint):
    with pytest.raises(Mistake, match=complaint):
        call()
    assert not any(Path().iterdir())


@given(st.lists(st.sampled_from([0.0, 0.01, 1, -5, 0.3]), max_size=300))
def test_marks_are_few_and_lie_on_the_most_unusual_rewards(rewards):
    marked = {x: mark["kind"] for x, mark in marks(np.array(rewards), {}, False).items()}
    assert len(marked) <= MOST_MARKS
    for step, kind in marked.items():
        assert kind == ("gain" if rewards[step - 1] > 0 else "loss")
    if rewards.count(-5) == 1 and len(rewards) > 2:
        assert marked[rewards.index(-5) + 1] == "loss"


def test_deaths_are_marked_and_a_steady_reward_is_not():
    deaths = {"deaths": np.array([0, 0, 1, 1, 2]), "frags": np.arange(5)}
    assert marks(np.ones(4), deaths, ended=True) == {
        2: {"kind": "death", "words": "a death"},
        4: {"kind": "death", "words": "a death; the end"},
    }


def test_equal_rewards_are_marked_all_over_the_episode_and_so_are_achievements():
    found = marks(
        np.tile([0, 0, 1], 153),
        {"achievement_build_boat": np.minimum(np.arange(460) // 200, 1)},
        False,
    )
    assert found.pop(200) == {"kind": "achievement", "words": "build boat"}
    assert (len(found), min(found), max(found)) == (MOST_MARKS, 3, 459)


@pytest.mark.parametrize(
    ("name", "action", "words"),
    [
        ("tetris", [3], "rotate"),
        ("kombat", [0, 0, 1, 0, 0], "stand still"),
        ("kombat", [1, 2, 1, 1, 3], "run forward, strafe right, fire, take the shotgun"),
        ("bullet-hell", [2, 1, 0, 1], "move up-right, focused, bomb"),
        (
            "fleet-battle",
            [1, 0, 0, 2, *[0] * 8, 1, 2],
            "infect; spend 50% on lancers, 25% on darts",
        ),
        ("fleet-battle", [0] * 14, "pass; buy nothing"),
        ("fleet-duel", [0] * 12, "spend alike on all ships"),
    ],
)
def test_a_game_says_its_action_in_words(name, action, words):
    assert declaration(name).in_words(action) == words


def test_even_noise_leaves_half_a_minute_room_under_5_mb():
    noise = np.random.default_rng(0).integers(0, 256, (30, 240, 320, 3), np.uint8)
    frames = enumerate(itertools.islice(itertools.cycle(noise), 240))
    assert len(video.seekable_mp4(frames, 8, mostly_still=False)) * 4 / 3 < 4.6e6


def test_a_log_gets_whole_lines(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    with progress.progress_bar("work", 4, "steps", True) as bar:
        for _ in range(4):
            bar.update()
    logged = capsys.readouterr().err
    assert "\r" not in logged
    assert re.findall(r"^work: (\d+)%, \d/4 steps", logged, re.MULTILINE)[:4] == [
        "25",
        "50",
        "75",
        "100",
    ]


def test_a_terminal_gets_one_line_and_a_notebook_one_output(monkeypatch):
    terminal, shown = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})(), []
    monkeypatch.setattr(sys, "stderr", terminal)
    output = types.SimpleNamespace(update=lambda forms, raw: shown.append(forms["text/html"]))
    ipython = types.SimpleNamespace(
        get_ipython=lambda: types.SimpleNamespace(kernel=None),
        display=types.SimpleNamespace(display=lambda *_, **__: output),
    )
    for _ in range(2):
        with progress.progress_bar("<b>", 4, "steps", True) as bar:
            bar.update(4)
        monkeypatch.setitem(sys.modules, "IPython", ipython)
    assert (terminal.getvalue()[0], terminal.getvalue().count("\n")) == ("\r", 1)
    assert shown[-2].startswith('<progress value="4" max="4"></progress> &lt;b&gt;: 100%')
    assert shown[-1] == ""


@pytest.mark.parametrize("word", main.commands)
def test_every_commands_help_has_an_example_that_it_understands(word, command):
    lines = command.text(word, "--help").partition("For example:")[2].strip().splitlines()
    assert lines
    for _, name, *words in map(shlex.split, lines):
        assert main.commands[name].callback is main.commands[word].callback
        main.commands[name].make_context(name, words)


def test_evaluate_takes_options_as_a_table_too():
    result = agents.evaluate("tetris-small", "random", 1, options={"height": 6}, step_limit=8)
    assert result["changed_options"] == {"height": 6, "step_limit": 8}
