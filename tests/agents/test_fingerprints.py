"""Results that another game or other code has made are neither reused nor pooled."""

import dataclasses
import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import igroteka_agents as agents
from igroteka import registry
from igroteka.fleet_battle.rules import raid
from igroteka.mistakes import BadValue
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.envs import game_folder, make_envs
from igroteka_agents.fingerprints import released
from igroteka_agents.fingerprints.fingerprint import Fingerprint
from igroteka_agents.runs.likeness import fingerprint_of
from igroteka_agents.runs.plan import plan_training
from igroteka_agents.workers import Workers, attempt

pytestmark = pytest.mark.usefixtures("own_folder")

LEARNER = """
import functools
RATE, SIZES, calls = 0.1, {"hidden": [8]}, []

class Net:
    width = 4
    def forward(self):
        return 1

@functools.cache
def helper(scale=2):
    return scale * Net().forward()

def learn(make_envs, steps, seed):
    from tools import tool
    calls.append((RATE, SIZES, helper(), tool(), seed in {3, 4}))
    return "random"

def unrelated():
    return 5
"""
GAME = """
import numpy as np
import igroteka
from igroteka import kit

PAY = 1

class Coin(kit.GameState):
    tosses: int

@kit.compiled
def reset(game, world):
    game.tosses = 0

@kit.compiled
def step(game, world, actions):
    game.tosses += 1
    game.over = game.tosses == 4
    return float(PAY * (kit.random_below(game, 2) == actions[0, 0]))

@kit.compiled
def observe(game, world, seat, out):
    out[0] = game.tosses / 4

igroteka.register(kit.Task(
    id="mine/Coin-v0", state=Coin, reset=reset, step=step, actions=("heads", "tails"),
    observations=kit.Observation.of_array(observe, 1),
))
"""
SHORT = "--steps 64 --set num_envs=2 --set evaluation.episodes=8 --set evaluation.curve_points=0"
CELL = "num_envs=2,episodes=8,curve_points=0"
SWEEP = ["sweep", "coin:mine/Coin-v0", *SHORT.split()]


def write(module, text, before="", after=""):
    """As a new process would find it."""
    assert before in text
    Path(f"{module}.py").write_text(text.replace(before, after))
    sys.modules.pop(module, None)


@pytest.fixture
def here(monkeypatch):
    """The folders that a sweep trains, in this process."""
    folders = []

    def spread(_, work, jobs):
        folders.extend(job.plan.folder for job in jobs)
        return enumerate(attempt(work, job) for job in jobs)

    monkeypatch.setattr(Workers, "spread", spread)
    return folders


@pytest.fixture
def benchmark(monkeypatch):
    problem = dataclasses.replace(PROBLEMS["fleet-market"], steps=1000, episodes=4)
    monkeypatch.setitem(PROBLEMS, "fleet-market", problem)
    usual = {"tasks": "fleet-market", "progress": False}
    return lambda learn=None, **given: agents.benchmark(learn, **usual | given)


@pytest.mark.parametrize(
    ("module", "before", "after", "part"),
    [
        ("mine", "0.1", "0.2", r"mine\.RATE"),
        ("mine", "[8]", "[9]", r"mine\.SIZES"),
        ("mine", "width = 4", "width = 5", r"mine\.Net\.width"),
        ("mine", "return 1", "return 2", r"mine\.Net\.forward"),
        ("mine", "scale=2", "scale=3", r"mine\.helper"),
        ("mine", "{3, 4}", "{3, 5}", r"mine\.learn"),
        ("tools", "7", "8", r"tools\.tool"),
        ("mine", "return 5", "return 6", None),
        ("mine", "seed):\n", 'seed):\n    """Words."""\n\n    # more\n', None),
    ],
)
def test_a_benchmarks_folder_is_only_for_the_code_that_made_it(
    benchmark, module, before, after, part
):
    texts = {"mine": LEARNER, "tools": "def tool():\n    return 7"}
    for name, text in texts.items():
        write(name, text)
    first = benchmark("mine:learn", seeds=2, out="kept")
    assert benchmark("mine:learn", seeds=2, out="kept") == first
    assert len(sys.modules["mine"].calls) == 2
    write("mine", LEARNER)
    write(module, texts[module], before, after)
    if part is None:
        assert benchmark("mine:learn", seeds=2, out="kept") == first
        assert sys.modules["mine"].calls == []
    else:
        with pytest.raises(BadValue, match=f"before a change of {part}"):
            benchmark("mine:learn", seeds=3, out="kept")


