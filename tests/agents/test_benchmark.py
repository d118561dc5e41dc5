import copy
import dataclasses
import itertools
import json
import math
import os
import pickle
import runpy
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import igroteka_agents
from igroteka import entries
from igroteka.mistakes import BadValue
from igroteka.support import aids
from igroteka_agents import evaluate, load_policy
from igroteka_agents.benchmarking import protocol
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import Entry, Record, references
from igroteka_agents.benchmarking.scores import summary
from igroteka_agents.envs import meter
from igroteka_agents.policies import files
from igroteka_agents.runs.plan import plan_training

ROOT = Path(__file__).parents[2]
TASK, OTHER = "tetris-cells", "fleet-market"


@pytest.fixture
def benchmark(monkeypatch):
    """With 20,000 steps and 8 episodes."""
    for name, problem in PROBLEMS.items():
        monkeypatch.setitem(PROBLEMS, name, dataclasses.replace(problem, steps=20_000, episodes=8))
    return lambda learn=None, **given: igroteka_agents.benchmark(
        learn, **{"seeds": 1 if learn else 3} | {"tasks": [TASK], "progress": False} | given
    )


def named(policy):
    return lambda envs: load_policy(policy, envs)


def stepping(times, then="random"):
    def learn(make_envs, steps, seed):
        for _ in range(2):
            envs = make_envs(500, autoreset_mode="SameStep")
            envs.reset(seed=seed)
            for _ in range(times):
                envs.unwrapped.step(np.zeros(500, int))
        return named(then)

    return learn


def test_a_learner_gets_each_task_and_seed_and_its_policy_is_scored(benchmark):
    calls = []

    def learn(make_envs, steps, seed):
        calls.append((make_envs(2).spec.id, steps, seed))
        return tiring

    def tiring(envs):
        reflex, steps = load_policy("reflex", envs), itertools.count()
        return lambda *seen: reflex(*seen) * (next(steps) < 400)

    result = benchmark(learn, budget="Full", seeds=2, tasks=["FleetMarket-v0", TASK], out="mine")
    ids = "igroteka/TetrisCells-v0", "igroteka/FleetMarket-v0"
    assert calls == [(id_, 200_000, seed) for seed in (0, 2**24) for id_ in ids]
    lines = evaluate(TASK, tiring, 8, protocol.SEEDS.start)["stats"]["lines"]["mean"]
    scaled = math.log1p(lines / 50) / math.log1p(70_000 / 50)
    assert result["tasks"][TASK]["raw"]["mean"] == lines > 5
    assert result["tasks"][TASK]["scaled"]["mean"] == pytest.approx(scaled)
    other = result["tasks"][OTHER]["scaled"]["mean"]
    assert result["score"]["mean"] == pytest.approx((scaled + other) / 2)
    stored = json.loads(Path("mine/benchmark.json").read_text())
    assert (stored["version"], stored["score"], len(stored["runs"])) == (2, result["score"], 4)
    assert "numba" in stored["versions"]
    assert (result["aids"], result["failed"]) == (["the reflex"], [])


def test_all_of_a_learners_envs_share_a_budget_that_may_be_overrun_by_a_twentieth(benchmark):
    assert benchmark(stepping(21))["runs"][0]["steps"] == 21_000
    result = benchmark(stepping(22))
    assert result["score"] is None
    assert "budget of 20,000 steps is spent" in result["failed"][0]["error"]


@pytest.mark.parametrize(
    ("use", "aid"),
    [
        (lambda envs: envs.expert_action(), "the expert"),
        (lambda envs: envs.call("expert_action"), "the expert"),
        (lambda envs: load_policy("expert", envs)(None, None, None), "the expert"),
        (lambda envs: load_policy("pretrained", envs), "a pretrained player"),
        (lambda envs: evaluate(TASK, "random", 1), "steps outside the budget"),
        (lambda envs: envs.get_state(), "snapshots"),
        (copy.deepcopy, "snapshots"),
        (lambda envs: envs.set_attr("level", 0), "option level"),
        (lambda envs: envs.reset(options={"pieces": "I"}), "scenes"),
    ],
)
def test_what_is_used_besides_resets_and_steps_is_noted(use, aid):
    with aids.noted() as used:
        envs = meter(TASK).make_envs(2, level=9, copy=False)
        envs.reset(seed=0)
        envs.reset(options={"reset_mask": np.array([True, False])})
        envs.step(np.zeros(2, int))
        assert used == set()
        use(envs)
    assert used == {aid}


