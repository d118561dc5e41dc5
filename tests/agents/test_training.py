import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image
from sb3_contrib import MaskablePPO

from igroteka_agents import evaluate
from igroteka_agents.runs.folder import claim, fresh_folder, numbered_folders
from igroteka_agents.runs.run import Run
from igroteka_agents.runs.training import Training

both_learners = pytest.mark.parametrize("learner", ["MaskablePPO", "FastPPO"])


@pytest.fixture
def learner():
    return "MaskablePPO"


@pytest.fixture
def config(edited, learner):
    def write(*change):
        path = Path(edited("config-1.toml", "c.toml", *change))
        path.write_text(path.read_text().replace("MaskablePPO", learner))
        return path.name

    return write


@pytest.fixture
def train(config):
    return "train", "tetris-small", "--config", config()


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@both_learners
def test_a_run_learns_and_fills_its_folder(command, train, learner):
    output = command.text(*train, "--steps", 4096)
    folder = Path("runs/tetris-small")
    report = json.loads((folder / "evaluation.json").read_text())
    assert list(report["players"]) == ["random", "expert", "trained"]
    assert all(f"\n{player} " in output for player in report["players"])
    record = json.loads((folder / "run.json").read_text())
    assert (record["config"]["steps"], record["config"]["algorithm"]["gamma"]) == (4096, 0.99)
    assert "torch" in record["versions"]
    assert any((folder / "tensorboard").glob("events.*"))
    with Image.open(folder / "curve.png") as curve, Image.open(folder / "play.gif") as gif:
        assert (curve.format, gif.n_frames) == ("PNG", 13)
    model = "model.zip" if learner == "MaskablePPO" else "policy.npz"
    assert (folder / "model.zip").exists() == (model == "model.zip")
    played = [
        evaluate("tetris-small", spec, 20, step_limit=100)["stats"]["lines"]["mean"]
        for spec in (folder, folder / model, "random")
    ]
    assert played[0] == played[1] > 10 > played[2]


@both_learners
def test_a_seed_gives_one_policy_and_each_run_its_own_folder(command, train):
    folders = [command.json(*train, "--seed", seed)["folder"] for seed in (1, 1, 2)]
    assert folders == ["runs/tetris-small", "runs/tetris-small-2", "runs/tetris-small-3"]
    first, same, other = (Path(folder, "policy.npz").read_bytes() for folder in folders)
    assert first == same != other


@pytest.mark.parametrize(
    "algorithm",
    ['name = "PPO"\nn_steps = 16\nsamples = true', 'name = "DQN"\nbuffer_size = 500\nn_steps = 3'],
)
def test_other_algorithms_train_and_resume(command, algorithm):
    Path("c.toml").write_text(
        "steps = 128\nnum_envs = 4\noptions = { step_limit = 9 }\nevaluation = { episodes = 2 }\n"
        f"[algorithm]\nhidden = [8]\nfinal_learning_rate = 0\n{algorithm}"
    )
    assert command.json("train", "tetris", "--config", "c.toml")["steps"] == 128
    before = Path("runs/tetris/policy.npz").read_bytes()
    assert command.json("train", "tetris", "--resume", "--steps", 384)["steps"] == 384
    assert Path("runs/tetris/policy.npz").read_bytes() != before


def test_a_run_is_never_overwritten(command, train):
    report = command.json(*train, "--out", "run")
    before = contents("run")
    again = (*train, "--out", "run")
    assert "already holds a run" in command.mistake(*again)
    assert "seed = 0, not 5" in command.mistake(*again, "--resume", "--seed", 5)
    assert "options.height = None" in command.mistake(*again, "--resume", "--option", "height=8")
    assert "holds a run of" in command.mistake("train", "tetris", "--out", "run", "--resume")
    with claim(Path("run"), resume=True):
        assert "in use by another trainer" in command.mistake(*again, "--resume")
    assert command.json(*again, "--resume") == report
    assert contents("run") == before


def test_other_things_are_never_overwritten(command, train):
    for resume in ([], ["--resume"]):
        assert "neither empty nor a run" in command.mistake(*train, "--out", ".", *resume)
        assert "not a folder" in command.mistake(*train, "--out", "c.toml", *resume)
        assert "cannot write" in command.mistake(*train, "--out", "c.toml/run", *resume)
    assert list(Path().iterdir()) == [Path("c.toml")]


