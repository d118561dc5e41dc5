import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from igroteka_agents.league.ratings import anchor_of, elo_intervals, fit_elo


def expected_score(lead):
    return 1 / (1 + 10 ** (-lead / 400))


@st.composite
def results(draw):
    pairs = list(itertools.combinations(range(draw(st.integers(2, 7))), 2))
    matches = draw(st.sampled_from([2, 10, 4000, 1_000_000]))
    share = st.sampled_from([0, 1]) | st.floats(0, 1)
    return pairs, np.array([round(draw(share) * matches) for _ in pairs]), matches


def test_a_clean_sweep_is_kept_finite_by_one_virtual_draw():
    assert fit_elo([(0, 1)], [10], 10, 1) == pytest.approx([400 * math.log10(10.5 / 0.5), 0])


def test_true_ratings_are_recovered():
    truth = np.array([0, 150, -300, 700])
    pairs = list(itertools.combinations(range(4), 2))
    points = [1e7 * expected_score(truth[a] - truth[b]) for a, b in pairs]
    assert fit_elo(pairs, points, 1e7, 0) == pytest.approx(truth, abs=0.1)


def test_a_cycle_rates_everyone_alike():
    assert fit_elo([(0, 1), (1, 2), (2, 0)], [9, 9, 9], 10, 0) == pytest.approx([0, 0, 0], abs=1e-6)


@given(results())
def test_everyone_is_expected_to_take_the_points_they_took(result):
    pairs, points, matches = result
    elos = fit_elo(pairs, points, matches, 0)
    surplus = np.zeros(len(elos))
    for (a, b), taken in zip(pairs, points, strict=True):
        more = taken + 0.5 - (matches + 1) * expected_score(elos[a] - elos[b])
        surplus[[a, b]] += more, -more
    assert surplus == pytest.approx(0, abs=1e-3)


@given(results())
def test_the_anchor_only_shifts_the_scale(result):
    first, second = fit_elo(*result, 0), fit_elo(*result, 1)
    assert first[0] == second[1] == 0
    assert second == pytest.approx(first - first[1], abs=1e-3)


def test_random_is_the_anchor_else_the_first_player():
    assert anchor_of(["hard", "random"]) == 1
    assert anchor_of(["hard", "easy"]) == 0


def test_an_interval_keeps_the_matches_of_a_seed_together():
    wins = np.tile([0.0, 1.0], 200)
    repeated = elo_intervals([(0, 1)], np.array([[wins, wins]]), 1)
    margin = 400 * math.log10(0.549 / 0.451)  # 1.96 standard errors of 400 tosses, not of 800
    assert repeated.astype(float) == pytest.approx(np.array([[-margin, margin], [0, 0]]), abs=4)
    cancelling = elo_intervals([(0, 1)], np.array([[wins, 1 - wins]]), 1)
    assert -10 < cancelling[0, 0] < 0 < cancelling[0, 1] < 10
