"""No command destroys what it did not make, and every polite ending does what Ctrl-C does."""

import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from tests.abilities import needs_sent_signals, needs_signal

from igroteka_agents.interrupts import deferred_interrupt, polite_endings
from igroteka_agents.league import plots
from igroteka_agents.policies.files import pretrained_file
from igroteka_agents.runs import training
from igroteka_agents.runs.log import opened_log
from igroteka_agents.storage import writing
from igroteka_agents.sweeps.results import write_results

SHORT = """
steps = 128
num_envs = 4
checkpoint_seconds = 1e6
algorithm = { name = "FastPPO", n_steps = 16 }
evaluation = { episodes = 2, curve_points = 0, options = { step_limit = 5 } }
"""
TRAIN = "train", "tetris-small", "--config", "short.toml", "--out", "my run"


@pytest.fixture(autouse=True)
def _config(_in_a_scratch_folder):
    Path("short.toml").write_text(SHORT)


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("[!.]*") if file.is_file()}


def ended_by(number, words, once):
    """The status and the complaints of a command that gets a signal once such a file is there."""
    with subprocess.Popen(
        [sys.executable, "-m", "igroteka_agents", *words],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while not any(file.stat().st_size > 200 for file in Path().glob(once)):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            process.send_signal(number)
            told = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert "Traceback" not in told
    return process.returncode, told


@pytest.mark.parametrize("sign", ["SIGTERM", pytest.param("SIGHUP", marks=needs_signal("SIGHUP"))])
def test_training_saves_its_work_at_any_polite_ending(sign, command, monkeypatch):
    number = signal.Signals[sign]

    def observe(*_):
        signal.raise_signal(number)
        signal.raise_signal(number)  # to the process, and to its group
        return {}

    usual = signal.signal(number, signal.SIG_DFL)
    monkeypatch.setattr(training.Training, "observe", observe)
    result = command.run(*TRAIN)
    assert signal.signal(number, usual) == signal.SIG_DFL
    assert result.exit_code == 130
    assert "--out 'my run' --resume" in result.stderr
    assert Path("my run/checkpoints/64.npz").exists()


def test_only_a_second_ctrl_c_cuts_the_saving_short(press_ctrl_c):
    reached = []

    def run():
        with polite_endings(), deferred_interrupt():
            for ending in (lambda: signal.raise_signal(signal.SIGTERM), press_ctrl_c, press_ctrl_c):
                ending()
                reached.append(ending)

    with pytest.raises(KeyboardInterrupt):
        run()
    assert len(reached) == 2


@needs_sent_signals
def test_a_sweep_whose_parent_alone_is_interrupted_stops_with_a_checkpoint():
    words = "sweep", *TRAIN[1:4], "--steps", "1000000000", "--workers", "1"
    status, told = ended_by(signal.SIGINT, words, once="runs/**/events.*")
    assert (status, "give the same command again" in told) == (130, True)
    assert [file.parts[-3] for file in Path().glob("runs/**/checkpoints/*")] == ["seed-0"]


DATASET = "dataset", "tetris-small", "--policy", "random", "--episodes", "1000000", "--out", "d"


@needs_sent_signals
def test_a_terminated_dataset_leaves_nothing():
    assert ended_by(signal.SIGTERM, DATASET, once="d/**/*.hdf5")[0] == 130
    assert not list(Path("d").iterdir())


@pytest.fixture
def small_files():
    resource = pytest.importorskip("resource", reason="this system cannot limit a file's size")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    def run(work, *arguments, most):
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, usual[1]))
        try:
            return work(*arguments)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return run


def test_a_failed_write_names_its_file_and_leaves_no_part(command, small_files):
    told = small_files(command.mistake, *DATASET, most=200_000)
    assert "cannot write" in told
    assert "d/igroteka/tetris-small/random-v0" in told
    for file in ("a.gif", "a.mp4"):
        words = "watch", "tetris-small", "--steps", 60, "--seed", 0, "--out", file
        assert f"cannot write {file}: File too large" in small_files(
            command.mistake, *words, most=3000
        )
    assert "checkpoints/128.npz: File too" in small_files(command.mistake, *TRAIN, most=9000)
    with opened_log(Path("log"), 0) as log, pytest.raises(OSError, match="cannot write log/events"):
        small_files(log, {"x": 1}, 1, most=9)
    assert not list(Path().rglob("*partial*"))


def test_a_run_without_its_checkpoints_is_left_as_it_is(command):
    report = command.json(*TRAIN, "--steps", 192)
    shutil.rmtree("my run/checkpoints")
    Path("my run/.notes.partial").write_text("mine")
    kept, again = contents("my run"), ("train", "tetris-small", "--out", "my run", "--resume")
    assert command.json(*again) == report
    assert "has lost its checkpoints" in command.mistake(*again, "--steps", 999)
    assert contents("my run") == kept
    assert Path("my run/.notes.partial").exists()

    Path("my run/evaluation.json").write_text("")
    assert "evaluation.json: is empty or damaged" in command.mistake(*again)
    Path("my run/evaluation.json").unlink()
    assert "has lost its checkpoints" in command.mistake(*again)
    assert contents("my run").items() < kept.items()


