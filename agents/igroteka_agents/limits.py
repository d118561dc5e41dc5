"""The sizes past which input is refused at once. `docs/reference/limits.md` lists them."""

import itertools
from collections.abc import Sequence

from igroteka.support.mistakes import BadValue

MOST_EPISODES = 10**7  # of one evaluation or dataset
MOST_CONFIG_GAMES = 2**16
MOST_LAYERS = 64
MOST_WEIGHTS = 10**8
MOST_NUMBERS = 2**24  # that a network holds at once for one observation
MOST_UNPACKED_BYTES = 2**29  # of a policy file, a replay or a search
MOST_CHECKPOINT_BYTES = 2**31  # unpacked; with the weights come the optimizer's two moments
MOST_HEADER_CHARACTERS = 2**25
MOST_ARRAYS = 10_000
MOST_SWEEP_RUNS = 10_000
MOST_BENCHMARK_SEEDS = 100
MOST_SIMULATIONS = 10_000  # of a search, for each move
MOST_PLAYERS = 256  # of a tournament
MOST_MATCHES = 2**24  # of a pair
MOST_WORKERS = 4096
MOST_PAGE_STEPS = 20_000
MOST_SCALE = 8  # of a picture


def weights_of(widths: Sequence[int]) -> int:
    """Those of dense layers from each width to the next."""
    return sum((inputs + 1) * outputs for inputs, outputs in itertools.pairwise(widths))


def check_numbers(what: str, count: int) -> None:
    if count > MOST_NUMBERS:
        raise BadValue(
            f"{what} needs {count:,} numbers for one observation, and the limit is {MOST_NUMBERS:,}"
        )


def check_weights(count: int) -> None:
    if count > MOST_WEIGHTS:
        raise BadValue(
            f"the network would have {count:,} weights, and the limit is {MOST_WEIGHTS:,}"
        )
