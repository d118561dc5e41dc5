import dataclasses
import math
from pathlib import Path

import pytest

from igroteka.adapters.vector import GameVectorEnv
from igroteka.entries import GAME_TASKS
from igroteka_agents import evaluate
from igroteka_agents.evaluation.statistics import over_runs
from igroteka_agents.policies import loading
from igroteka_agents.runs.config import Config
from igroteka_agents.storage.shipped import shipped_file
from igroteka_agents.workers import Workers, attempt
from published import protocol, running, tables
from published.results import Results
from published.summary import interquartile_mean, scaled

ROOT = Path(__file__).parents[2]
PUBLISHED = Results.load(ROOT / "docs/baselines.json")
SIGMAS = 3.5
EPISODES = {"tetris-placement": 1, "tetris-small": 100, "kombat": 60, "bullet-hell": 24}


@pytest.mark.parametrize("name", GAME_TASKS)
def test_a_pretrained_policy_is_small_and_holds_its_published_figure(name):
    assert loading.pretrained_file(name).stat().st_size <= 1_000_000
    figures, episodes = PUBLISHED.entries[name], EPISODES.get(name, 200)
    published = figures.players["pretrained"]
    mean = evaluate(name, "pretrained", episodes, seed=10**6)["stats"][figures.stat]["mean"]
    allowed = SIGMAS * published.sd * math.sqrt(1 / episodes + 1 / published.episodes)
    assert abs(mean - published.mean) <= allowed < published.mean - figures.players["random"].mean


@pytest.mark.parametrize("page", ["README.md", "docs/baselines.md"])
def test_the_manuals_tables_follow_from_the_raw_figures(page):
    text = (ROOT / page).read_text()
    assert "<!-- table:" in text
    assert tables.fill_in(text, PUBLISHED) == text


def test_the_raw_figures_follow_the_protocol():
    assert [entry.task for entry in protocol.MAIN] == list(GAME_TASKS)
    assert PUBLISHED.entries.keys() == protocol.ENTRIES.keys()
    for name, entry in protocol.ENTRIES.items():
        budget = entry.steps or Config.read(shipped_file(entry.config_name)).steps
        runs = PUBLISHED.entries[name].runs
        assert tuple(run.seed for run in runs) == protocol.SEEDS
        assert all(budget <= run.steps < 1.02 * budget for run in runs)
        assert {run.score.episodes for run in runs} == {entry.episodes}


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
    assert final == [{0, 1, 2}] * 3  # the random player, the expert and the trained one
    assert min(min(seeds) for seeds in (training[-1], curve[-1])) > 10**9
    assert not training[-1] & curve[-1]


def test_the_interval_over_runs_is_students():
    reach = 4.3027 / math.sqrt(3)
    assert over_runs([1, 2, 3]) == pytest.approx((2, 2 - reach, 2 + reach), abs=1e-4)


def test_a_scaled_score_puts_random_at_0_and_the_expert_at_1():
    figures = PUBLISHED.entries["fleet-battle"]
    scores = [figures.players[name] for name in ("random", "expert")]
    runs = [figures.runs[0].model_copy(update={"score": score}) for score in scores]
    assert scaled(figures.model_copy(update={"runs": runs})) == [0, 1]


def test_the_interquartile_mean_drops_both_tails_and_redraws_within_tasks():
    assert interquartile_mean([[-50, -50], [1, 1], [3, 3], [99, 99]]) == (2, 2, 2)
    assert interquartile_mean([[-50, -40], [1, 2], [3, 4], [90, 99]]) == (2.5, 2, 3)


class InThisProcess(Workers):
    def spread(self, work, jobs):
        return enumerate(attempt(work, job) for job in jobs)


@pytest.fixture
def small(monkeypatch, data, tmp_path):
    """A protocol of two short entries, which ships into the scratch folder."""
    entries = (
        protocol.Entry("cem", "tetris-small", "CEM", 4, "cem-1", player_episodes=2),
        protocol.Entry("duel", "fleet-duel", "self-play", 8, steps=1, selfplay=True),
    )
    duel = loading.pretrained_file("fleet-duel").read_bytes()
    (tmp_path / "fleet-duel.npz").write_bytes(duel)
    monkeypatch.setattr(loading, "PRETRAINED", tmp_path)
    monkeypatch.setattr(
        running,
        "shipped_file",
        lambda name: data / f"{name}.toml" if name == "cem-1" else shipped_file(name),
    )
    for name, value in {"MAIN": entries, "SEEDS": (0, 1), "LEAGUE_CURVE_EPISODES": 4}.items():
        monkeypatch.setattr(protocol, name, value)
    return entries


def test_a_protocol_is_run_once_and_ships_its_first_policy(small, monkeypatch):
    figures = running.reproduce(small, Path("out"), InThisProcess())
    policy = Path("out/cem/seed-0/policy.npz")
    assert Path("tetris-small.npz").read_bytes() == policy.read_bytes()
    lines = evaluate("tetris-small", policy, 4)["stats"]["lines"]["mean"]
    assert figures["cem"].runs[0].score.mean == lines
    assert {score.episodes for score in figures["cem"].players.values()} == {2}
    duel = figures["duel"].players
    assert duel["random"].mean < duel["pretrained"].mean > figures["duel"].runs[0].score.mean
    Results(entries=figures).save(Path("raw.json"))
    monkeypatch.setattr(running, "evaluate", None)  # all is kept, so nothing is played again
    again = running.reproduce(small, Path("out"), InThisProcess())
    assert again == Results.load(Path("raw.json")).entries


def test_a_failed_run_is_named_and_stops_no_other(small):
    broken = dataclasses.replace(small[0], name="broken", task="tetris")
    with pytest.raises(ValueError, match=r"broken 0: .*height"):
        running.reproduce([broken, small[0]], Path("out"), InThisProcess())
    assert Path("out/cem/seed-1/policy.npz").exists()


def test_each_run_has_levels_of_its_own():
    entry = protocol.ENTRIES["monster-land-100"]
    for seed in protocol.SEEDS:
        result = evaluate(entry.task, "random", 50, step_limit=2, **entry.training_levels(seed))
        assert {episode["stats"]["level_index"] // 100 for episode in result["per_episode"]} == {
            seed
        }
