from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

import igroteka
from igroteka_agents.evaluation.matches import summarise
from igroteka_agents.league.tournament import distinct_names, tournament


def test_the_document_and_the_picture(command, in_room):
    words = ("tournament", "kombat", "hard", "random", "idle", "--matches", 12, *in_room)
    result = command.json(*words, "--out", "matrix.png")
    ratings, scores = result["ratings"], result["scores"]
    assert ratings["random"] == {"elo": 0, "ci95": [0, 0]}
    low, high = ratings["hard"]["ci95"]
    assert 0 < low <= ratings["hard"]["elo"]
    assert high is None  # nobody took a point from it
    assert scores["hard"]["idle"] == 1
    assert set(scores["hard"]) == {"random", "idle"}
    for pair in result["pairs"]:
        assert pair["wins"] + pair["draws"] + pair["losses"] == 12
        score = (pair["wins"] + pair["draws"] / 2) / 12
        assert scores[pair["player"]][pair["opponent"]] == pytest.approx(score)
        assert scores[pair["opponent"]][pair["player"]] == pytest.approx(1 - score)
    with Image.open("matrix.png") as picture:
        assert picture.format == "PNG"


def test_results_do_not_depend_on_the_batch(room, random_network):
    random_network(igroteka.two_player_vec("kombat", 1), samples=True).save(Path("net.npz"))
    few, many = (tournament("kombat", ["net.npz", "random"], 10, 3, room, n) for n in (2, 64))
    assert few == many
    assert few["pairs"][0]["draws"] < 10


def test_a_mirror_is_even_and_tells_how_the_left_seat_did(room):
    result = tournament("kombat", ["easy", "easy"], 18, 5, room)
    duels = igroteka.two_player_vec("kombat", 9, **room)
    duels.reset(seed=5)
    outcomes = {}
    while len(outcomes) < 9:
        *_, terminated, truncated, info = duels.step(duels.expert_action("easy"))
        for match in np.flatnonzero((terminated | truncated)[::2]):
            outcomes.setdefault(match, info["stats"]["outcome"][2 * match])
    assert result["scores"] == {"easy": {"easy#2": 0.5}, "easy#2": {"easy": 0.5}}
    left = (np.mean(list(outcomes.values())) + 1) / 2
    assert result["pairs"][0]["left_score"] == pytest.approx(left)


def test_the_text_has_the_strongest_first(command, in_room):
    text = command.text("tournament", "kombat", "idle", "hard", "--matches", 2, *in_room)
    assert text.splitlines()[3].split()[:3] == ["1", "hard", "280"]  # 2.5 points to 0.5


@given(arrays(np.float64, (2, 5), elements=st.sampled_from([0, 0.5, 1])))
def test_the_opponent_sees_the_same_pair_reversed(scores):
    ours, theirs = summarise(scores), summarise(1 - scores[::-1])
    assert ours["score"] + theirs["score"] == pytest.approx(1)
    assert (ours["wins"], ours["draws"]) == (theirs["losses"], theirs["draws"])
    assert ours["left_score"] == pytest.approx(theirs["left_score"])


@given(st.lists(st.sampled_from(["a", "b", "a#2"])))
def test_every_player_gets_a_name_of_its_own(players):
    assert len(set(distinct_names(players))) == len(players)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("kombat hard", "at least two players"),
        ("kombat hard easy --matches 5", "half from each seat"),
        ("kombat hard eazy", "did you mean 'easy'"),
        ("kombat hard easy --out matrix.txt", "must end in .png"),
        ("kombat hard easy --out no/matrix.png", "there is no folder"),
        (f"kombat hard easy --seed {2**64 - 1}", "seed"),
        ("kombat hard easy --option opponent=easy", "opponent"),
        ("tetris random expert", "player"),
    ],
)
def test_mistakes(command, words, complaint):
    assert complaint in command.mistake("tournament", *words.split())


def test_the_pretrained_player_holds_its_published_score(command):
    result = command.json("tournament", "kombat", "pretrained", "hard", "--matches", 120)
    assert result["scores"]["pretrained"]["hard"] == pytest.approx(0.988, abs=0.03)  # 3 sigma
