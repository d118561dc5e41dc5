"""The page of a comparison, in a real browser."""

import itertools
import shutil
from pathlib import Path

import pytest

import igroteka_agents as agents
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import REFERENCES

pytestmark = pytest.mark.xdist_group("pages")

HOSTILE = "<img src=x onerror=alert(1)> $title & <!--<script>"
LINES = "cells => cells.map(cell => cell.getClientRects().length)"


def test_the_comparison_has_its_tables_and_plots(opened, command, data):
    for name, sample in ((HOSTILE, "run-1"), ("other", "run-1"), ("league", "league-1")):
        shutil.copytree(data / sample, name)
    results = REFERENCES / "fast-quick.json", REFERENCES / "reflex.json"
    command.text("compare", HOSTILE, "other", "league", *results, "--out", "report.html")
    for width in 1280, 320:
        page = opened("report.html", width)
        headings = page.locator("h2").all_inner_texts()
        assert [text.split(":")[0].split(" with ")[0] for text in headings] == [
            *("igroteka/TetrisSmall-v0", "igroteka/Kombat-v0", "The benchmark")
        ]
        assert HOSTILE in page.locator("td").all_inner_texts()
        assert HOSTILE in page.locator(".legend li").all_inner_texts()
        assert page.locator("h1 + .verdict").count() == 1
        assert page.locator("img[alt^='the curves of']").count() == len(PROBLEMS)
        widths = page.evaluate("[...document.images].map(x => [x.width, x.naturalWidth])")
        assert all(0 < shown <= natural for shown, natural in widths)  # so its text stays small
        assert all(word in page.inner_text("body") for word in ("The IQM is", "A whisker is"))


def test_a_sweep_of_twelve_rows_in_a_notebook(opened, stored_run):
    grid = itertools.product((0.9, 0.95, 0.99), (16, 32, 64, 128), (0, 1))
    for number, (gamma, lanes, seed) in enumerate(grid):
        config = {"num_envs": lanes, "options": {"step_limit": 12}}
        stored_run(
            f"sweep/{number // 2}/seed-{seed}", number // 2 + seed / 100, seed, gamma, config=config
        )
    Path("notebook.html").write_text(
        f"<meta charset=utf-8>{agents.compare('sweep')._repr_html_()}", "utf-8"
    )
    outer = opened("notebook.html", 390)
    page = outer.frame_locator("iframe")
    assert page.locator(".verdict").inner_text().startswith('"gamma=0.99, num_envs=128" is ahead')
    assert len(set(page.locator(".legend li").all_inner_texts())) == 12
    swatches = page.locator(".legend i").evaluate_all("all => all.map(x => x.style.cssText)")
    assert len(set(swatches)) == 12
    assert set(page.locator("td span, .legend span").evaluate_all(LINES)) == {1}
    plots = page.locator("img").evaluate_all("all => all.map(image => image.alt)")
    assert plots[::2] == [
        "lines in evaluations on unseen episodes, over steps",
        "lines in the episodes of training, over steps",
    ]
    assert {"random", "expert"} <= {*page.locator("td").all_inner_texts()}
    outer.wait_for_function("document.querySelector('iframe').offsetHeight > 1500")