def test_the_newest_folder_has_the_highest_number():
    assert numbered_folders("tetris") == []
    for name in ("tetris-9", "tetris-small-20"):
        Path("runs", name).mkdir(parents=True)
    assert fresh_folder("tetris") == Path("runs/tetris-10") == numbered_folders("tetris")[0]


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("step_limit = 30", "step_limt = 30", "unknown option 'step_limt'"),
        ("step_limit = 12", "height = 99", "height must be"),
        ("step_limit = 12", 'obs_type = "board"', "evaluation.options do not suit"),
        ("step_limit = 30", 'obs_type = "board"', "a row of features for each action"),
        ("batch_size = 64", "batch_size = 100", "batch_size must divide"),
    ],
)
def test_a_config_that_cannot_work_leaves_nothing(command, config, before, after, cause):
    assert cause in command.mistake("train", "tetris-small", "--config", config(before, after))
    assert not Path("runs").exists()


@both_learners
def test_divergence_is_named_and_leaves_no_policy(command, config):
    file = config("learning_rate = 0.02", "learning_rate = 1e30")
    assert "has diverged" in command.mistake("train", "tetris-small", "--config", file)
    assert not Path("runs/tetris-small/policy.npz").exists()


def test_an_extension_keeps_the_result_until_it_saves_and_keeps_a_users_model(
    command, train, monkeypatch
):
    command.json(*train)
    folder, longer = Path("runs/tetris-small"), (*train, "--resume", "--steps", 1024)
    report = (folder / "evaluation.json").read_text()
    with monkeypatch.context() as patch:
        patch.setattr(Run, "checkpoint", crash)
        assert command.run(*longer).exit_code == 130
    assert (folder / "evaluation.json").read_text() == report

    MaskablePPO.load(folder / "model.zip").save(folder / "model.zip")
    mine = (folder / "model.zip").read_bytes()
    assert "kept as runs/tetris-small/model-kept.zip" in command.run(*longer).stderr
    assert command.json(*train, "--resume", "--steps", 1536)["steps"] == 1536
    assert [file.read_bytes() for file in folder.glob("model-*")] == [mine]
    assert "has done 1,536 steps already" in command.run(*longer).stderr


def test_a_sweep_refuses_a_value_that_is_given_twice(command):
    for flags in ("--set options.height=5,6 --option height=8", "--set steps=8,9 --steps 7"):
        assert "is given twice" in command.mistake("sweep", "tetris-small", *flags.split())


def crash(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    "stage", [(Run, "write_record"), (Run, "_train"), (Run, "checkpoint"), (Training, "_film")]
)
@both_learners
def test_a_run_stopped_at_any_stage_resumes(command, train, monkeypatch, stage):
    with monkeypatch.context() as patch:
        patch.setattr(*stage, crash)
        assert command.run(*train).exit_code == 130
    leftover = Path("runs/tetris-small/.0123456789abcdef.partial")
    leftover.write_text("half a file")
    report = command.json(*train, "--resume")
    assert (report["folder"], report["steps"]) == ("runs/tetris-small", 512)
    assert not leftover.exists()


@both_learners
def test_ctrl_c_saves_after_the_current_update(command, train, monkeypatch, press_ctrl_c):
    def interrupted_update(run):
        if run.learner.steps == 128:
            press_ctrl_c()
        return Run.update(run)

    monkeypatch.setattr(Training, "update", interrupted_update)
    result = command.run(*train, "--out", "run")
    assert result.exit_code == 130
    assert "igroteka train tetris-small --out run --resume" in result.stderr
    (saved,) = Path("run/checkpoints").iterdir()
    assert saved.stem == "256"
    saved.write_text("damaged")
    assert "delete it" in command.mistake("train", "tetris-small", "--out", "run", "--resume")


@both_learners
def test_a_killed_trainer_frees_its_folder_and_its_work_is_kept(command, config):
    file = config("steps = 512", "steps = 100_000_000\ncheckpoint_seconds = 0")
    train = ("train", "tetris-small", "--out", "run")
    trainer = subprocess.Popen([sys.executable, "-m", "igroteka_agents", *train, "--config", file])
    try:
        while not Path("run/checkpoints").exists() or _saved_steps() < 256:
            assert trainer.poll() is None
            time.sleep(0.02)
        assert "in use by another trainer" in command.mistake(*train, "--resume")
    finally:
        trainer.kill()
        trainer.wait()
    saved = _saved_steps()
    report = command.json(*train, "--resume", "--steps", saved + 128)
    assert report["steps"] == saved + 128
    assert [steps for steps, _ in report["curve"]["held_out"]] == [saved + 128]


def _saved_steps():
    return max((int(file.stem) for file in Path("run/checkpoints").glob("[0-9]*")), default=0)