def test_a_policy_file_that_was_replaced_is_another_entrant(benchmark, random_network):
    envs = make_envs("fleet-market", 1, {})
    random_network(envs).save("policy.npz")
    assert benchmark(policy="policy.npz", out="kept")["aids"] == []
    random_network(envs, hidden=(8,)).save("policy.npz")
    with pytest.raises(BadValue, match="change of the policy's file"):
        benchmark(policy="policy.npz", out="kept")


def test_a_changed_rule_is_an_aid_and_a_worker_without_it_refuses(benchmark, monkeypatch):
    assert benchmark(policy="random", out="before")["aids"] == []
    monkeypatch.setattr(raid, "TREASURY", 4 * raid.TREASURY)
    assert benchmark(policy="random")["aids"] == [released.CHANGED]
    with pytest.raises(BadValue, match=r"change of igroteka\.fleet_battle"):
        benchmark(policy="random", out="before")
    result = benchmark(policy="random", workers=1)
    assert result["score"] is None
    assert "a worker would not run what its caller has" in result["failed"][0]["error"]


def test_a_rule_that_is_changed_only_for_training_is_an_aid_too(benchmark, monkeypatch):
    def learn(make_envs, steps, seed):
        with monkeypatch.context() as patch:
            patch.setattr(raid, "TREASURY", 1)
            make_envs(1)
        return "random"

    assert benchmark(learn, seeds=1)["aids"] == [released.CHANGED]
    monkeypatch.setitem(released.SOURCES, "fleet_battle", "another")
    assert benchmark(policy="random")["aids"] == [released.EDITED]


def test_the_digests_of_the_games_files_are_current():
    assert {
        game_folder(task).name: released.source_digest(task) for task in PROBLEMS
    } == released.SOURCES


def test_a_tournaments_worker_refuses_a_factory_that_its_caller_has_changed():
    write("bots", "NAME = 'easy'\nimport igroteka_agents as agents\n"
          "def make(envs):\n    return agents.load_policy(NAME, envs)")  # fmt: skip
    sys.path.append(str(Path.cwd()))
    __import__("bots").NAME = "hard"
    with pytest.raises(BadValue, match=r"differ in bots\.NAME"):
        agents.tournament("fleet-duel", ["bots:make", "easy", "random"], 2, workers=2)


def test_a_sweep_of_an_edited_game_goes_to_a_new_folder_or_is_refused(command, here):
    write("coin", GAME)
    first = command.json(*SWEEP, "--seeds", "0-1")
    write("coin", GAME, "PAY = 1", "# for now\nPAY = 100")
    second = command.json(*SWEEP, "--seeds", "0-2")
    assert (first["folder"], second["folder"], len(here)) == ("runs/sweep", "runs/sweep-2", 5)
    assert [row["seeds"] for row in second["table"]] == [3]
    assert second["table"][0]["random"] == 100 * first["table"][0]["random"] > 0
    for seeds in "0-1", "5":
        complaint = command.mistake(*SWEEP, "--seeds", seeds, "--out", "runs/sweep")
        assert "before a change of coin.PAY" in complaint
    words = "train", "coin:mine/Coin-v0", "--resume", "--out", first["runs"][0]["folder"]
    assert "before a change of coin.PAY" in command.mistake(*words)
    assert len(command.json("compare", "runs/sweep", "runs/sweep-2")["runs"]) == 2

    write("coin", GAME)
    assert command.json(*SWEEP, "--seeds", "0-1") == first
    assert len(here) == 5


@pytest.mark.parametrize(
    ("words", "differs"),
    [("--steps 640", "steps = 64, not 640"), ("--option step_limit=2", "step_limit = None, not 2")],
)
def test_a_sweep_pools_no_runs_of_another_budget_or_game(command, here, words, differs):
    write("coin", GAME)
    command.text(*SWEEP, "--seeds", "0")
    assert differs in command.mistake(*SWEEP, *words.split(), "--seeds", "1", "--out", "runs/sweep")
    text = command.text(*SWEEP, *words.split(), "--seeds", "0")
    assert "runs/sweep-2 has the runs" in text
    assert "One training seed gives no interval" in text
    assert command.json(*SWEEP, "--seeds", "0")["folder"] == "runs/sweep"
    assert len(here) == 2


