import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import igroteka_agents as agents
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import REFERENCES, Entry, Record
from igroteka_agents.comparing.benchmarks import beats
from igroteka_agents.comparing.runs import KINDS, groups_of, run_folders
from igroteka_agents.comparing.verdicts import verdict
from igroteka_agents.evaluation.statistics import over_runs
from igroteka_agents.media.tables import ONE_SEED


def test_seeds_in_a_folder_make_one_row_with_students_interval(stored_run, command):
    for seed, mean in enumerate([2, 4, 6]):
        stored_run(f"sweep/task/low/seed-{seed}", mean, seed, 0.5, seconds=seed + 1)
    stored_run("sweep/task/high/seed-0", 5, gamma=0.99)
    stored_run("alone", 1, gamma=0.99)
    result = command.json("compare", "sweep", "alone", "./alone")
    assert result == agents.compare("sweep", Path("alone"))
    (contest,), low = result["runs"], str(Path("sweep/task/low"))
    rows = {row["name"]: row for row in contest["rows"]}
    assert list(rows) == [str(Path("sweep/task/high")), low, "alone"]
    assert rows[low]["ci95"] == pytest.approx(stats.t.interval(0.95, 2, 4, 2 / 3**0.5))
    assert (rows[low]["cpu_seconds"], rows["alone"]["ci95"]) == (2, None)
    assert ONE_SEED in str(agents.compare("sweep"))
    assert contest["differs"] == {
        "algorithm.gamma": dict(zip(rows, [0.99, 0.5, 0.99], strict=True))
    }

    (group,) = groups_of(run_folders(Path(low)))
    assert group.curve("held_out")[:, :2].tolist() == [[256, 2], [512, 4]]
    assert group.curve("held_out")[1, 2:] == pytest.approx(rows[low]["ci95"])
    assert group.seconds_at(np.array([256])) == [1]


def test_two_folders_stay_two_rows_though_their_configs_are_the_same(stored_run):
    result = agents.compare(stored_run("a"), stored_run("b", seed=1))
    assert [row["name"] for row in result["runs"][0]["rows"]] == ["a", "b"]
    assert "The configs do not differ" in str(result)
    assert "a" in [row["label"] for row in result["runs"][0]["rows"]]
    assert result._repr_html_().count("data:image/svg+xml") == 4  # both kinds, over both costs


def test_a_seed_that_was_run_again_and_a_run_that_was_stopped_are_no_further_seeds(stored_run):
    for place, seed in (("again/a", 0), ("again/b", 0), ("early/a", 0), ("early/b", 1)):
        report = stored_run(place, seed=seed) / "evaluation.json"
    report.write_text(json.dumps(json.loads(report.read_text()) | {"steps": 256}))
    rows = agents.compare("again", "early")["runs"][0]["rows"]
    assert [(len(row["folders"]), row["steps"]) for row in rows] == [(1, 512)] * 3 + [(1, 256)]


def test_runs_on_different_games_get_different_tables(stored_run):
    stored_run("runs/usual", options={})
    stored_run("runs/seen otherwise", seed=1, config={"num_envs": 3}, options={"obs_type": "cells"})
    stored_run("runs/low", 0.5, seed=2, options={"height": 6})
    result = agents.compare("runs")
    tables = [(each["changed_options"], len(each["rows"])) for each in result["runs"]]
    assert tables == [({}, 2), ({"height": 6}, 1)]
    assert "TetrisSmall-v0 with height=6: lines, evaluated on the seeds 0 to 2" in str(result)


def test_runs_of_edited_code_are_not_pooled(stored_run):
    for seed, (step, learner) in enumerate(["aa", "aa", "ab", "ba"]):
        made = {"rules": {"the game's step": step}, "learning": {"mine.learn": learner}}
        stored_run(f"runs/seed-{seed}", 9 - seed, seed, fingerprint=made)
    result = agents.compare("runs")
    assert [[len(row["folders"]) for row in x["rows"]] for x in result["runs"]] == [[2, 1], [1]]
    assert "differ in the game's step" in str(result)
    assert "differ in mine.learn" in str(result)