def test_a_policy_from_before_is_an_aid_and_one_that_the_learner_saved_is_none(
    benchmark, random_network
):
    def saving(make_envs, steps, seed):
        random_network(make_envs(1)).save("own.npz")
        return "own.npz"

    assert benchmark(saving)["aids"] == []
    os.utime("own.npz", (0, 0))
    assert benchmark(lambda *_: "own.npz")["aids"] == ["a stored policy"]
    shutil.copy(files.pretrained_file(OTHER), "copy.npz")
    assert benchmark(policy="copy.npz", seeds=3, tasks=OTHER)["aids"] == ["a pretrained player"]


def test_runs_with_other_seeds_share_no_episode_and_a_mere_reset_is_free(benchmark):
    met = []

    def learn(make_envs, steps, seed):
        np.random.RandomState(seed)  # as libraries do, which take only 32 bits
        envs = make_envs(512, step_limit=1)
        envs.reset(seed=seed)
        met.extend(envs.episode_seeds().tolist())
        for _ in range(4):
            envs.step(np.zeros(512, int))
        return "random"

    assert [run["steps"] for run in benchmark(learn, seeds=3)["runs"]] == [2 * 512] * 3
    assert len(set(met)) == 3 * 512


def test_a_result_names_the_aids_of_training_and_of_play(benchmark):
    def learn(make_envs, steps, seed):
        make_envs(1, reward={"wins": 1})
        return named("expert")

    assert benchmark(learn, tasks=OTHER)["aids"] == ["option reward", "the expert"]


def test_a_copy_of_an_env_is_counted_too_and_none_leaves_the_process():
    account = meter(TASK)
    envs = account.make_envs(3)
    envs.reset(seed=0)
    copy.deepcopy(envs).step(np.zeros(3, int))
    assert account.steps == 3
    with pytest.raises(BadValue, match="another process"):
        pickle.dumps(envs)


def test_training_meets_neither_the_seeds_nor_the_levels_of_the_evaluation(benchmark):
    def learn(make_envs, steps, seed):
        envs = make_envs(64)
        with pytest.raises(BadValue, match="kept for the evaluation"):
            envs.reset(seed=protocol.SEEDS.start - 63)
        envs.reset(seed=0)
        assert envs.episode_stats()["level_index"].max() < protocol.FIRST_LEVEL

        def factory(envs):
            def policy(observations, masks, starts):
                assert (envs.episode_stats()["level_index"][starts] >= protocol.FIRST_LEVEL).all()
                return load_policy("random", envs)(observations, masks, starts)

            return policy

        return factory

    assert benchmark(learn, tasks="monster-land-fog")["failed"] == []


