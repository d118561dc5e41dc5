import itertools
import json
import shutil
from pathlib import Path
from signal import SIGTERM, raise_signal
from types import SimpleNamespace

import numpy as np
import pytest
from stable_baselines3 import PPO
from threadpoolctl import threadpool_info, threadpool_limits

from igroteka.engine.batch import Batch
from igroteka_agents.league import selfplay
from igroteka_agents.league.config import LEAGUE
from igroteka_agents.league.pool import Pool
from igroteka_agents.league.results import Ledger
from igroteka_agents.policies.files import read_policy

SELFPLAY = ("selfplay", "kombat", "--out", "run")
BOTS = {"idle", "random", "easy", "medium", "hard"}


class Killed(BaseException):
    pass


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr(selfplay.League, "pictures", lambda _: {})


def weights(path):
    return np.concatenate([x.ravel() for x in read_policy(Path(path)).weights().arrays.values()])


def snapshot_steps():
    return [snapshot.steps for snapshot in Ledger.load(Path("run")).snapshots]


def test_a_league_fills_its_folder_and_is_a_player(command, config):
    result = command.run(*SELFPLAY, *config("time_share = 0", "time_share = 1"), "--json")
    report, table = json.loads(result.stdout), Ledger.load(Path("run"))
    assert snapshot_steps() == [0, 128, 256, 384, 512]
    assert set(report["results"]) == BOTS | {"snapshots/128.npz"}
    assert set(table.snapshots[2].results) == BOTS | {"snapshots/128.npz"}
    assert report["elo"] == table.ratings()["snapshots/512.npz"]
    assert any("256 steps" in line and "hard" in line for line in result.stderr.splitlines())
    assert {"rating.png", "scores.png", "model.zip"} < {each.name for each in Path("run").iterdir()}
    assert (weights("run/policy.npz") == weights("run/snapshots/512.npz")).all()
    assert (weights("run/policy.npz") != weights("run/snapshots/0.npz")).any()
    played = command.json("evaluate", "kombat", "--policy", "run", "--option", "step_limit=2")
    assert played["length"]["mean"] == 2


@pytest.mark.usefixtures("no_pictures")
def test_a_terminated_league_has_a_snapshot_and_a_finished_one_needs_no_checkpoint(
    command, config, monkeypatch
):
    with monkeypatch.context() as patch:
        train = PPO.train
        patch.setattr(PPO, "train", lambda model: (train(model), raise_signal(SIGTERM)))
        assert command.run(*SELFPLAY, *config()).exit_code == 130
    assert snapshot_steps()[-1] == Ledger.load(Path("run")).snapshots[1].steps > 0
    report, learned = command.json(*SELFPLAY, "--resume"), weights("run/policy.npz")
    shutil.rmtree("run/checkpoints")
    assert command.json(*SELFPLAY, "--resume") == report
    assert "lost its checkpoints" in command.mistake(*SELFPLAY, "--resume", "--steps", 1024)
    assert (weights("run/policy.npz") == learned).all()


@pytest.mark.usefixtures("no_pictures")
def test_bots_only_measure(command, config, monkeypatch):
    asked, ask = set(), Batch.expert_actions
    monkeypatch.setattr(
        Batch, "expert_actions", lambda batch, bot: asked.add(batch.count) or ask(batch, bot)
    )
    command.json(*SELFPLAY, *config("time_share = 0", "time_share = 1"))
    command.json("selfplay", "kombat", *config())
    assert asked == {2}  # training has 8 matches
    assert (weights("run/policy.npz") == weights("runs/kombat-selfplay/policy.npz")).all()


@pytest.mark.usefixtures("no_pictures")
def test_minutes_end_a_run_and_drive_its_schedule(command, config, monkeypatch):
    seconds, rates, train = [0.0], [], PPO.train

    def train_for_ten_seconds(model):
        train(model)
        rates.append(model.policy.optimizer.param_groups[0]["lr"])
        seconds[0] += 10

    monkeypatch.setattr(selfplay, "time", SimpleNamespace(monotonic=lambda: seconds[0]))
    monkeypatch.setattr(PPO, "train", train_for_ten_seconds)
    words = (*SELFPLAY, *config(), "--steps", 10**9)
    assert command.json(*words, "--minutes", 0.5)["seconds"] == 30
    assert command.json(*SELFPLAY, "--resume")["seconds"] == 30
    assert command.json(*SELFPLAY, "--resume", "--minutes", 1)["seconds"] == 60
    assert rates == pytest.approx(1e-3 * np.array([1, 2 / 3, 1 / 3, 1 / 2, 1 / 3, 1 / 6]), rel=1e-3)