def test_an_older_checkpoint_does_not_replace_a_finished_runs_results(command):
    Path("short.toml").write_text(SHORT.replace("1e6", "0"))
    report = command.json(*TRAIN)
    Path("my run/checkpoints/128.npz").unlink()
    assert command.json(*TRAIN, "--resume") == report
    assert "lost its checkpoint at 128 steps" in command.mistake(*TRAIN, "--resume", "--steps", 999)


def test_only_a_replay_is_replaced_by_a_replay_and_no_archive_by_a_picture(command):
    policy = pretrained_file("tetris-small").read_bytes()
    for name in ("mine.npz", "mine.gif", "mine.png"):
        Path(name).write_bytes(policy)
    watch = "watch", "tetris-small", "--policy", "mine.npz", "--steps", 2, "--out"
    for words in (
        (*watch, "a.gif", "--record", "mine.npz"),
        (*watch, "a.gif", "--record", "short.toml"),
        (*watch, "mine.gif"),
        ("play", "tetris", "--record", "mine.npz"),
        ("tournament", "kombat", "easy", "hard", "--out", "mine.png"),
    ):
        assert "would be replaced" in command.mistake(*words)
    assert {file.read_bytes() for file in Path().glob("mine.*")} == {policy}
    for seed in (1, 2):
        command.text(*watch, "a.gif", "--record", "game.npz", "--seed", seed)
    assert command.json("replay", "game.npz", "--check")["seed"] == 2


@pytest.mark.parametrize("file", ["results.csv", "results.json"])
def test_a_sweep_leaves_anothers_results_alone(command, file):
    Path(file).write_text('{"mine": 1}')
    assert f"{file} is not a sweep's" in command.mistake("sweep", "tetris-small", "--out", ".")
    assert {path.name for path in Path().iterdir()} == {file, "short.toml"}


def row(seed, setup="a", **fields):
    place = {"task": "t", "values": {}, "seed": seed, "folder": f"out/t/default/seed-{seed}"}
    return place | (fields or {"stat": "lines", "trained": seed, "random": 0, "setup": setup})


def test_a_sweep_keeps_the_rows_of_earlier_ones():
    write_results(Path(), [row(0), row(1), row(2, error="died")])
    result = write_results(Path(), [row(1, error="other steps"), row(2), row(3, "b")])
    assert [each["seed"] for each in result["runs"]] == [0, 1, 1, 2, 3]
    assert [(each["seeds"], each["trained"]["mean"]) for each in result["table"]] == [
        (3, 1),
        (1, 3),
    ]
    assert result == json.loads(Path("results.json").read_text())
    assert not write_results(Path(), [row(0)])["failed"]


def test_a_cell_is_never_a_formula():
    values = {"=key": "=1+1", "b": "@x", "c": -1.5}
    write_results(Path(), [row(0, error="-2+3") | {"values": values}])
    with open("results.csv") as file:
        (cells,) = csv.DictReader(file)
    assert [cells[key] for key in ("'=key", "b", "c", "error")] == ["'=1+1", "'@x", "-1.5", "'-2+3"]


def test_a_name_is_never_a_formula_or_a_terminals_command(command):
    name = "_a$x_$b\udcff.npz"
    report = {"policy": name, "steps": 9, "score": 0.5, "matches": 2, "curve": [[1, 0.5]]}
    report |= {"task": "a$b", "changed_options": {"level": name}, "seed": 0}
    plots.plot_exploiter(Path("a.png"), report)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert "\\x1b]0;x" in command.mistake("battle", "\x1b]0;x\x07")


def test_a_result_is_saved_and_printed_before_its_picture_is_drawn(command, monkeypatch):
    def fail(*_, **__):
        raise OSError("no picture")

    with monkeypatch.context() as patched:
        patched.setattr(training, "plot_curve", fail)
        result = command.run(*TRAIN, "--json")
    assert (result.exit_code, json.loads(result.stdout)["steps"]) == (2, 128)
    assert command.json(*TRAIN, "--resume") == json.loads(result.stdout)
    assert Path("my run/curve.png").exists()


def test_a_file_that_a_reader_holds_is_waited_for_as_on_windows(monkeypatch):
    replace, waits = Path.replace, []

    def when_free(source, target):
        if len(waits) < 2 or target.name == "held.json":
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    Path("held.json").write_text("old")
    monkeypatch.setattr(Path, "replace", when_free)
    monkeypatch.setattr(writing.time, "sleep", waits.append)
    writing.write_json(Path("brief.json"), 1)
    with pytest.raises(OSError, match=r"cannot replace .*held.json.* the new one is .*held-2.json"):
        writing.write_json(Path("held.json"), 2)
    texts = [Path(f"{name}.json").read_text() for name in ("brief", "held", "held-2")]
    assert texts == ["1\n", "old", "2\n"]