def test_a_failure_stops_no_other_run_and_only_what_is_missing_is_done_again(benchmark):
    calls = []

    def learn(make_envs, steps, seed):
        calls.append(seed // protocol.SEED_STRIDE)
        return None if calls == [0, 1] else named("random")

    result = benchmark(learn, seeds=3, out="mine")
    assert [(x["seed"], "must return a factory" in x["error"]) for x in result["failed"]] == [
        (1, True)
    ]
    assert result["tasks"][TASK]["runs"] == 2
    assert benchmark(learn, seeds=3, out="mine")["tasks"][TASK]["runs"] == 3
    assert benchmark(learn, seeds=2, out="mine")["tasks"][TASK]["runs"] == 2
    assert calls == [0, 1, 2, 1]
    assert len(Record.load(Path("mine/benchmark.json")).runs) == 3
    with pytest.raises(BadValue, match=r"learn at quick, not of .*learn at full"):
        benchmark(learn, budget="full", out="mine")


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({}, "a learner or a policy"),
        ({"learn": "fast", "policy": "random"}, "not both"),
        ({"learn": "quickest"}, "a learner is fast, sb3, FastPPO, .* or module:function"),
        ({"learn": "json:learn"}, "has no 'learn'"),
        ({"learn": "fast", "budget": "long"}, "'quick' or 'full'"),
        ({"learn": "fast", "seeds": 0}, "seeds"),
        ({"learn": "fast", "tasks": ["tetris"]}, "the benchmark's tasks are tetris-cells"),
        ({"learn": "fast", "tasks": []}, "the benchmark's tasks are tetris-cells"),
        ({"learn": "fast", "tasks": 5}, "tasks"),
        ({"policy": "random", "budget": "full"}, "takes no budget"),
        ({"policy": "reflx"}, "did you mean 'reflex'"),
        ({"learn": "fast", "out": ROOT / "docs"}, "neither empty nor a benchmark's folder"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(benchmark, given, complaint):
    with pytest.raises(BadValue, match=complaint):
        benchmark(**given)
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("learn", "cause"),
    [
        (lambda *_: sys.exit(3), "SystemExit: 3"),
        (lambda *_: lambda observations, masks, starts: 0, "must be a function that takes envs"),
    ],
)
def test_a_learners_slip_fails_its_run_with_the_cause(benchmark, learn, cause):
    assert cause in benchmark(learn)["failed"][0]["error"]


def test_a_folder_is_not_shared_by_lambdas_or_partials_and_outlives_a_damaged_file(benchmark):
    def learn(make_envs, steps, seed, policy):
        return named(policy)

    first = benchmark(partial(learn, policy="random"), out="mine")
    with pytest.raises(BadValue, match=r"policy='random'\) at quick, not of"):
        benchmark(partial(learn, policy="reflex"), out="mine")
    benchmark(lambda *_: named("random"), out="other")
    with pytest.raises(BadValue, match="choose another folder"):
        benchmark(lambda *_: named("reflex"), out="other")
    Path("mine/benchmark.json").write_text("{")
    with pytest.raises(BadValue, match="delete it to have it made again"):
        benchmark(partial(learn, policy="random"), out="mine")
    Path("mine/benchmark.json").unlink()
    assert benchmark(partial(learn, policy="random"), out="mine") == first


def test_the_command_scores_a_policy_in_a_worker_and_shows_the_references(command):
    words = "benchmark", "--policy", "random", "--task", OTHER, "--out", "r"
    text = command.text(*words)
    assert all(title in text for title in ("random (this run)", "reflex", "sb3 at quick"))
    assert command.json(*words)["tasks"][OTHER]["scaled"]["mean"] == pytest.approx(0, abs=0.001)
    assert "no seeds" in command.mistake(*words, "--seeds", 2)


@pytest.mark.parametrize(("learner", "name"), [("fast", TASK), ("sb3", "bullet-hell-swarm")])
def test_the_built_in_learners_spend_their_budget(benchmark, learner, name):
    PROBLEMS[name] = dataclasses.replace(PROBLEMS[name], steps=16_384)
    (run,) = benchmark(learner, tasks=name, out="r")["runs"]
    assert (run["steps"], run["aids"]) == (16_384, [])
    assert run["cpu_seconds"] > 0
    assert Path(f"r/{name}/seed-0/policy.npz").exists() == (learner == "fast")


def test_a_learner_takes_changes_and_a_start_and_keeps_a_curve(benchmark, command):
    changes = {"algorithm.hidden": [8], "algorithm.n_steps": 4}
    (run,) = benchmark("pqn", tasks=OTHER, changes=changes, out="q")["runs"]
    assert files.read_policy(Path(f"q/{OTHER}/seed-0/policy.npz")).header.graph.values == "q"
    assert 0 < run["curve"][0][0] <= run["curve"][-1][0] <= run["steps"]
    started = benchmark("fast", tasks=OTHER, start="pretrained", changes={"algorithm.n_steps": 4})
    assert started["aids"] == ["a pretrained player"]
    command.text("compare", "q", "--out", "q.html")
    assert f"the curves of {OTHER}" in Path("q.html").read_text()
    with pytest.raises(BadValue, match="the benchmark has its own steps"):
        benchmark("fast", changes={"steps": 5})
    with pytest.raises(BadValue, match="named twice"):
        benchmark("PQN", changes={"algorithm.name": "FastPPO"})
    with pytest.raises(BadValue, match="need a learner such as"):
        benchmark(stepping(1), changes=changes)


def test_a_function_gets_a_curve_its_task_and_its_folder(benchmark):
    def learn(make_envs, steps, seed):
        (make_envs.folder / "log.txt").write_text(make_envs.task)
        envs = make_envs(20)
        envs.reset(seed=seed)
        for _ in range(steps // 20):
            envs.step(np.full(20, 4))
        return "random"

    (run,) = benchmark(learn, out="r")["runs"]
    assert len(run["curve"]) > 5
    assert Path(f"r/{TASK}/seed-0/log.txt").read_text() == TASK


def test_a_network_that_was_trained_before_is_an_aid(benchmark):
    network = igroteka_agents.FastPPO(meter(OTHER).make_envs(2)).policy()
    network.learned_at -= 1
    assert benchmark(lambda *_: network, tasks=OTHER)["aids"] == ["a stored policy"]


def test_the_example_learns_with_none_of_our_learners(benchmark):
    file = ROOT / "examples" / "own_algorithm.py"
    assert len(file.read_text().splitlines()) <= 70
    name = "monster-land-fog"
    PROBLEMS[name] = dataclasses.replace(PROBLEMS[name], steps=100_000, episodes=256)
    result = benchmark(runpy.run_path(str(file))["learn"], tasks=name)
    (run,) = result["runs"]
    assert run["mean"] - 2 * run["sd"] / run["episodes"] ** 0.5 > PROBLEMS[name].random


def runs_of(task, scaled):
    problem = PROBLEMS[task]
    fixed = {"steps": 0, "cpu_seconds": 0, "episodes": 100, "sd": 1.0, "aids": []}
    span = problem.ceiling - problem.random
    return [
        Entry(task=task, seed=0, mean=problem.random + x * span, scaled=x, **fixed) for x in scaled
    ]


def test_the_score_weighs_tasks_alike_and_takes_its_interval_from_the_seeds_and_the_episodes():
    runs = runs_of("kombat-arenas", [0.9, 0.9]) + runs_of(OTHER, [0, 0.1, 0.1, 0.2, 0.3, 0.5])
    record = Record(entrant="mine", budget="quick", versions={}, runs=runs)
    result = summary(record, ["kombat-arenas", OTHER])
    assert result["score"]["mean"] == pytest.approx((0.9 + 0.2) / 2)
    assert result["score"]["iqm"] == pytest.approx((0.1 + 0.2 + 0.3 + 0.5) / 4)
    reach = 2.5706 * np.std([0, 0.1, 0.1, 0.2, 0.3, 0.5], ddof=1) / 6**0.5 / 2
    errors = (0.1 / (x.ceiling - x.random) for x in (PROBLEMS["kombat-arenas"], PROBLEMS[OTHER]))
    reach = math.hypot(reach, 1.96 * math.hypot(*errors) / 2)  # the episodes are shared
    assert result["score"]["ci95"] == pytest.approx([0.55 - reach, 0.55 + reach], abs=1e-4)


def test_a_result_of_version_1_is_read(data):
    record = Record.load(data / "benchmark-1.json")
    assert summary(record, [OTHER])["score"]["mean"] == pytest.approx(record.score["mean"])


def test_the_references_follow_the_protocol():
    assert list(PROBLEMS) == list(entries.PROBLEMS)
    for name, problem in PROBLEMS.items():
        assert plan_training(name).config.steps == problem.steps
    for name, record in references().items():
        assert {run.task for run in record.runs} == set(PROBLEMS) or name == "search-quick"
        for run in record.runs:
            problem = PROBLEMS[run.task]
            budget = problem.budget(record.budget) if record.budget else 0
            assert budget <= run.steps <= 1.05 * budget
            assert (run.episodes, run.scaled) == (problem.episodes, problem.scaled(run.mean))
    assert max(abs(run.scaled) for run in references()["random"].runs) < 0.001


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize(
    ("policy", "reference"), [("pretrained", "fast-full"), ("reflex", "reflex")]
)
def test_a_shipped_player_holds_its_published_figure(name, policy, reference):
    assert files.pretrained_file(name).stat().st_size <= 1_000_000
    run = next(run for run in references()[reference].runs if run.task == name)
    episodes = 16 if "bullet" in name or "pixels" in name else 64
    if (name, policy) == ("kombat-pixels", "reflex"):
        episodes = 256  # it wins one match in a hundred, so a few are no sample
    result = evaluate(name, policy, episodes, seed=0)
    allowed = 3.5 * run.sd * math.sqrt(1 / episodes + 1 / run.episodes)
    assert abs(result["stats"][result["main_stat"]]["mean"] - run.mean) <= allowed
