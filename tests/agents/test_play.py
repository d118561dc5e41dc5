"""`igroteka play`: the first screen, and what is kept in the user's folder."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils import seeding
from tests.viewer.player import board_of, script, written

from igroteka.bullet_hell.render import overlay, screens
from igroteka.kombat.render import screen as split_screen
from igroteka.registry import TASKS, load_task
from igroteka.viewer import cards
from igroteka.viewer.memory import Score
from igroteka.viewer.menu import Menu
from igroteka.viewer.naming import DEAF_FRAMES
from igroteka.viewer.scoreboard import SLOWED
from igroteka_agents.evaluation.replays import Replay
from igroteka_agents.storage.user_folder import FOLDER_VARIABLE, SavedMemory, scores_file

TETRIS, KOMBAT = "igroteka/Tetris-v0", "igroteka/Kombat-v0"
ONE_PIECE = "tetris", "--option", "step_limit=1"


@pytest.fixture
def play(command, monkeypatch):
    np_random = seeding.np_random  # `--seed` would skip the first screen
    monkeypatch.setattr(seeding, "np_random", lambda seed=None: np_random(seed or 0))

    def run(words, *steps):
        frames = script(monkeypatch, *steps)
        result = command.run("play", *words, "--json")
        assert result.exit_code == 0, result.output
        result.frames, result.stats = frames, json.loads(result.stdout)["stats"]
        return result

    return run


@pytest.fixture
def sample(data, user_folder):
    user_folder.mkdir()
    return Path(shutil.copy(data / "scores-1.json", user_folder / "scores.json"))


def kept():
    return SavedMemory(scores_file()).kept


@pytest.mark.parametrize("name", TASKS)
def test_a_first_screen_comes_first_and_a_pause_leads_back_to_it(name, play):
    seating = [""] * (load_task(name).players - 1)  # a frame while the bot gets ready
    frames = play([name], "return", *seating, "p", "m").frames
    first, game, paused, again = frames[0], *frames[1 + len(seating) :]
    assert first.shape == again.shape
    assert not np.array_equal(first, game)
    assert not np.array_equal(game, paused)
    assert not np.array_equal(paused, again)


@pytest.mark.parametrize(
    ("name", "keys", "chosen"),
    [
        ("tetris", "7 left", {"level": 6}),
        (
            "bullet-hell",
            "right right down right down left down right",
            {
                "mode": "spell",
                "team": "magic",
                "difficulty": "easy",
                "card": "fireflies-over-the-ford",
            },
        ),
        ("monster-land", "right", {"sight": 4}),
    ],
)
def test_the_game_and_its_replay_have_the_chosen_options(name, keys, chosen, play):
    play([name, "--record", "a.npz"], *keys.split(), "return", "", "1")
    replay = Replay.load(Path("a.npz"))
    assert chosen.items() <= replay.header.options.items()
    assert replay.verify()["difference"] is None


@pytest.mark.parametrize("name", ["fleet-duel"])
def test_a_chosen_opponent_plays_and_the_match_is_counted(name, play):
    stats = play([name], "left", "return", "", *["space", "x", "x"] * 5).stats
    ((table, tallies),) = kept().tallies.items()
    assert (table, stats["lost"] > 0) == ("igroteka/FleetDuel-v0 versus=easy", True)
    assert (tallies["matches"].won, tallies["matches"].tried) == (stats["outcome"] > 0, 1)


@pytest.mark.parametrize("name", ["fleet-duel"])
def test_only_the_opening_screen_preselects_a_bot(name, play, monkeypatch):
    words = written(monkeypatch, cards)
    play([name], "return", "", "p", "m")  # it shows the opponent that was seated
    assert (words.count("medium"), words.count("most value destroyed")) == (2, 2)
    words.clear()
    play([name, "--seed", 0], "p", "m")
    assert "a person" in words


@pytest.mark.parametrize("name", ["kombat", "fleet-duel"])
def test_every_opponent_has_a_note_of_its_own(name):
    task = load_task(name)
    env = gym.make(task.id, render_mode="rgb_array").unwrapped
    menu = Menu(board_of(env).guide, env.batch.options, [*task.bots, "pretrained"], "mine.npz")
    notes = menu.rows[0].values
    assert len(set(notes.values()) - {""}) == len(task.bots) + 3


def test_an_interrupted_game_is_saved_and_named(command, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    script(monkeypatch, "", interrupt)
    result = command.run("play", "tetris", "--seed", 0, "--record", "a.npz")
    assert result.stderr.splitlines()[-2:] == ["saved a.npz", "igroteka: interrupted"]
    assert len(Replay.load(Path("a.npz")).actions) == 1


@pytest.mark.parametrize("name", ["bullet-hell"])
def test_the_bullet_hells_screens_name_the_keys_and_give_each_result_once(name, play, monkeypatch):
    words = written(monkeypatch, cards, overlay, screens)
    assert len(play([name], "q", "").frames) == 1
    assert words[-1].endswith("q: quit")
    words.clear()
    practice = "mode=spell", "card=spindle", "frame_skip=60"
    play([name, *(f"--option={each}" for each in practice)], *[""] * 8)
    assert {word for word in words if word.lower().startswith("score")} == {"Score"}
    assert not {"Stages", "Clock"} & set(words)
    assert words[-1].endswith("Q, Esc: quit")


@pytest.mark.parametrize("flags", ["--seed 0", "--option level=0"])
def test_a_flag_skips_the_first_screen_and_has_its_own_scores(flags, play):
    assert play(["tetris", *flags.split()], "space").stats["pieces"] == 1
    assert list(kept().scores) == [f"{TETRIS} seed=0" if "seed" in flags else TETRIS]


@pytest.mark.parametrize("typed", ["007", "null", 'Юля "{0}" \\'])
def test_a_typed_name_stays_text_and_is_offered_again(typed, play):
    early = ["'555'"] * DEAF_FRAMES
    play(ONE_PIECE, "space", *early, f"'{typed}x'", "backspace", "return")
    play(ONE_PIECE, "space", "return", "return", "space", "escape")
    assert [score.name for score in kept().scores[f"{TETRIS} step_limit=1"]] == [typed] * 3


@pytest.mark.parametrize("name", ["bullet-hell"])
def test_the_high_score_and_a_cards_history_are_kept_between_windows(name, play):
    words = name, "--option", "mode=spell", "--option", "card=spindle", "--option", "frame_skip=30"
    scores = [play(words, *["z"] * steps).stats["score"] for steps in (2, 3)]
    ((best, _),), (history,) = kept().scores.values(), kept().tallies.values()
    assert best.score == max(scores) > 0
    assert history["Spindle (practice)"].model_dump() == {"won": 0, "tried": 2}


@pytest.mark.parametrize("name", ["kombat"])
def test_keys_are_rebound_in_a_pause_kept_and_restored(name, play):
    def moved(*steps):
        play([name, "--seed", 0, "--record", "a.npz"], *steps)
        return Replay.load(Path("a.npz")).actions[:, 0, 0].tolist()

    assert moved("p", "f1", "w", "escape", "p", "y", "w") == [1, 0]
    assert moved("p", "f1", *"wsadqebcfghij", "p", "y", "w") == [0, 1]
    assert moved("y", "w", "f2", "f5", "y", "w") == [0, 1, 1, 0]
    assert moved("y", "w") == [1, 0]


@pytest.mark.parametrize("name", ["kombat"])
def test_a_match_slowed_for_a_while_says_that_it_is_not_counted(name, play, monkeypatch):
    words = written(monkeypatch, cards, split_screen)
    play([name, "--versus", "idle", "--option", "step_limit=2"], "-", "=", "return", "", "")
    assert (words.count(SLOWED), words.count("won 0 of 1 against idle")) == (1, 1)
    assert "up down left right: move   r.alt: strafe   r.ctrl: fire   f2: rebind" in words


@pytest.mark.parametrize("name", ["kombat"])
def test_a_match_that_was_slowed_in_a_pause_is_not_counted(name, play):
    words = name, "--versus", "idle", "--option", "step_limit=1"
    play(words, "p", "-", "p", "")
    assert not kept().tallies
    play(words, "p", "-", "=", "p", "")
    assert [each["matches"].tried for each in kept().tallies.values()] == [1]


@pytest.mark.parametrize("name", ["kombat"])
def test_a_version_1_file_of_scores_is_read_and_added_to(name, play, sample):
    before = kept()
    assert (before.scores[TETRIS][0].score, before.names[TETRIS]) == (461, "007")
    assert play([name, "--seed", 0], "e").stats["shots"] == 1
    memory = SavedMemory(sample)
    memory.add_score("new", Score(score=1))
    memory.save()
    assert kept() == before.model_copy(update={"scores": before.scores | {"new": [Score(score=1)]}})


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ('"keys"', "", "is damaged or cut off"),
        ('"version": 1', '"version": 2', "format version 2, and this release reads up to"),
        ('"name": "007"', '"name": 7', "name: input should be a valid string"),
    ],
)
def test_a_damaged_file_is_named_and_left_as_it_is(before, after, cause, play, sample):
    sample.write_text(damaged := sample.read_text().replace(before, after))
    with pytest.warns(UserWarning, match="not being saved") as caught:
        SavedMemory(sample)
    assert all(part in str(caught[0].message) for part in (str(sample), cause, "left as it is"))
    assert play(ONE_PIECE, "space", "return").stats["pieces"] == 1
    assert sample.read_text() == damaged


def test_scores_wait_until_a_file_is_mended(sample):
    memory, whole = SavedMemory(sample), sample.read_text()
    sample.write_text("")
    memory.add_score(TETRIS, Score(score=500))
    with pytest.warns(UserWarning, match="not being saved"):
        memory.save()
    sample.write_text(whole)
    memory.save()
    assert (memory.trouble, [each.score for each in kept().scores[TETRIS]]) == ("", [500, 461])


def test_two_windows_lose_nothing_of_each_others():
    windows = [SavedMemory(scores_file()) for _ in range(2)]
    for score, memory in enumerate(windows):
        memory.add_score(TETRIS, Score(score=score))
        memory.count(KOMBAT, "matches", won=score, tried=1)
    for memory in windows * 2:
        memory.save()
    assert [each.score for each in kept().scores[TETRIS]] == [1, 0]
    assert kept().tallies[KOMBAT]["matches"].model_dump() == {"won": 1, "tried": 2}


def test_a_folder_that_cannot_be_made_is_a_warning(user_folder):
    user_folder.write_text("a file")
    memory = SavedMemory(scores_file())
    memory.set_name(TETRIS, "a")
    with pytest.warns(UserWarning, match=f"{FOLDER_VARIABLE} may name another folder"):
        memory.save()
    assert memory.kept.names == {TETRIS: "a"}


def test_the_usual_folder_is_the_platforms(monkeypatch, tmp_path):
    monkeypatch.delenv(FOLDER_VARIABLE)
    monkeypatch.setattr("platformdirs.user_data_dir", lambda name, **_: str(tmp_path / name))
    assert scores_file() == tmp_path / "igroteka" / "scores.json"
