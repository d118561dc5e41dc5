import json
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from igroteka_agents.cli.sweep import _parse_values
from igroteka_agents.runs.config import Config
from igroteka_agents.seeds import EVALUATION_SEED
from igroteka_agents.sweeps import search
from igroteka_agents.sweeps.ranges import Range
from igroteka_agents.workers import Workers, attempt

SHORT = """
steps = 64
num_envs = 4
algorithm = { name = "FastPPO", n_steps = 16 }
evaluation = { episodes = 4, curve_points = 0, options = { step_limit = 30 } }
"""
RATE = "algorithm.learning_rate"
WORDS = "sweep", "tetris-small", "--config", "short.toml", "--workers", 2, "--out", "found"
SPACE = "--set", f"{RATE}=log:1e-4..1e-1", "--set", "algorithm.hidden=[4],[8,8]"


@pytest.fixture
def trained(monkeypatch):
    """The folders that are trained, in this process."""
    folders = []

    def spread(_, work, jobs):
        for place, job in enumerate(jobs):
            folders.append(job.plan.folder)
            yield place, attempt(work, job)

    Path("short.toml").write_text(SHORT)
    monkeypatch.setattr(Workers, "spread", spread)
    return folders


def test_the_best_trial_is_written_and_measured_on_fresh_seeds_and_episodes(command, trained):
    result = command.json(*WORDS, *SPACE, "--trials", 3)
    best, runs = result["best"], result["runs"]
    assert best["searched"] == max(row["trained"] for row in runs[:3])
    assert best["values"] == runs[best["trial"] - 1]["values"]
    config = Config.read(Path(best["config"]))
    assert (config.algorithm.learning_rate, config.algorithm.hidden) == (*best["values"].values(),)
    assert [row["seed"] for row in runs] == [0, 0, 0, 1, 2, 3, 1, 2, 3]
    for key, rows in (("fresh", runs[3:6]), ("start", runs[6:])):
        assert best[key]["mean"] == pytest.approx(sum(row["trained"] for row in rows) / 3)
        report = json.loads(Path(rows[0]["folder"], "evaluation.json").read_text())
        assert report["players"]["trained"]["seed"] == EVALUATION_SEED + 4
    assert len(command.json("compare", "found")["runs"][0]["rows"]) == 5

    assert f"Trial {best['trial']} was the best" in command.text(*WORDS, *SPACE, "--trials", 3)
    assert len(trained) == 9
    assert "differs in its values" in command.mistake(*WORDS, *SPACE[:2], "--trials", 3)
    assert "differs in its config" in command.mistake(*WORDS, *SPACE, "--trials=3", "--steps=9")


@pytest.fixture
def hill(monkeypatch, trained):
    """In place of training: best at a rate of 0.003, and a failure above 0.03."""
    rates = []

    def carry_out(rows, *_, **__):
        for row in rows:
            rates.append(rate := row["values"].get(RATE, 1e-4))
            scored = {"trained": -abs(math.log(rate / 3e-3)), "stat": "x", "random": 0}
            row |= {"error": "diverged"} if rate > 0.03 else scored

    monkeypatch.setattr(search, "carry_out", carry_out)
    return rates


def test_it_closes_in_on_the_best_and_keeps_away_from_failures(command, hill):
    result = command.json(*WORDS, *SPACE, "--trials", 30)
    assert result["best"]["values"][RATE] == pytest.approx(3e-3, rel=0.25)
    assert sum(1e-3 < rate < 9e-3 for rate in hill[15:30]) > 7  # 5 by chance
    assert any("error" in row for row in result["runs"])


@pytest.mark.parametrize("trials", [6, 9])
def test_a_search_tries_no_values_twice(command, hill, trials):
    space = "--set", "algorithm.n_epochs=1..3", "--set", "algorithm.hidden=[4],[8,8]"
    runs = command.json(*WORDS, *space, "--trials", trials)["runs"][:-6]
    assert len({json.dumps(row["values"]) for row in runs}) == len(runs) == 6


def test_a_search_that_was_stopped_goes_on_as_if_it_had_not_been(command, hill, monkeypatch):
    whole = command.json(*WORDS, *SPACE, "--trials", 12, "--out", "whole")["runs"]
    with monkeypatch.context() as patch:
        write, calls = search.write_results, iter(range(9))

        def stop(*given):
            if next(calls) == 4:
                raise KeyboardInterrupt
            return write(*given)

        patch.setattr(search, "write_results", stop)
        assert "same command again" in command.run(*WORDS, *SPACE, "--trials", 12).stderr
    again = command.json(*WORDS, *SPACE, "--trials", 12)["runs"]
    assert [row["values"] for row in again] == [row["values"] for row in whole]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--trials 2", "needs something to choose"),
        ("--set algorithm.gamma=0.5..0.9", "a range needs --trials"),
        ("--trials 2 --set algorithm.gamma=0.9..0.5", "must rise"),
        ("--trials 2 --set algorithm.gamma=log:0..1", "from above 0"),
        ("--trials 2 --set algorithm.gamma=0.5..2", "algorithm.gamma"),
        ("--trials 2 --set algorithm.gama=0.5..0.9", "did you mean 'gamma'"),
        ("--trials 2 --set algorithm.gamma=0.5,0.5", "given twice"),
        ("--trials 2 --set algorithm.final_learning_rate=null,0.1", "cannot be null"),
        ("tetris --trials 2 --set algorithm.gamma=0.5..0.9", "one task"),
        ("--trials 9999 --seeds 0-1 --set algorithm.gamma=0.5..0.9", "the limit is 10,000"),
    ],
)
def test_a_search_that_cannot_start_writes_nothing(command, trained, words, complaint):
    assert complaint in command.mistake(*WORDS, *words.split())
    assert not Path("found").exists()


def test_ranges_are_read_as_people_type_them():
    given = "a=1..8", "b= LOG: 1E-4 .. .5", "c=-1.0..1", "d=../level.dat"
    ranges = Range(1, 8, False), Range(1e-4, 0.5, True), Range(-1.0, 1, False)
    assert list(_parse_values(None, None, given).values()) == [*ranges, ["../level.dat"]]
    assert [each.whole for each in ranges] == [True, False, False]


@given(st.floats(1e-9, 1e3), st.floats(1.001, 1e6), st.floats(0, 1), st.booleans())
def test_a_rounded_value_is_near_and_in_its_range(low, ratio, place, log):
    span = Range(low, low * ratio, log)
    value = min(low * ratio**place, span.high)
    assert span.low <= span.rounded(value) <= span.high
    assert abs(span.rounded(value) - value) <= 1e-3 * (value if log else span.high - low)
