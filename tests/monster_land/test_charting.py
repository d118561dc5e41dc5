import heapq
import itertools

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import igroteka  # noqa: F401
from igroteka.monster_land.charting.chart import CELLS, KINDS, LAYOUT, MEMORY_SIZE, draw
from igroteka.monster_land.charting.routes import NO_ROUTE, Routes
from igroteka.monster_land.names import IS_ROCK, IS_WATER, SIDE, STEPS, Cell, Item, Mark, Phase

LANES = 16


@pytest.fixture(scope="module")
def walk():
    """The expert's games, each step with its charts. Nothing changes out of sight in them."""
    envs = gym.make_vec("igroteka/MonsterLand-v0", LANES, event_rate=0).unwrapped
    seen, memories, steps = envs.reset(seed=0)[0], np.zeros((LANES, MEMORY_SIZE), np.float32), []
    for _ in range(150):
        steps.append((envs.batch.games.copy(), draw(seen, memories)))
        seen, _, over, *_ = envs.step(envs.expert_action())
        assert not over.any()
    return steps


def are(charts, *endings):
    kinds = [number for number, name in enumerate(KINDS) if name.endswith(endings)]
    return np.isin(charts[:, :CELLS], kinds).reshape(-1, SIDE, SIDE)


def test_a_chart_grows_and_holds_only_what_the_traveller_knows(walk):
    for games, charts in walk:
        known = games["known"]
        assert (charts[:, CELLS:] == np.c_[games["row"], games["column"]]).all()
        assert IS_ROCK[known[are(charts, "rock")]].all()
        wet = known[are(charts, "water", "sunken_gold", "serpent")]
        assert (IS_WATER[wet] | (wet == Mark.UNSEEN_WATER)).all()
        assert (known[are(charts, "home_gold", "far_gold")] == Cell.GOLD).all()
        assert (known[are(charts, "anchar")] == Cell.ANCHAR).all()
        assert (known[are(charts, "boat")] == Cell.ITEM + Item.BOAT).all()
        assert (are(charts, "land_gate") == (known == Mark.LAND_GATE)).all()
    first, last = (are(walk[at][1], "uncharted").mean() for at in (0, -1))
    assert first > 0.7 > 0.35 > last


def test_home_is_the_land_gates_bank(walk):
    games, charts = walk[20]
    lanes, rows, _ = np.nonzero(are(charts, "home_gold"))
    assert len(rows) > LANES
    assert (abs(rows - games["land_gate"]["row"][lanes]) < 9).all()


def test_the_serpent_is_reckoned_while_it_is_out_of_sight(walk):
    unseen = 0
    for (games, charts), (later, _) in itertools.pairwise(walk):
        for lane in np.flatnonzero(
            (games["phase"] == Phase.WALKING) & (later["phase"] == Phase.WALKING)
        ):
            game, marked = games[lane], are(charts[[lane]], "by_serpent")[0]
            rows, columns = np.nonzero(IS_WATER[game["known"]])
            beside = np.maximum(abs(rows - game["row"]), abs(columns - game["column"])) <= 1
            serpent = later[lane]["serpent"]["place"]
            bitten = beside & (abs(rows - 10) <= 1) & (abs(columns - serpent["column"]) <= 1)
            if game["serpent"]["last_seen"]["exists"]:
                assert marked[rows[bitten], columns[bitten]].all()
                unseen += bitten.any() and not game["serpent"]["in_sight"]
    assert unseen


def dijkstra(chart, tolls, way):
    """The cost to each kind."""
    cells, costs = chart[:CELLS].reshape(SIDE, SIDE), np.full(len(tolls), NO_ROUTE)
    first = tuple(chart[CELLS:] + STEPS[way])
    waiting, done = [(tolls[cells[first]], first)], set()
    while waiting:
        cost, at = heapq.heappop(waiting)
        if at not in done:
            done.add(at)
            costs[cells[at]] = min(costs[cells[at]], cost)
            for near in map(tuple, STEPS + at):
                if min(near) >= 0 and max(near) < SIDE and near not in done:
                    heapq.heappush(waiting, (cost + tolls[cells[near]], near))
    return costs


def some_tolls(lanes):
    tolls = np.random.default_rng(0).uniform(0.5, 2, (lanes, len(KINDS))).astype(np.float32)
    tolls[:, KINDS.index("rock")] = 30
    return tolls


def test_routes_are_the_cheapest_but_for_a_few_that_wind(walk):
    charts, tolls = walk[100][1][:3], some_tolls(3)
    routes = Routes(charts, tolls)
    for lane, chart in enumerate(charts):
        costs = np.array([dijkstra(chart, tolls[lane], way) for way in range(8)]).T
        least = costs.min(axis=1, keepdims=True)
        chances = np.exp(least - costs) / np.exp(least - costs).sum(axis=1, keepdims=True)
        excess = routes.costs[lane] / least[:, 0] - 1
        assert -1e-5 < excess.min() <= np.quantile(excess, 0.85) < 1e-5
        assert np.isclose(routes.chances[lane], chances, atol=1e-3).mean() > 0.8
        rows, columns = (chart[CELLS:] + STEPS).T
        assert (routes.next_to[lane] == chart[rows * SIDE + columns]).all()


def test_the_tolls_gradient_is_the_slope_of_the_chances(walk):
    charts, tolls, random = walk[60][1], some_tolls(LANES), np.random.default_rng(1)
    pulls = random.standard_normal((*tolls.shape, 8), np.float32)
    nudge = random.standard_normal(tolls.shape, np.float32) / 1000
    more, less = (Routes(charts, tolls + x).chances for x in (nudge, -nudge))
    slopes = ((more - less) * pulls).sum(axis=(1, 2)) / 2
    found = (Routes(charts, tolls).toll_gradient(pulls) * nudge).sum(axis=1)
    assert np.corrcoef(slopes, found)[0, 1] > 0.98
    assert found @ slopes / (slopes @ slopes) == pytest.approx(1, abs=0.1)


@settings(max_examples=30)
@given(arrays(np.float32, (2, LAYOUT["nearest"].stop), elements=st.floats(width=32)))
def test_any_numbers_give_a_chart_that_can_be_searched(observations):
    charts = draw(observations, np.zeros((2, MEMORY_SIZE), np.float32))
    assert charts[:, :CELLS].max() < len(KINDS)
    assert charts[:, CELLS:].max() < SIDE
    np.testing.assert_allclose(Routes(charts, some_tolls(2)).chances.sum(axis=2), 1, rtol=1e-5)
