"""The folder results/, the scripts that fill it, and the pages that are made from it."""

import json
import shutil
import subprocess

import pytest
from click.testing import CliRunner

import benchmark
import game_speed
import publish
import speed_against
from igroteka.entries import TASKS
from igroteka_agents.benchmarking.records import REFERENCES, Record
from published import RESULTS, parts, tables, works
from published.cells import figure


def test_the_pages_hold_what_publishing_would_write():
    page, readme = tables.Page(), publish.README.read_text("utf-8")
    assert publish.RESULTS_PAGE.read_text("utf-8") == publish.results_text(page), "make results"
    assert "<!-- table: headline -->\n| task" in readme
    assert readme == publish.readme_text(page), "make results"


@pytest.mark.parametrize("file", sorted(RESULTS.rglob("*.json")), ids=lambda file: file.stem)
def test_every_result_names_its_machine_and_its_commit(file):
    found = json.loads(file.read_bytes())
    if "entries" in found:
        found = found["entries"] | found["pretrained"]
    for each in [found] if "runs" in found else found.values():
        assert {"machine", "commit"} <= each.keys()


def test_every_benchmark_result_has_an_entrant():
    assert {x.stem for x in REFERENCES.glob("*.json")} <= benchmark.REFERENCE_ENTRANTS.keys()
    assert {x.stem for x in tables.CONTROLS.glob("*.json")} <= benchmark.CONTROL_ENTRANTS.keys()


def test_a_result_that_was_made_elsewhere_is_taken_and_published(tmp_path, monkeypatch):
    controls = shutil.copytree(tables.CONTROLS, tmp_path / "controls")
    (controls / "study-bonus.json").unlink(missing_ok=True)
    for module in benchmark, tables:
        monkeypatch.setattr(module, "CONTROLS", controls)
    assert "exploration bonus" not in publish.results_text(tables.Page())
    record = Record.load(REFERENCES / "fast-quick.json")
    runs = [run for run in record.runs if run.task == "monster-land-escape"]
    record.model_copy(update={"runs": runs}).save(file := tmp_path / "mine.json")
    assert "machine" not in json.loads(file.read_bytes())
    words = ["study-bonus", "--take", str(file), "an abacus", "1234567"]
    assert CliRunner().invoke(benchmark.main, words).exit_code == 0
    text = publish.results_text(tables.Page())
    assert '"bonus" and "plain" are level' in text
    assert "an abacus at 1234567" in text


def test_a_part_is_kept_with_its_method_and_the_others_stay(tmp_path, monkeypatch):
    def first():
        """By counting."""
        yield {"count": 1}

    def second():
        yield {"count": 2}

    monkeypatch.setattr(parts, "RESULTS", tmp_path)
    for name in "first", "second":
        CliRunner().invoke(parts.measuring_command("counts", "", first, second), [name])
    found = parts.read("counts")
    assert [part["rows"] for part in found.values()] == [[{"count": 1}], [{"count": 2}]]
    assert found["first"]["method"] == "By counting."
    assert found["first"].keys() == {"machine", "commit", "method", "rows"}


def test_every_task_has_been_timed():
    page = tables.Page()
    assert [(row["task"], row["obs_type"]) for row in page.rows("sizes")] == game_speed.cases()
    assert [row["task"] for row in page.rows("starts")] == list(TASKS)


@pytest.mark.parametrize(
    ("value", "digits", "shown"),
    [(1234567, 3, "1,230,000"), (0.00004, 2, "0.000040"), (12, 2, "12")],
)
def test_a_figure_has_its_significant_digits(value, digits, shown):
    assert figure(value, digits) == shown


def test_a_task_is_timed_at_each_size_that_fits(monkeypatch):
    monkeypatch.setattr(game_speed, "MOST_BYTES", 2**19)
    row = game_speed.at_each_size("tetris", "vector", seconds=0.001)
    assert (list(row["speeds"]), row["observation_bytes"]) == (["32", "256"], 1492)


def test_each_work_says_how_many_steps_it_takes():
    assert works.settled_work("tetris", 300, {})() == 300
    assert works.expert_work("tetris", 3, {})() == 3 * 400
    assert works.restoring_work("tetris")() == 100


def test_a_commit_that_git_does_not_know_is_named(monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], 128))
    result = CliRunner().invoke(speed_against.main, ["nowhere"])
    assert "git does not know 'nowhere'" in result.output
