"""The reference players' episodes are played once, and never taken for another game's."""

import contextlib

import pytest

from igroteka.entries import TASKS
from igroteka.fleet_battle.rules import raid
from igroteka_agents import evaluate
from igroteka_agents.evaluation import references
from igroteka_agents.evaluation.episodes import evaluation_envs
from igroteka_agents.evaluation.references import reference
from igroteka_agents.fingerprints import released
from igroteka_agents.runs.plan import plan_training
from igroteka_agents.seeds import EVALUATION_SEED

SEEDS = range(EVALUATION_SEED, EVALUATION_SEED + 6)
SHIPPED = {x.name.partition("-expert-")[0]: x for x in references.SHIPPED.glob("*.gz")}


@pytest.fixture
def played(monkeypatch):
    calls = []
    monkeypatch.setattr(
        references, "evaluate", lambda *x, **k: calls.append(x) or evaluate(*x, **k)
    )
    return calls


def test_kept_episodes_give_what_playing_does(played, user_folder):
    wanted = evaluate("tetris-small", "random", 6, height=8)
    for _ in range(2):
        assert reference("tetris-small", "random", SEEDS, {"height": 8}) == wanted
    fewer = reference("tetris-small", "random", SEEDS[:3], {"height": 8})
    assert (fewer, len(played)) == (evaluate("tetris-small", "random", 3, height=8), 1)

    (file,) = user_folder.rglob("*.gz")
    file.write_bytes(file.read_bytes()[:-9])
    assert reference("tetris-small", "random", SEEDS, {"height": 8}) == wanted
    reference("tetris-small", "random", SEEDS[1:], {"height": 8})
    reference("tetris-small", "random", SEEDS, {"height": 9})
    assert len(played) == 4


def test_a_cache_that_cannot_be_written_fails_nothing(user_folder):
    user_folder.write_text("a file")
    assert reference("tetris-small", "random", SEEDS, {}) == evaluate("tetris-small", "random", 6)


def test_shipped_episodes_are_only_for_the_game_as_it_shipped(played, monkeypatch, tmp_path):
    assert reference("fleet-battle", "expert", SEEDS, {}) == evaluate("fleet-battle", "expert", 6)
    assert not played
    with monkeypatch.context() as edit:
        edit.setenv("IGROTEKA_USER_FOLDER", str(tmp_path))
        edit.setitem(released.SOURCES, "fleet_battle", "another")
        reference("fleet-battle", "expert", SEEDS, {})
    assert len(played) == 1
    monkeypatch.setattr(raid, "TREASURY", 2 * raid.TREASURY)
    reference("fleet-battle", "expert", SEEDS, {})
    assert len(played) == 2


@pytest.mark.parametrize("name", sorted(SHIPPED.keys() & TASKS.keys()))
def test_the_shipped_episodes_are_those_of_the_config_and_replay(name):
    config = plan_training(name).config
    with contextlib.closing(evaluation_envs(name, 4, config.evaluation_options)) as envs:
        assert SHIPPED[name].name == references.file_name(envs, "expert", config.evaluation.seed)
        episodes = references._read(SHIPPED[name], config.evaluation.episodes)
        assert len(episodes) == config.evaluation.episodes
        assert references.replays(envs, "expert", episodes)
