"""What people put into our folders, or change there, is neither lost nor believed."""

import json
import shutil
import threading
from pathlib import Path

import pytest
from tensorboard.backend.event_processing import event_accumulator, plugin_event_accumulator

import igroteka_agents as agents
from igroteka_agents.sweeps import sweep
from igroteka_agents.workers import Workers, attempt

BRIEF = {"num_envs": 2, "evaluation.episodes": 3, "evaluation.curve_points": 0}
SWEEP = "sweep", "tetris-small", "--steps", 64, *(f"--set={k}={x}" for k, x in BRIEF.items())


def train(steps, **given):
    changes = BRIEF | {"checkpoint_seconds": 0.0}
    quiet = {"pictures": False, "progress": False}
    return agents.train("tetris-small", steps, out="run", changes=changes, **quiet, **given)


@pytest.fixture
def here(monkeypatch):
    monkeypatch.setattr(
        Workers, "spread", lambda _, work, jobs: enumerate(attempt(work, x) for x in jobs)
    )
    monkeypatch.setattr("igroteka_agents.runs.run.Run.illustrate", lambda *_: None)


def test_a_users_files_among_the_checkpoints_stay_and_are_not_resumed_from():
    train(128)
    folder = Path("run/checkpoints")
    for name in "20261229", "20261230", "1", "0128":
        shutil.copy(folder / "64.npz", folder / f"{name}.npz")
    for name in "2", "192", "99999":
        (folder / f"{name}.npz").write_text("mine")
    seen = []
    with pytest.warns(UserWarning, match=r"kept as run.checkpoints.192-kept\.npz"):
        train(320, resume=True, callback=lambda update: seen.append(update.steps))
    assert seen == [192, 256, 320]
    left = {file.stem for file in folder.iterdir()}
    assert left == {"256", "320", "20261229", "20261230", "1", "0128", "2", "192-kept", "99999"}


def test_tensorboard_shows_each_step_once_after_a_kill():
    train(8 * 64, callback=lambda update: update.steps < 2 * 64)
    shutil.copytree("run/checkpoints", "early")
    train(8 * 64, resume=True, callback=lambda update: update.steps < 6 * 64)
    shutil.rmtree("run/checkpoints")
    shutil.copytree("early", "run/checkpoints")
    Path("run/evaluation.json").unlink()
    train(8 * 64, resume=True)
    old = event_accumulator.EventAccumulator("run/tensorboard").Reload().Scalars("time/fps")
    new = plugin_event_accumulator.EventAccumulator("run/tensorboard").Reload().Tensors("time/fps")
    assert [x.step // 64 for x in old] == [x.step // 64 for x in new] == [*range(1, 9)]


@pytest.mark.parametrize(
    "edit",
    [
        lambda report: report.pop("players"),
        lambda report: report["players"].pop("trained"),
        lambda report: report.update(steps=float("inf")),
        lambda report: report.update(main_stat="other"),
        lambda report: report["curve"].update(training=[[1]]),
        lambda report: report["players"]["trained"]["stats"]["lines"].update(mean=float("nan")),
        lambda report: report["players"]["trained"]["stats"]["lines"].update(mean=9999.0),
        lambda report: report["players"]["random"]["stats"]["lines"].update(ci95="wide"),
    ],
)
def test_an_edited_report_is_refused_wherever_it_is_read(command, data, edit):
    file = Path(shutil.copytree(data / "run-1", "run"), "evaluation.json")
    edit(report := json.loads(file.read_text()))
    file.write_text(json.dumps(report))
    for words in ["compare", "run"], ["train", "tetris-small", "--resume", "--out", "run"]:
        assert "evaluation.json: is empty or damaged" in command.mistake(*words)


@pytest.mark.usefixtures("here")
def test_a_repeated_sweep_keeps_what_was_edited_and_believes_none_of_it(command):
    first = command.json(*SWEEP, "--seeds", "0-1")
    command.json(*SWEEP, "--seeds", "0-2")
    assert not [*Path("runs/sweep").glob("*kept*")]
    table, document = Path("runs/sweep/results.csv"), Path("runs/sweep/results.json")
    table.write_text(notes := table.read_text().replace(",", ";") + "my note\n")
    edited = json.loads(document.read_text())
    edited["runs"][1]["trained"] = edited["runs"][2]["trained"] = 9999
    document.write_text(json.dumps(edited))
    shutil.rmtree(edited["runs"][2]["folder"])
    assert command.json(*SWEEP, "--seeds", "0")["table"] == first["table"]
    assert table.with_stem("results-kept").read_text() == notes
    assert json.loads(document.with_stem("results-kept").read_text()) == edited


@pytest.mark.usefixtures("here")
def test_two_sweeps_at_once_get_a_folder_each(command, monkeypatch):
    results, carry_out = [], sweep.carry_out
    values = {key: [value] for key, value in BRIEF.items()}

    def run(seed, out=None):
        results.append(
            attempt(
                lambda _: sweep.sweep(["tetris-small"], [seed], values, out, Workers(), steps=64),
                None,
            )
        )

    def and_meanwhile(*given, **named):
        if threading.current_thread() is threading.main_thread():
            for arguments in (1,), (2, Path("runs/sweep")):
                (other := threading.Thread(target=run, args=arguments)).start()
                other.join()
        carry_out(*given, **named)

    monkeypatch.setattr(sweep, "carry_out", and_meanwhile)
    run(0)
    second, named, first = results
    assert (first["folder"], second["folder"]) == ("runs/sweep", "runs/sweep-2")
    assert "in use by another sweep" in named.cause
    for result in first, second:
        assert len(Path(result["folder"], "results.csv").read_text().splitlines()) == 2


def test_a_users_picture_in_a_run_and_an_edited_page_are_kept(command):
    train(64)
    Path("run/curve.png").write_text("mine")
    with pytest.warns(UserWarning, match="curve-kept"):
        train(128, resume=True)
    assert Path("run/curve-kept.png").read_text() == "mine"
    for _ in range(2):
        command.text("compare", "run", "--out", "page.html")
    Path("page.html").write_text(Path("page.html").read_text().replace("<body>", "<body>Notes"))
    assert "as Igroteka wrote it" in command.mistake("compare", "run", "--out", "page.html")
