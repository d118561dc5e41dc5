import dataclasses
import json
import math
from pathlib import Path

import pytest

from igroteka.adapters.vector import GameVectorEnv
from igroteka.entries import GAME_TASKS
from igroteka_agents import evaluate
from igroteka_agents.evaluation.statistics import over_runs
from igroteka_agents.league.config import LEAGUE
from igroteka_agents.policies import files
from igroteka_agents.runs.clock import read_times
from igroteka_agents.runs.config import Config
from igroteka_agents.runs.plan import TRAINING
from igroteka_agents.seeds import EVALUATION_SEED
from igroteka_agents.storage.shipped import shipped_file
from igroteka_agents.workers import Workers, attempt
from published import measuring, protocol, running
from published.results import BASELINES, Results

PUBLISHED = Results.load(BASELINES)
SIGMAS = 3.5
EPISODES = {
    "tetris": 24,
    "tetris-placement": 1,
    "tetris-small": 100,
    "kombat": 60,
    "bullet-hell": 24,
}


@pytest.mark.parametrize(
    ("name", "player"), [(x.task, x) for x in protocol.PLAYERS.values() if not x.obs_type]
)
def test_a_pretrained_policy_is_small_and_holds_its_published_figure(name, player):
    assert files.pretrained_file(name).stat().st_size < 2_000_000
    check = protocol.CHECKS[name][name == "bullet-hell-dodge"]  # on normal it hardly ever dies
    episodes = EPISODES.get(name, 200)
    published = PUBLISHED.pretrained[player.name].scores[check.label]
    result = evaluate(name, "pretrained", episodes, seed=10**6, **check.options)
    allowed = SIGMAS * published.sd * math.sqrt(1 / episodes + 1 / published.episodes)
    random = PUBLISHED.entries[name].players["random"][check.label].mean
    assert abs(result["stats"][check.stat]["mean"] - published.mean) <= allowed
    assert allowed < published.mean - random


def test_the_raw_figures_follow_the_protocol():
    assert [entry.task for entry in protocol.MAIN] == list(GAME_TASKS)
    assert PUBLISHED.entries.keys() == protocol.ENTRIES.keys()
    for name, entry in protocol.ENTRIES.items():
        budget = entry.steps or Config.read(shipped_file(entry.task)).steps
        runs = PUBLISHED.entries[name].runs
        assert tuple(run.seed for run in runs) == protocol.SEEDS
        assert all(budget <= run.steps < 1.02 * budget for run in runs)
        episodes = {x.label: min(x.episodes, protocol.RUN_EPISODES) for x in entry.checks}
        assert all({k: x.episodes for k, x in run.scores.items()} == episodes for run in runs)
    for name, player in protocol.PLAYERS.items():
        kind, figures = LEAGUE if player.selfplay else TRAINING, PUBLISHED.pretrained[name]
        budget = kind.plan(player.task, Path(player.config)).config.steps
        assert budget <= figures.steps < 1.02 * budget
        episodes = {check.label: check.episodes for check in protocol.CHECKS[player.task]}
        assert {label: score.episodes for label, score in figures.scores.items()} == episodes


@pytest.mark.usefixtures("own_folder")
@pytest.mark.parametrize("name", ["tetris-small"])
@pytest.mark.parametrize("learner", ["FastPPO", "PPO"])
def test_training_and_its_curve_keep_off_the_evaluations_seeds(name, learner, command, monkeypatch):
    firsts, reset = [], GameVectorEnv.reset

    def noting(envs, **arguments):
        result = reset(envs, **arguments)
        firsts.append({*envs.episode_seeds().tolist()})
        return result

    monkeypatch.setattr(GameVectorEnv, "reset", noting)
    Path("short.toml").write_text(
        f'steps = 64\nnum_envs = 4\n[algorithm]\nname = "{learner}"\nn_steps = 16\n'
        "[evaluation]\nepisodes = 3\ncurve_points = 1\ncurve_episodes = 2\n"
        "options = { step_limit = 20 }\n"
    )
    command.json("train", name, "--config", "short.toml", "--seed", 0)
    training, curve, final = ([x for x in firsts if len(x) == count] for count in (4, 2, 3))
    assert final == [{EVALUATION_SEED + k for k in range(3)}] * 3  # random, the expert and the run
    assert min(min(seeds) for seeds in (training[-1], curve[-1])) > 10 * EVALUATION_SEED
    assert not training[-1] & curve[-1]


