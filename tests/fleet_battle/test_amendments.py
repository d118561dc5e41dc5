import gymnasium as gym
import numpy as np
import pytest

import igroteka
from igroteka.fleet_battle.catalogue import NAMES

DARTS = [4] + [0] * 11


def test_each_lane_buys_and_fights_with_its_own_units():
    duels = igroteka.two_player_vec("fleet-duel", 3, render_mode="ansi")
    tables = [{"Dart": {"cost": 1000, "attack": 0}}, {}, {"dart": {"armor": np.int64(10**6)}}]
    duels.set_options([0, 2, 4], units=tables)
    duels.reset(seed=0)
    duels.step(np.array([DARTS] * 6))
    assert duels.batch.games["admirals"]["bought"][:, 0, 0].tolist() == [160, 40, 40]
    assert (duels.episode_stats()["lost"][::2] > 0).tolist() == [False, True, False]
    assert ["left: 0 shots" in text for text in duels.render()[:2]] == [True, False]


def test_ships_are_worth_their_amended_cost():
    env = gym.make("igroteka/FleetBattle-v0", units={"dart": {"cost": 9000}}).unwrapped
    env.reset(seed=0, options={"ships": {"dart": 10}, "treasury": 0})
    assert env.batch.games[0].starting_worth == 90_000
    assert (env.step(np.zeros(14, int))[1], env.episode_stats()["profit"]) == (0, 0)


def test_every_units_main_numbers_may_change_but_not_all_that_there_is():
    numbers = {"attack": 7, "shield": 7, "armour": 7, "cost": 7, "cargo": 7}
    gym.make("igroteka/FleetBattle-v0", units=dict.fromkeys(NAMES, numbers))
    everything = numbers | {"rapid_fire": dict.fromkeys(NAMES, 7)}
    with pytest.raises(ValueError, match="the limit is 128"):
        gym.make("igroteka/FleetBattle-v0", units=dict.fromkeys(NAMES, everything))