def as_the_first_release_left_it(sweep):
    for file in Path(sweep).rglob("run.json"):
        record = json.loads(file.read_text())
        kept = {key: record[key] for key in ("format", "task", "config", "versions")}
        file.write_text(json.dumps(kept | {"version": 1}))


def test_a_sweep_of_the_first_release_resumes_unless_its_game_plays_otherwise(command, here):
    write("coin", GAME)
    command.text(*SWEEP, "--seeds", "0", "--set", "evaluation.seed=0")
    shutil.move(
        next(Path("runs/sweep").glob("*/*seed=0")), next(Path("runs/sweep").glob("*/")) / CELL
    )
    as_the_first_release_left_it("runs/sweep")
    Path("runs/sweep/results.json").unlink()
    Path("runs/sweep/results.csv").unlink()
    assert [row["seeds"] for row in command.json(*SWEEP, "--seeds", "0-1")["table"]] == [2]
    assert len(here) == 2
    shutil.rmtree(here[1])
    write("coin", GAME, "PAY = 1", "PAY = 100")
    assert "change of the game's rules" in command.mistake(*SWEEP, "--out", "runs/sweep")


def test_a_change_of_our_learner_counts_within_a_release_and_not_across(monkeypatch):
    plan = plan_training("tetris-small")
    before = fingerprint_of(plan)
    monkeypatch.setattr(agents.FastPPO, "update", lambda self, remaining: None)
    after = fingerprint_of(plan)
    assert before.differences(after)
    assert not before.model_copy(update={"build": "0.2.0"}).differences(after)


def test_a_fingerprint_is_the_same_in_any_process_and_after_play():
    script = """
        import json
        from igroteka import registry
        from igroteka_agents.runs.likeness import fingerprint_of
        from igroteka_agents.runs.plan import plan_training
        print(json.dumps([fingerprint_of(plan_training(x)).model_dump() for x in registry.TASKS]))
    """
    told = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True)
    agents.train("fleet-battle", 1, changes={"evaluation.episodes": 1}, progress=False)
    for task, there in zip(registry.TASKS, json.loads(told.stdout), strict=True):
        assert fingerprint_of(plan_training(task)) == Fingerprint(**there), task


SELF_CHANGING = """
import dataclasses, time
BEGAN = time.time()
LOG = f"logs/{BEGAN}"
CONFIG = {"rate": 1}

@dataclasses.dataclass(slots=True)
class Size:
    width: int

SIZE = Size(4)

def learn(make_envs, steps, seed):
    CONFIG.update(seed=seed, log=LOG, width=SIZE.width)
    return "random"
"""


@pytest.mark.parametrize(("before", "after"), [('"rate": 1', '"rate": 2'), ("Size(4)", "Size(5)")])
def test_a_learner_that_writes_to_its_config_and_reads_the_clock(benchmark, before, after):
    for seeds in 1, 2:
        write("mine", SELF_CHANGING)
        for _ in range(2):
            assert len(benchmark("mine:learn", seeds=seeds, out="kept")["runs"]) == seeds
    write("mine", SELF_CHANGING, before, after)
    with pytest.raises(BadValue, match=r"before a change of mine\.(CONFIG|SIZE)"):
        benchmark("mine:learn", seeds=3, out="kept")


def test_runs_with_no_fingerprint_are_kept_only_if_they_are_newer_than_the_code(benchmark):
    write("mine", SELF_CHANGING)
    benchmark("mine:learn", seeds=1, out="old")
    file = Path("old/fleet-market/seed-0/benchmark.json")
    record = json.loads(file.read_text())
    del record["fingerprint"]
    file.write_text(json.dumps(record))
    assert len(benchmark("mine:learn", seeds=2, out="old")["runs"]) == 2
    os.utime(file, (0, 0))
    with pytest.raises(BadValue, match=r"before a change of mine\.py"):
        benchmark("mine:learn", seeds=3, out="old")
