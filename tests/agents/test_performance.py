"""The scripts behind docs/performance.md."""

import json
import subprocess

import pytest
from click.testing import CliRunner

import performance
import scaling
import speed_against
from igroteka.entries import TASKS
from published import works
from published.tables import figure


def test_the_page_shows_the_measured_figures_of_every_task():
    page, results = performance.DOCS / "performance.md", json.loads(performance.RESULTS.read_text())
    assert performance.fill_in(page.read_text(), results) == page.read_text()
    assert [(row["task"], row["kind"]) for row in results["sizes"]] == scaling.cases()
    assert list(results["starts"]) == list(TASKS)


def test_figures_from_two_machines_are_not_mixed(monkeypatch):
    monkeypatch.setattr(performance, "machine", lambda: "an abacus")
    result = CliRunner().invoke(performance.main, ["heavy"])
    assert result.exit_code == 2
    assert "measure them all" in result.output


@pytest.mark.parametrize(
    ("value", "digits", "shown"),
    [(1234567, 3, "1,230,000"), (0.00004, 2, "0.000040"), (12, 2, "12")],
)
def test_a_figure_has_its_significant_digits(value, digits, shown):
    assert figure(value, digits) == shown


def test_a_task_is_timed_at_each_size_that_fits(monkeypatch):
    monkeypatch.setattr(scaling, "MOST_BYTES", 2**19)
    row = scaling.measure("tetris", "vector", seconds=0.001)
    assert (len(row["speeds"]), row["observed"]) == (2, 1492)
    assert "100%" in list(scaling.size_table([row]))[1][2:4]


def test_each_work_says_how_many_steps_it_takes():
    assert works.settled_work("tetris", 300, {})() == 300
    assert works.expert_work("tetris", 3, {})() == 3 * 400
    assert works.restoring_work("tetris")() == 100


def test_a_commit_that_git_does_not_know_is_named(monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], 128))
    result = CliRunner().invoke(speed_against.main, ["nowhere"])
    assert "git does not know 'nowhere'" in result.output