@pytest.mark.usefixtures("no_pictures")
def test_a_kill_before_any_write_loses_no_finished_snapshot(command, config, monkeypatch):
    words, replace = (*SELFPLAY, *config("steps = 512", "steps = 256"), "--resume"), Path.replace
    words += ("--option", "step_limit=1")
    for writes in itertools.count():
        left = iter(range(writes))

        def replace_or_die(source, target, left=left):
            if next(left, None) is None:
                raise Killed
            return replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace_or_die)
            try:
                command.json(*words)
                break
            except Killed:
                pass
        finished = [f"run/snapshots/{each.stem}.npz" for each in Path("run").glob("check*/*.zip")]
        before = {name: Path(name).read_bytes() for name in finished}
        assert command.json(*words)["steps"] == 256
        assert snapshot_steps() == [0, 128, 256]
        assert {name: Path(name).read_bytes() for name in finished} == before
        assert (weights("run/policy.npz") == weights("run/snapshots/256.npz")).all()
        shutil.rmtree("run")
    assert writes > 3 * 4  # each snapshot is four files


@pytest.fixture
def old_league(data):
    shutil.copytree(data / "league-1", "run")


@pytest.mark.usefixtures("old_league")
def test_a_version_1_league_goes_on(command):
    before = Ledger.load(Path("run")).snapshots
    assert command.json(*SELFPLAY, "--resume", "--steps", 384)["steps"] == 384
    assert Ledger.load(Path("run")).snapshots[:-1] == before


@pytest.mark.usefixtures("old_league")
@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("run.json", b'"version": 1', b'"version": 9', "format version 9"),
        ("results.json", b'"version": 1', b'"version": 9', "format version 9"),
        ("results.json", b'"steps": 256', b'"steps": 255', "lacks the snapshot at 256"),
        ("snapshots/128.npz", b"PK", b"??", "128.npz: is not an Igroteka policy"),
    ],
)
def test_a_damaged_league_is_refused(command, file, old, new, complaint):
    path = Path("run", file)
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    assert complaint in command.mistake(*SELFPLAY, "--resume", "--steps", 384)


@pytest.mark.usefixtures("old_league")
def test_a_league_is_never_overwritten(command):
    shutil.rmtree("run/checkpoints")
    assert "add --resume" in command.mistake(*SELFPLAY)
    assert "seed = 0, not 1" in command.mistake(*SELFPLAY, "--resume", "--seed", 1)
    assert "lost its checkpoints" in command.mistake(*SELFPLAY, "--resume", "--steps", 384)
    assert "already holds" in command.mistake("exploit", *SELFPLAY[1:], "--policy", "run")
    assert snapshot_steps() == [0, 128, 256]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("selfplay tetris", "player"),
        ("selfplay kombat --minutes 0", "--minutes"),
        ("selfplay kombat --minutes nan", "minutes"),
        ("selfplay kombat --option opponent=hard", "opponent"),
        ("selfplay kombat --option obs_type=pixels", "obs_type"),
        ("exploit kombat --policy nobody", "there is no policy"),
    ],
)
def test_a_mistake_leaves_nothing(command, config, words, complaint):
    assert complaint in command.mistake(*words.split(), *config())
    assert not Path("runs").exists()


def test_the_shipped_player_fits_in_a_megabyte():
    selfplay.League(LEAGUE.plan("kombat")).learner.policy().save(Path("policy.npz"))
    assert Path("policy.npz").stat().st_size < 10**6


@pytest.mark.usefixtures("no_pictures")
def test_opponents_are_computed_on_one_thread(command, config, monkeypatch):
    threads, line_up = set(), Pool.line_up

    def counting(*arguments):
        threads.update(x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas")
        line_up(*arguments)

    monkeypatch.setattr(Pool, "line_up", counting)
    with threadpool_limits(2, "blas"):
        command.json(*SELFPLAY, *config(), "--steps", 1, "--torch-threads", 2)
    assert threads == {1}


@pytest.mark.usefixtures("no_pictures")
@pytest.mark.parametrize("network", ["memory = 0", "memory = 4"])
def test_fast_ppo_joins_a_league_resumes_and_exploits(command, config, network):
    fast = config('name = "PPO"', f'name = "FastPPO"\n{network}')
    assert command.json(*SELFPLAY, *fast, "--steps", 256)["steps"] == 256
    assert command.json(*SELFPLAY, "--resume", "--steps", 384)["steps"] == 384
    assert snapshot_steps() == [0, 128, 256, 384]
    assert (weights("run/policy.npz") != weights("run/snapshots/256.npz")).any()
    assert set(Ledger.load(Path("run")).form.values()) <= {0.5}  # the matches are too short to win
    assert command.json("exploit", "kombat", "--policy", "run", *fast, "--steps", 1)["steps"] == 128


def test_an_exploiter_reports_its_score_with_its_budget(command, config, in_room):
    words = ("exploit", "kombat", "--policy", "random", "--steps", 384, "--out", "run")
    report = command.json(*words, *config(), *in_room)
    rematch = command.json("tournament", "kombat", "run", "random", "--matches", 4, *in_room)
    assert report["steps"] == 384
    assert report["score"] == rematch["scores"]["run"]["random"]
    assert json.loads(Path("run/evaluation.json").read_text()) | {"folder": "run"} == report
    assert Path("run/curve.png").exists()
    assert "another --out" in command.mistake(*words)
