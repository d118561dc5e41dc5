"""The examples are run. `make installs` runs RLlib's and TorchRL's."""

import ast
import json
import re
import runpy
from pathlib import Path

import pytest

from igroteka_agents.envs import make_envs

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.usefixtures("own_folder")


def first_number(pattern, printed):
    return float(re.search(pattern + r"([\d.]+)", printed)[1])


# Each example's task, which keeps it with that game's compiled kernels, and what it must show.
@pytest.mark.parametrize(
    ("name", "example", "pattern", "least"),
    [
        ("tetris", "gymnasium_loop", "mean score ", 100),
        ("tetris", "planning", "'lines': ", 20),
        ("tetris", "own_variant", "'mean': ", 5),
        ("fleet-duel", "pettingzoo_loop", "turn by turn: .*'lost': ", 1),
        ("bullet-hell-dodge", "own_policy", "'mean': ", 15),
        ("bullet-hell-dodge", "sb3_vectors", "zip: ", 3),
    ],
)
def test_an_example_runs(name, example, pattern, least, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{example}.py"), run_name="__main__")
    assert first_number(pattern, capsys.readouterr().out) >= least


@pytest.mark.parametrize("name", ["bullet-hell-dodge"])
def test_the_pixel_example_trains_convolutions_on_stacked_frames(name, capsys):
    names = runpy.run_path(str(ROOT / "examples" / "sb3_pixels.py"), run_name="__main__")
    model, venv = names["model"], names["venv"]
    untrained = type(model)("CnnPolicy", venv, seed=0).policy.features_extractor.cnn[0].weight
    filters = model.policy.features_extractor.cnn[0].weight
    assert filters.shape[1] == 2 * venv.venv.observation_space.shape[-1]
    assert 0 < (filters - untrained).abs().max() < 0.1
    actions = json.loads(capsys.readouterr().out.partition("actions:")[2])
    assert [action in venv.action_space for action in actions] == [True] * 8


@pytest.mark.parametrize("name", ["monster-land-escape"])
def test_the_bonus_is_paid_beside_the_reward_and_falls_with_the_count(name):
    kind = runpy.run_path(str(ROOT / "examples" / "exploration_bonus.py"))["CountingPPO"]
    learners = [
        kind(make_envs(name, 16, {}), network="auto", n_steps=4, bonus=bonus) for bonus in (0, 1)
    ]
    without, paid = (learner.learn(1).rollout["rewards"] for learner in learners)
    assert learners[1].counts.sum() == 64
    assert (paid - without).max() == pytest.approx(1)
    assert 0 < (paid - without)[~learners[1].rollout["ended"]].min() < 1


@pytest.mark.parametrize("name", ["fleet-duel"])
def test_the_league_example_is_short_and_meets_its_snapshots(name, capsys):
    file = ROOT / "examples" / "sb3_league.py"
    assert len(file.read_text().splitlines()) < 40
    result = runpy.run_path(str(file))["main"](rounds=2, steps=5120)
    scores = ast.literal_eval(capsys.readouterr().out.splitlines()[-1])
    assert list(scores) == ["random", "snapshot 1"]
    assert 0.5 not in scores.values()
    assert len(result["ratings"]) == 3


@pytest.mark.parametrize("name", ["monster-land"])
def test_the_tour_runs_and_its_results_show_themselves(name):
    cells = json.loads((ROOT / "examples" / "tour.ipynb").read_text())["cells"]
    parameters, *code = ["".join(x["source"]) for x in cells if x["cell_type"] == "code"]
    exec(parameters, names := {})
    names |= {"STEPS": 8192, "EPISODES": 10, "SHOWN": 10}
    shown = []
    for source in code:
        *body, last = ast.parse(source).body
        if isinstance(last, ast.Expr):
            last = ast.parse(f"_ = {ast.unparse(last)}").body[0]
        exec(compile(ast.Module([*body, last], []), "tour", "exec"), names)
        shown.append(getattr(names.pop("_", None), "_repr_html_", str)())
    marks = "", "curve.png", "video/mp4", "algorithm.gamma", "", "(this run)"
    assert [mark in html for mark, html in zip(marks, shown, strict=True)] == [True] * 6
