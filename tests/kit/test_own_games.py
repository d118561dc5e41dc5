"""What a game from outside gets for nothing."""

import ast
import copy
import json
import pickle
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test
from tests.agents.conftest import Command
from tests.contract.support import assert_same

import igroteka
from igroteka import kit, registry
from igroteka_agents import evaluate

ROOT = Path(__file__).parents[2]
SNAKE, CYCLES = "snake:example/Snake-v0", "cycles:example/Cycles-v0"

pytestmark = pytest.mark.xdist_group("own games")


@pytest.fixture
def command(own_folder):
    for name in ("snake.py", "cycles.py", "own_variant.py"):
        shutil.copy(ROOT / "examples" / name, own_folder)
    return Command()


def test_the_least_game_has_its_return_as_its_stat_and_says_what_it_lacks(walk, command):
    walk()
    check_env(gym.make("own/Walk-v0").unwrapped)
    result = evaluate("own/Walk-v0", "random", 20)
    assert (result["main_stat"], result["stats"]) == ("return", {"return": result["return"]})
    assert "has no expert" in command.mistake("evaluate", "own/Walk-v0", "--policy", "expert")
    assert "a screen" in command.mistake("watch", "own/Walk-v0", "--out", "walk.gif")
    assert command.json("list")["tasks"][-1]["id"] == "own/Walk-v0"
    report = command.json("train", "walk:own/Walk-v0", "--steps", 1)
    assert list(report["players"]) == ["random", "trained"]


def test_options_reach_the_rules_with_no_declaration_of_their_own(walk):
    options = "{'a': kit.Number(1, '', 0, 9), 'b': kit.Integer(0, '', 0, 9, per_episode=True)}"
    pay = "world.a + 10 * game.settings.b + 100 * world.reward"
    walk("PAY[actions[0, 0]]", pay, fields=f"own_options={options}, rewards=('x', 'y')")
    envs = gym.make_vec("own/Walk-v0", 2, a=3, reward="y")
    envs.set_options(b=[1, 2])
    envs.reset(seed=0)
    for twin in (copy.deepcopy(envs), pickle.loads(pickle.dumps(envs)), envs):
        assert twin.step(np.zeros(2, int))[1].tolist() == [113, 123]


def test_the_engines_opponent_keeps_to_the_mask(walk):
    mask = "@kit.compiled\ndef mask(game, world, seat, out):\n    out[0], out[1], out[2] = 1, 0, 1"
    changes = "GameState", "DuelState", '"fast"', '"fast", "wild"', "PAY[actions[0, 0]]"
    walk(*changes, "1.0 + actions[1, 0]", more=mask, fields="mask=mask")
    envs = gym.make_vec("own/Walk-v0", 400, seat="left")
    envs.reset(seed=0)
    paid, counts = np.unique(envs.step(np.zeros(400, int))[1], return_counts=True)
    assert paid.tolist() == [1, 3]
    assert counts.min() > 160
    assert envs.episode_stats()["outcome"].tolist() == [1] * 400


def test_snake_goes_through_every_command(command):
    assert len(Path("snake.py").read_text().splitlines()) < 100
    assert "keeps the contract" in command.text("check", SNAKE, "--steps", 50)
    players = command.json("train", SNAKE, "--steps", 200_000, "--out", "run")["players"]
    assert players["trained"]["return"]["mean"] > 5 > 1 > players["random"]["return"]["mean"]
    command.text("watch", SNAKE, "--policy", "run", "--out", "a.gif", "--record", "a.npz")
    command.text("dataset", SNAKE, "--policy", "run", "--episodes", 2, "--out", "sets")
    swept = command.json("sweep", SNAKE, "--seeds", 0, "--steps", 1, "--workers", 1)
    assert (swept["failed"], swept["table"][0]["expert"]) == ([], None)

    del registry.GAMES["example/Snake-v0"]
    assert "--task module:id" in command.mistake("replay", "a.npz", "--check")
    shutil.copy("snake.py", "again.py")
    command.text("replay", "a.npz", "--check", "--task", "again:example/Snake-v0")


def test_cycles_is_a_game_for_two(command):
    assert command.json("check", CYCLES, "--steps", 50)["episodes"] > 16
    parallel_api_test(pettingzoo.make("parallel", "example/Cycles-v0"), num_cycles=40)
    report = command.json("selfplay", CYCLES, "--steps", 100_000, "--out", "league")
    assert report["results"]["random"]["score"] > 0.75
    played = command.json("tournament", CYCLES, "random", "league", "random", "--workers", 2)
    assert played["ratings"]["league"]["elo"] > 150
    assert json.loads(Path("league/run.json").read_text())["task"] == "example/Cycles-v0"


def test_a_variant_beside_the_user_is_found_and_a_wrong_name_is_explained(command):
    (task,) = command.json("list", "own_variant:mine/Shallow-v0")["tasks"]
    assert task["scene_keys"] == ["board", "pieces"]
    assert "snake.py does not register it" in command.mistake("list", "snake:mine/Snake-v0")
    assert "as `import` does" in command.mistake("list", "snake.py:example/Snake-v0")


def test_a_spawned_worker_finds_the_game(command):
    id_ = registry.resolve_id(SNAKE)
    workers = gym.make_vec(id_, 1, "async", vector_kwargs={"context": "spawn"})
    assert_same(workers.reset(seed=3), gym.make_vec(id_, 1).reset(seed=3))
    workers.close()


def test_keys_follow_from_the_names_of_actions(command, walk):
    snake, cycles = (gym.make(registry.resolve_id(x)).unwrapped for x in (SNAKE, CYCLES))
    presses = [[], ["right"], ["2"], ["x"]]
    assert [snake.display.screen.act(None, kit.Keys(x)) for x in presses] == [0, 2, 1, 0]
    assert cycles.display.screen.act(None, kit.Keys(["d"], {"left"})).tolist() == [2, 1]
    walk(fields="screen=print")
    turns = gym.make("own/Walk-v0").unwrapped.display.screen
    assert [turns.act(None, kit.Keys(x)) for x in ([], ["2"])] == [None, 1]


def test_runs_with_hashed_seeds_share_no_episode():
    envs, seeds = gym.make_vec("igroteka/Tetris-v0", 256), set()
    for run in range(3):
        envs.reset(seed=igroteka.hash_seed(run))
        seeds |= set(envs.episode_seeds().tolist())
    assert len(seeds) == 3 * 256


def test_our_games_take_from_the_kit_all_that_it_has():
    for game in {entry.game for entry in registry.TASKS.values()}:
        for file in (ROOT / "envs" / "igroteka" / game).rglob("[!.]*.py"):
            for node in ast.walk(ast.parse(file.read_text())):
                if isinstance(node, ast.ImportFrom) and "igroteka.engine" in node.module:
                    assert not {name.name for name in node.names} & set(kit.__all__), file