@pytest.mark.parametrize(("practice", "kind"), [({}, "training"), ({"height": 6}, "practice")])
def test_a_curve_of_practice_is_kept_apart(stored_run, practice, kind):
    options = {"options": {"step_limit": 12}, "practice": practice}
    report = stored_run("a", config=options) / "evaluation.json"
    curve = {"curve": {"held_out": [], "training": [[512, 3]]}}
    report.write_text(json.dumps(json.loads(report.read_text()) | curve))
    (group,) = groups_of([report.parent])
    assert [each for each in KINDS if len(group.curve(each))] == [kind]


def test_the_verdict_comes_first_and_names_rows_by_what_differs(stored_run):
    for seed, noise in enumerate([0, 0.1, 0.2]):
        for gamma, mean in (0.5, 1), (0.9, 3), (0.99, 3.1):
            stored_run(f"{gamma}/seed-{seed}", mean + noise, seed, gamma)
    assert str(agents.compare("0.5", "0.9")).startswith(
        '"gamma=0.9" is ahead of "gamma=0.5" by 2 in lines (95% interval 1.65 to 2.35).'
    )
    result = agents.compare("0.5", "0.9", "0.99")
    assert str(result).startswith('The seeds do not allow a verdict: "gamma=0.99" is ahead of')
    assert "clearly ahead of 1 of the 2 others" in result["runs"][0]["verdict"]["words"]
    assert "one training seed" in str(agents.compare("0.5", "0.9/seed-0")).splitlines()[0]
    assert str(agents.compare("0.5")).startswith("There is no verdict")


@pytest.mark.parametrize(("rows", "seeds"), [(2, 2), (2, 3), (2, 10), (12, 2), (12, 5)])
def test_a_learner_is_seldom_told_from_itself(rows, seeds):
    random = np.random.default_rng(0)
    trials = random.normal(size=(300, rows, seeds)).tolist()
    found = [verdict(dict(enumerate(map(over_runs, each))), "", str) for each in trials]
    assert np.mean([each["clear"] for each in found]) <= 0.07


def test_many_results_are_each_set_against_the_best_and_named_by_their_entrants():
    for number in range(40):
        result = record(fleet_market=[number, number + 1])
        result.model_copy(update={"entrant": f"mine {min(number, 38)}"}).save(
            Path(f"{number}.json")
        )
    result = agents.compare(*Path().glob("*.json"))["benchmarks"]
    assert [pair["first"] for pair in result["beats"]] == ["39.json"] * 39
    assert result["entrants"]["7.json"]["label"] == "mine 7 at quick"
    assert result["entrants"]["39.json"]["label"] == "mine 38 at quick, in 39.json"


@pytest.mark.parametrize(
    "edit",
    [
        lambda report: report.pop("players"),
        lambda report: report["curve"].update(held_out=[[1, math.nan]]),
        lambda report: report["players"]["trained"]["stats"]["lines"].update(mean=math.inf),
        lambda report: report["players"]["trained"]["stats"]["lines"].update(mean=99),
    ],
)
def test_an_edited_report_is_refused(stored_run, command, edit):
    file = stored_run("a") / "evaluation.json"
    edit(report := json.loads(file.read_text()))
    file.write_text(json.dumps(report))
    assert "evaluation.json" in command.mistake("compare", "a")


def test_the_runs_of_the_first_release_have_no_times(data):
    result = agents.compare(data / "run-1", data / "league-1", data / "search-1")
    rows = [(each["stat"], row["cpu_seconds"]) for each in result["runs"] for row in each["rows"]]
    assert sorted(rows) == [("lines", None), ("lines", None), ("score against hard", None)]