def test_the_interval_over_runs_is_students():
    reach = 4.3027 / math.sqrt(3)
    assert over_runs([1, 2, 3]) == (2, pytest.approx([2 - reach, 2 + reach], abs=1e-4))


def test_a_scaled_score_puts_random_at_0_and_the_expert_at_1():
    figures = PUBLISHED.entries["fleet-battle"]
    scores = [figures.players[name] for name in ("random", "expert")]
    runs = [figures.runs[0].model_copy(update={"scores": score}) for score in scores]
    assert figures.model_copy(update={"runs": runs}).scaled("profit") == [0, 1]


class InThisProcess(Workers):
    def spread(self, work, jobs):
        return enumerate(attempt(work, job) for job in jobs)


@pytest.fixture
def small(monkeypatch, tmp_path):
    """A short protocol, which ships into the scratch folder."""
    monkeypatch.setattr(files, "PRETRAINED", tmp_path)
    checks = (
        protocol.Check("outcome", "outcome", 8),
        protocol.Check("won", "outcome", 8, at_least=1),
        protocol.Check("exploited", "outcome", 4, exploiter_steps=1, pretrained_only=True),
    )
    monkeypatch.setitem(protocol.CHECKS, "fleet-duel", checks)
    for name, value in {"SEEDS": (0,), "LEAGUE_CURVE_EPISODES": 4}.items():
        monkeypatch.setattr(protocol, name, value)
    Path("brief.toml").write_text('steps = 1\nmatches = 8\n[algorithm]\nname = "FastPPO"\n')
    player = protocol.Player("fleet-duel", str(tmp_path / "brief"), "none", selfplay=True)
    return [protocol.Entry("fleet-duel", 1, selfplay=True)], [player]


@pytest.mark.parametrize("name", ["fleet-duel"])
def test_a_protocol_is_run_once_and_ships_its_players(name, small, monkeypatch):
    results = running.reproduce(*small, Path("out"), InThisProcess())
    policy = Path("out/pretrained/fleet-duel/policy.npz")
    assert Path("fleet-duel.npz").read_bytes() == policy.read_bytes()
    played = evaluate(name, policy, 8, protocol.FIRST_EPISODE)["per_episode"]
    outcomes = [episode["stats"]["outcome"] for episode in played]
    scores = results.pretrained["pretrained/fleet-duel"].scores
    assert scores["outcome"].mean == sum(outcomes) / 8
    assert scores["won"].mean == outcomes.count(1) / 8
    report = json.loads(next(Path("out").glob("exploiters/*/evaluation.json")).read_text())
    assert scores["exploited"].mean == 1 - 2 * report["score"]
    (run,) = results.entries[name].runs
    assert run.sb3.keys() == run.scores.keys() == {"outcome", "won"}
    steps, seconds = read_times(Path("out/fleet-duel/sb3-0"))[-1]
    assert steps < 10**6  # the clock has ended it, and not its config
    assert seconds >= run.cpu_seconds
    results.save(Path("raw.json"))
    monkeypatch.setattr(measuring, "evaluate", None)  # all is kept, so nothing is played again
    assert running.reproduce(*small, Path("out"), InThisProcess()) == Results.load(Path("raw.json"))


@pytest.mark.parametrize("name", ["fleet-duel"])
def test_a_failed_run_is_named_and_stops_no_other(name, small):
    _, (player,) = small
    broken = dataclasses.replace(player, task="kombat", config="nowhere")
    with pytest.raises(ValueError, match=r"pretrained/kombat 0: .*nowhere"):
        running.reproduce([], [broken, player], Path("out"), InThisProcess())
    assert Path(f"{name}.npz").exists()


def test_each_run_has_levels_of_its_own():
    entry = protocol.ENTRIES["monster-land-100"]
    for seed in protocol.SEEDS:
        result = evaluate(entry.task, "random", 50, step_limit=2, **entry.training_levels(seed))
        assert {episode["stats"]["level_index"] // 100 for episode in result["per_episode"]} == {
            seed
        }
