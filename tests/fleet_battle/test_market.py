import gymnasium as gym
import numpy as np
import pytest

import igroteka  # noqa: F401
from igroteka.fleet_battle.catalogue import CATALOGUE, NAMES

MARKET = "igroteka/FleetMarket-v0"
COSTS = np.array([unit.cost for unit in CATALOGUE.values()])


def shown(envs, observations):
    """Each kind's cost, and its rapid fire against each."""
    layout = envs.unwrapped.observation_layout
    rapid = observations[..., layout["rapid_fire"]].reshape(*observations.shape[:-1], 16, 16)
    return COSTS * 2 ** observations[..., layout["prices"]], np.rint(6 * rapid).astype(int)


def test_each_episode_draws_its_prices_and_three_counters_for_each_armed_kind():
    envs = gym.make_vec(MARKET, 2000)
    costs, rapid = shown(envs, envs.reset(seed=0)[0])
    counts = np.unique(np.round(costs / COSTS, 3), return_counts=True)
    assert counts[0] == pytest.approx(2 ** np.linspace(-1, 1, 9), abs=0.001)
    assert counts[1] / costs.size == pytest.approx(1 / 9, abs=0.01)
    assert ((rapid > 0).sum(axis=2) == [3 * (x.attack > 0) for x in CATALOGUE.values()]).all()
    assert np.bincount(rapid[rapid > 0])[2:] / (rapid > 0).sum() == pytest.approx(
        [0.2] * 5, abs=0.01
    )
    later = shown(envs, envs.step(envs.action_space.sample())[0])
    assert np.array_equal(later[0], costs)
    assert np.array_equal(later[1], rapid)


@pytest.mark.parametrize("seed", range(3))
def test_a_raid_is_that_of_the_units_that_are_shown(seed):
    market = gym.make(MARKET)
    costs, rapid = shown(market, market.reset(seed=seed)[0])
    units = {
        name: {
            "cost": int(COSTS[kind] * round(100 * costs[kind] / COSTS[kind]) // 100),
            "rapid_fire": dict(zip(NAMES, np.maximum(rapid[kind], 1).tolist(), strict=True)),
        }
        for kind, name in enumerate(NAMES)
    }
    plain = gym.make("igroteka/FleetBattle-v0", units=units)
    plain.reset(seed=seed)
    game, twin = (env.unwrapped.batch.games for env in (market, plain))
    for _ in range(16):
        for field in ("rng", "planet", "report"):  # a market's planets have more defenders
            twin[field] = game[field]
        action = market.unwrapped.expert_action()
        assert np.array_equal(action, plain.unwrapped.expert_action())
        seen, seen_too = (env.unwrapped.batch.look().observations[0] for env in (market, plain))
        assert np.array_equal(seen[: len(seen_too)], seen_too)
        assert market.step(action)[1] == plain.step(action)[1]
    assert game["wins"] > 0


def test_the_planet_shows_only_through_the_report():
    envs = gym.make_vec(MARKET, 4)
    observations = envs.reset(seed=0)[0]
    for field in ("planet", "rng", "noise_key"):
        envs.batch.games[field] = envs.batch.games[field][::-1].copy()
    assert np.array_equal(envs.batch.look().observations, observations)
