import gymnasium as gym
import numpy as np
import pytest
from tests.monster_land.scene import Scene

from igroteka.monster_land.names import Ending, Phase
from igroteka.monster_land.rules.patrol import LAP
from igroteka_agents import evaluate


@pytest.fixture(scope="module")
def result():
    return evaluate("monster-land", "expert", 200, obs_type="grid")


def play(scene, steps):
    """The names of the expert's actions."""
    names = []
    while len(names) < steps and not scene.game.over:
        names.append(scene.env.action_meanings[scene.env.expert_action()])
        scene.do(names[-1])
    return names


def test_it_wins_most_games(result):
    assert result["stats"]["won"]["mean"] >= 0.75
    assert result["stats"]["gold_out"]["mean"] >= 55


def test_gold_counts_as_brought_out_only_through_a_gate(result):
    games = [episode["stats"] for episode in result["per_episode"]]
    assert {game["gold_out"] for game in games if not game["won"] and not game["escaped"]} == {0}
    assert all(game["gold_out"] == game["gold"] > 0 for game in games if game["won"])


def test_gold_is_brought_out_by_the_river_gate_too():
    scene = Scene(position=(10, 1), items="boat oar spear", gold=7)
    assert scene.env.episode_stats()["gold_out"] == 0
    scene.until("west throw", lambda scene: scene.ending == "escaped")
    assert scene.env.episode_stats()["gold_out"] == 7


def test_whole_games_reach_most_achievements(result):
    """The expert keeps clear of fights and duels, into which random play blunders."""
    by_chance = evaluate("monster-land", "random", 500, obs_type="grid")["achievements"]
    reached = {name for name, rate in result["achievements"].items() if rate}
    assert len(reached) >= 18
    assert len(reached | {name for name, rate in by_chance.items() if rate}) >= 27


@pytest.mark.parametrize(
    "options", [{"day_length": 40}, {"entry": "river"}, {"sight": 1}, {"sight": 19}]
)
def test_it_plays_open_actions_and_wins_under_other_options(options):
    envs = gym.make_vec("igroteka/MonsterLand-v0", 16, obs_type="grid", **options)
    _, info = envs.reset(seed=0)
    won = 0
    for _ in range(700):
        actions = envs.expert_action()
        assert info["action_mask"][np.arange(16), actions].all()
        *_, terminated, _, info = envs.step(actions)
        won += np.sum(terminated & (envs.batch.games["ending"] == Ending.WON))
    assert won >= 5


def test_what_is_seen_of_the_patrol_never_rules_out_the_truth():
    envs = gym.make_vec("igroteka/MonsterLand-v0", 32, obs_type="grid")
    envs.reset(seed=1)
    games, narrowed = envs.batch.games, 0
    for _ in range(400):
        envs.step(envs.expert_action())
        column = games["serpent"]["place"]["column"].astype(int)
        east = np.where(np.isin(column, (1, 18)), column == 1, games["serpent_heading"] > 0)
        place = np.where(east, column - 1, LAP + 1 - column)
        assert not (games["serpent_is_not"] >> place & 1).any()
        narrowed += np.sum(games["serpent_is_not"] == (1 << LAP) - 1 - (1 << place))
    assert narrowed > 1_000


@pytest.mark.parametrize("column", range(1, 19, 3))
def test_it_takes_the_rivers_gold_without_meeting_the_serpent(column):
    river = {(row, column): 180 for row in (9, 11) for column in range(1, 19)}
    gold = {(10, 4): 181, (9, 9): 181, (11, 15): 181}
    scene = Scene(cells=river | gold, position=(9, 5), items="boat oar key", options={"sight": 19})
    scene.add("serpent", 10, column).game.row = 7
    scene.game.serpent_is_not = 0
    scene.do("wait")
    while not scene.game.over and scene.game.steps < 400:
        play(scene, 1)
        assert scene.game.phase != Phase.DUEL
    assert scene.ending == "won"


def test_a_walled_in_expert_waits_whatever_it_planned_before():
    walls = {(row, column): 180 for row in (4, 5, 6) for column in (4, 5, 6)} | {(5, 5): 133}
    scene = Scene(cells=walls, items="key key key key")
    scene.env.batch.world.scratch.view(np.uint8)[:] = 7
    assert play(scene, 1) == ["wait"]
