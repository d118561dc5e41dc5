import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kstest

from igroteka.engine import chance
from igroteka.engine.records import blank_array
from igroteka.engine.state import GameState


def draw(games, seed):
    chance.seed_game(games[0], seed)
    return chance.random_below(games[0], 1000), chance.fraction(chance.random_bits(games[0]))


compiled_draw = numba.njit(draw)


def test_the_generator_is_splitmix64():
    game = blank_array(GameState, 1)[0]
    assert [chance.random_bits(game) for _ in range(2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@given(st.integers(0, 2**64 - 1))
def test_plain_python_draws_what_a_kernel_draws(seed):
    games = blank_array(GameState, 1)
    assert draw(games, np.uint64(seed)) == compiled_draw(games, np.uint64(seed))


def test_hashed_seeds_are_far_apart():
    seeds = sorted(chance.hash_seed(seed) for seed in range(1000))
    assert min(np.diff(np.array([0, *seeds], np.uint64))) > 2**32


def test_policy_noise_is_uniform_and_differs_by_seed_step_and_seat():
    seeds, steps, seats = np.indices((20, 20, 2)).reshape(3, -1)
    noise = chance.policy_noise(seeds.astype(np.uint64), steps, seats, 3).ravel()
    assert len(set(noise)) == 2400
    assert kstest(noise, "uniform").pvalue > 0.01
