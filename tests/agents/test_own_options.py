"""A run plays the game of its own evaluation, and every figure says which game that is."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import pytest

import igroteka_agents as agents
from igroteka.kombat.levels import DATA
from igroteka.mistakes import BadValue
from igroteka_agents.games import Game
from igroteka_agents.media import curves
from igroteka_agents.policies.files import read_policy
from igroteka_agents.seeds import EVALUATION_SEED

BRIEF = {"num_envs": 8, "evaluation.episodes": 5, "evaluation.curve_points": 0}
QUIET = {"pictures": False, "progress": False}
LOW = "igroteka/TetrisSmall-v0 with height=6"


def low_well(**given):
    return agents.train("tetris-small", 256, out="low", changes=BRIEF, height=6, **QUIET, **given)


def league(out, **options):
    changes = {"matches": 4, "measuring.final_matches": 2}
    return agents.selfplay("kombat", 1, out=out, changes=changes, step_limit=5, **QUIET, **options)


def test_a_run_and_its_policy_file_score_what_the_run_reported(command):
    updates = []
    run = low_well(callback=lambda update: updates.append(update.policy()))
    reported = run.evaluation["players"]["trained"]
    assert f"{LOW} after" in str(run)
    assert f"with the seed 0, on 5 unseen episodes from seed {EVALUATION_SEED}" in str(run)
    for spec in run, "low", shutil.copy(run.policy, "moved.npz"), updates[-1]:
        result = agents.evaluate("tetris-small", spec, 5)
        assert result["per_episode"] == reported["per_episode"]
        assert result["changed_options"] == {"height": 6}
    assert f"low on {LOW}: " in command.text("evaluate", "tetris-small", "--policy", "low")
    assert f"on {LOW}, seed 3" in str(agents.watch("tetris-small", run, 3, record="game.npz"))
    assert f"{LOW}, seed 3" in command.text("replay", "game.npz", "--check")
    words = "--policy", "low", "--episodes", 2, "--out", "sets", "--reference-episodes", 0
    assert f"{LOW} from seed 0" in command.text("dataset", "tetris-small", *words)


def test_the_callers_options_and_a_variants_are_laid_over_the_runs(own_folder):
    run = low_well()
    played = agents.evaluate("tetris-small", run, 1, step_limit=3)["changed_options"]
    assert played == {"step_limit": 3, "height": 6}
    assert agents.evaluate("tetris-small", run, 1, height=10)["changed_options"] == {}
    gym.register(
        "mine/Deep-v0",
        entry_point="igroteka.adapters.single:make",
        vector_entry_point="igroteka.adapters.vector:make",
        kwargs={"task": "igroteka/TetrisSmall-v0", "height": 7},
    )
    assert agents.evaluate("mine/Deep-v0", run, 1)["changed_options"] == {"height": 7}


@pytest.mark.parametrize("file", ["run-1", "run-1/policy.npz", "run-1/checkpoints/512.zip"])
def test_a_run_of_the_first_release_does_so_too(data, file):
    reported = json.loads((data / "run-1/evaluation.json").read_text())["players"]["trained"]
    result = agents.evaluate("tetris-small", data / file, 3, 0)
    assert result["changed_options"] == {"step_limit": 12}
    assert result["per_episode"] == reported["per_episode"]


def test_a_model_of_ours_takes_its_options_along():
    changes = BRIEF | {"algorithm.n_steps": 8, "algorithm.batch_size": 64}
    agents.train(
        "tetris-small", 64, out="low", config="sb3/tetris-small", changes=changes, height=6, **QUIET
    )
    moved = shutil.copy("low/model.zip", "moved.zip")
    assert agents.evaluate("tetris-small", moved, 1)["changed_options"] == {"height": 6}


@pytest.mark.parametrize("name", ["kombat"])
def test_players_of_two_games_meet_only_in_one_that_is_named(name, command):
    shutil.copy(DATA / "duel.dat", "mine.dat")
    own, usual = league("own", level="mine.dat"), league("usual")
    Path("mine.dat").unlink()  # the players have its text
    quick = {"matches": 2, "progress": False}
    result = agents.tournament(name, ["random", own, "own/snapshots/0.npz"], **quick)
    assert result["changed_options"]["level"] == "mine.dat"
    assert "level=mine.dat" in str(result).splitlines()[0]
    assert "level=mine.dat" in str(agents.watch(name, "easy", versus=own, steps=1))
    assert "level=mine.dat" in command.text("exploit", name, "--policy", "own", "--steps", 1)
    with pytest.raises(BadValue, match=r"level='mine\.dat'.* level='arena'.*--option level="):
        agents.tournament(name, [own, usual], **quick)
    assert (
        agents.tournament(name, [own, usual], level="maze", **quick)["options"]["level"] == "maze"
    )


def test_a_policy_file_cannot_choose_another_task():
    network = read_policy(Path(low_well().policy))
    network.playing(Game(options={"task": "json:x"})).save("sly.npz")
    with pytest.raises(BadValue, match=r"sly\.npz: unknown option 'task'"):
        agents.evaluate("tetris-small", "sly.npz")


@pytest.mark.parametrize(("practice", "panels"), [({"height": 5}, 2), ({}, 1)])
def test_a_curve_of_practice_gets_a_scale_of_its_own(practice, panels, monkeypatch):
    figures = []
    monkeypatch.setattr(curves, "save_figure", lambda figure, path: figures.append(figure))
    changes = BRIEF | {"practice": practice}
    run = agents.train("tetris-small", 512, changes=changes, progress=False, step_limit=50)
    top, *others = figures[0].axes
    assert 1 + len(others) == panels
    assert "step_limit=50, seed 0" in top.get_title()
    drawn = {line.get_label(): line.get_ydata()[-1] for line in top.get_lines()}
    assert ("episodes that ended in training" in drawn) == (not practice)
    trained = run.evaluation["players"]["trained"]["stats"]["lines"]["mean"]
    assert drawn["trained, on 5 unseen episodes"] == trained
    assert all("height=5" in each.get_title() for each in others)


def test_default_evaluations_meet_no_episode_of_a_dataset_or_of_plain_training(command):
    tested = {
        episode["seed"] for episode in agents.evaluate("tetris-small", "random")["per_episode"]
    }
    assert min(tested) > 2**48  # past 32-bit seeds, their multiples, and a clock's milliseconds
    words = "--policy", "random", "--episodes", 2, "--out", "sets", "--reference-episodes", 0
    assert command.json("dataset", "tetris-small", *words)["seed"] == 0
    assert agents.tournament("fleet-duel", ["easy", "random"], 2, progress=False)["seed"] in tested