def test_what_cannot_be_compared_is_named(stored_run, command):
    (stored_run("both/stopped") / "evaluation.json").unlink()
    stored_run("both/finished")
    (stored_run("damaged") / "evaluation.json").write_text('{"steps": 1}')
    Path("empty").mkdir()
    for folder, complaint in [
        ("missing", "no such folder"),
        ("empty", "holds no run"),
        ("both/stopped", "no finished run"),
        ("damaged", "damaged"),
        ("damaged/policy.npz", "is not a folder"),
    ]:
        assert complaint in command.mistake("compare", folder)
    assert "must end in .html" in command.mistake("compare", "both", "--out", "a.png")
    with pytest.warns(UserWarning, match="1 of its runs are unfinished"):
        assert len(agents.compare("both")["runs"][0]["rows"]) == 1


def record(**scores):
    usual = {"steps": 1, "cpu_seconds": 1, "episodes": 9, "sd": 1, "aids": []}
    runs = [
        Entry(task=task, seed=seed, mean=x, scaled=float(PROBLEMS[task].scaled(x)), **usual)
        for task, own in ((name.replace("_", "-"), own) for name, own in scores.items())
        for seed, x in enumerate(own)
    ]
    return Record(entrant="mine", budget="quick", versions={}, runs=runs)


SCORES = st.lists(st.sampled_from([0.0, 0.1, 0.5, 1.0]), min_size=2, max_size=5)


@given(SCORES, SCORES)
def test_the_chance_of_beating_is_mann_whitneys_averaged_over_tasks(ours, theirs):
    first, second = (
        record(fleet_market=ours, tetris_cells=[1, 1]),
        record(fleet_market=theirs, tetris_cells=[0, 0]),
    )
    result = beats(first, second, ["fleet-market", "tetris-cells"])
    expected = stats.mannwhitneyu(ours, theirs).statistic / len(ours) / len(theirs)
    assert result["probability"] == pytest.approx((expected + 1) / 2)
    assert result["ci95"][0] - 1e-9 <= result["probability"] <= result["ci95"][1] + 1e-9


def test_benchmarks_are_compared_on_the_tasks_that_they_share(command):
    record(fleet_market=[9, 10]).save(Path("mine.json"))
    result = agents.compare("mine.json", REFERENCES / "fast-quick.json")["benchmarks"]
    assert (result["tasks"], result["beats"][0]["probability"]) == (["fleet-market"], 1)
    assert "fast at quick" in agents.compare("mine.json")["benchmarks"]["entrants"]
    Path("runs/mine").mkdir(parents=True)
    shutil.copy("mine.json", "runs/mine/benchmark.json")
    assert str(Path("runs/mine")) in agents.compare("runs")["benchmarks"]["entrants"]
    record(tetris_cells=[1]).save(Path("other.json"))
    assert "no task of which each" in command.mistake("compare", "mine.json", "other.json")


@pytest.mark.parametrize(
    "edit",
    [{"scaled": 0.9}, {"seed": 1}, {"mean": math.nan}, {"sd": math.inf}, {"mean": None}],
)
def test_an_edited_benchmark_is_refused(command, edit):
    record(fleet_market=[1, 2]).save(file := Path("mine.json"))
    (document := json.loads(file.read_text()))["runs"][0].update(edit)
    file.write_text(json.dumps(document))
    assert "mine.json" in command.mistake("compare", "mine.json")


def test_the_scoreboard_has_each_rows_seeds_and_aids():
    lines = str(agents.compare(REFERENCES / "reflex.json")).splitlines()
    assert any(line.endswith("-  the reflex") for line in lines)
    seeds = len({run.seed for run in Record.load(REFERENCES / "fast-quick.json").runs})
    assert any(x.startswith("fast at quick") and x.endswith(f" {seeds}  none") for x in lines)


def test_a_users_network_is_not_said_to_have_our_default_layers(stored_run):
    for name, network, hidden in ("ours", None, [32]), ("own", "mine:Gated", [64, 64]):
        algorithm = {"name": "FastPPO", "network": network, "hidden": hidden}
        stored_run(name, 1 + len(hidden), config={"algorithm": algorithm})
    words = agents.compare("ours", "own")["runs"][0]["verdict"]["words"]
    assert '"network=mine:Gated" is ahead of "network=unset, hidden=[32]"' in words
