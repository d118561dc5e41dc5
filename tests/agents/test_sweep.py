import csv
import json
import os
from pathlib import Path

import pytest

from igroteka_agents.cli.sweep import _parse_values
from igroteka_agents.sweeps import folder
from igroteka_agents.workers import Failure, Workers, attempt

SHORT = """
steps = 128
num_envs = 4
algorithm = { name = "PPO", n_steps = 16 }
evaluation = { episodes = 2, curve_points = 0, options = { step_limit = 5 } }
"""


def test_a_job_that_raises_or_crashes_fails_alone():
    assert dict(Workers(2).spread(int, ["1", "x"])) == {
        0: 1,
        1: Failure("ValueError: invalid literal for int() with base 10: 'x'"),
    }
    assert dict(Workers(1).spread(os._exit, [3, 4])) == dict.fromkeys(
        (0, 1), Failure("its process died")
    )


def test_a_sweep_gathers_one_table_reports_failures_and_repeats_nothing(command):
    Path("short.toml").write_text(SHORT)
    words = ["sweep", "tetris-small", "--config", "short.toml", "--seeds", "0,1", "--workers", "2"]
    words += ["--set", "algorithm.batch_size=32,5,1", "--set", "algorithm.hidden=[8]"]
    first = command.run(*words, "--json")
    result = json.loads(first.stdout)
    assert first.exit_code == 1
    assert [(row["values"], row["seeds"]) for row in result["table"]] == [
        ({"algorithm.batch_size": 32, "algorithm.hidden": [8]}, 2)
    ]
    causes = [row["error"] for row in result["failed"]]
    assert ["must divide" in cause for cause in causes] == [True, True, False, False]
    assert "algorithm.batch_size: input should be greater" in causes[2]
    with open("runs/sweep/results.csv") as file:
        assert [bool(row["trained"]) for row in csv.DictReader(file)] == [True] * 2 + [False] * 4

    kept, lost = (Path(row["folder"]) / "evaluation.json" for row in result["runs"][:2])
    stamp, report = kept.stat().st_mtime_ns, lost.read_text()
    lost.unlink()  # as after a kill
    words[words.index("algorithm.batch_size=32,5,1")] = "algorithm.batch_size=32"
    assert "tetris-small with step_limit=5 algorithm.batch_size=32" in command.text(*words)
    assert (kept.stat().st_mtime_ns, lost.read_text()) == (stamp, report)

    assert [len([*Path().rglob(name)]) for name in ("curve.png", "play.gif")] == [2, 0]
    command.text(*words, "--gifs")
    assert (len([*Path().rglob("play.gif")]), kept.stat().st_mtime_ns) == (2, stamp)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["tetris", "--set", "algorithm.gama=1"], "did you mean 'gamma'"),
        (["tetris", "--set", "steps.x=1"], "steps is not a table"),
        (["tetris", "--seeds", "a"], "expected seeds such as"),
        (["tetris", "--seeds", "1,1"], "given twice"),
        (["tetriss"], "did you mean 'tetris'"),
    ],
)
def test_a_sweep_that_cannot_start_is_refused_and_writes_nothing(command, words, complaint):
    assert complaint in command.mistake("sweep", *words)
    assert not Path("runs").exists()


def test_values_are_split_outside_brackets_and_quotes():
    parsed = _parse_values(None, None, ('a={"x":1,"y":[2,3]},lines,"p,q", 1e-3,True',))
    assert parsed == {"a": [{"x": 1, "y": [2, 3]}, "lines", "p,q", 0.001, True]}


@pytest.fixture
def wordy_sweep(monkeypatch):
    """Two runs whose values differ only at the end of a long name."""
    monkeypatch.setattr(
        Workers, "spread", lambda _, work, jobs: enumerate(attempt(work, job) for job in jobs)
    )
    Path("short.toml").write_text(SHORT.replace("PPO", "FastPPO"))
    values = "learning_rate=0.00123456789", "gae_lambda=0.987654321", "gamma=0.5,0.6"
    flags = "--config=short.toml", "--seeds=0", "--out=out"
    return "sweep", "tetris-small", *flags, *(f"--set=algorithm.{value}" for value in values)


def test_long_values_get_short_folders_of_their_own(command, wordy_sweep):
    names = [Path(run["folder"]).parent.name for run in command.json(*wordy_sweep)["runs"]]
    assert [len(name) for name in set(names)] == [folder.LONGEST_NAME] * 2
    assert names[0].startswith("learning_rate=0.00123456789,")
    assert "choose another --out" in command.mistake(*wordy_sweep, "--steps=256")


def test_a_sweep_from_before_names_were_cut_goes_on(command, wordy_sweep, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(folder, "LONGEST_NAME", 255)
        first = command.json(*wordy_sweep)
    kept, lost = (Path(run["folder"], "evaluation.json") for run in first["runs"])
    assert kept.parts[2] == "learning_rate=0.00123456789,gae_lambda=0.987654321,gamma=0.5"
    stamp = kept.stat().st_mtime_ns
    lost.unlink()
    assert command.json(*wordy_sweep) == first
    assert (kept.stat().st_mtime_ns, lost.exists()) == (stamp, True)
    assert "choose another --out" in command.mistake(*wordy_sweep, "--steps=256")
