"""All randomness: the SplitMix64 generator in a game's record, and stateless noise.

Sums and products go through `np.add` and `np.multiply`, which wrap silently in plain Python as
they do in a kernel, and work on whole arrays of seeds too.
"""

from typing import Any

import numpy as np

from igroteka.engine.compiler import F, compiled, inlined, mark
from igroteka.engine.marks import Mark
from igroteka.engine.primitives import wide
from igroteka.engine.state import GameState

SEED_MASK = 2**64 - 1

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_FACTOR = np.uint64(0x94D049BB133111EB)

# Arbitrary salts, which keep apart the streams that grow from one seed.
_RULES_SALT = np.uint64(0x243F6A8885A308D3)
_NOISE_SALT = np.uint64(0x13198A2E03707344)
_POLICY_SALT = np.uint64(0xA4093822299F31D0)
_SEAT_SALT = np.uint64(0x082EFA98EC4E6C89)
_LEVEL_SALT = np.uint64(0x452821E638D01377)
_KEYS_SALT = np.uint64(0xBE5466CF34E90C6C)
_BOT_SALT = np.uint64(0xC0AC29B7C97C50DD)
_SIMULATOR_SALT = np.uint64(0x3F84D5B5B5470917)


def _taking_a_count(function: F) -> F:
    return mark(function, Mark(inlined=True, takes_count=True))


@inlined
def _scramble(bits: Any) -> Any:
    bits = np.multiply(bits ^ (bits >> np.uint64(30)), _FIRST_FACTOR)
    bits = np.multiply(bits ^ (bits >> np.uint64(27)), _SECOND_FACTOR)
    return bits ^ (bits >> np.uint64(31))


@inlined
def mix(key: Any, value: Any) -> Any:
    """A hash of two unsigned 64-bit numbers."""
    return _scramble(np.add(key, np.multiply(np.add(value, np.uint64(1)), _GAMMA)))


@inlined
def next_seed(seed: Any) -> Any:
    """The seed of the episode that follows."""
    return mix(seed, np.uint64(0))


def hash_seed(seed: int) -> int:
    """Spread a small seed over 64 bits, so that runs with neighbouring seeds share no episode."""
    return int(next_seed(np.uint64(seed & SEED_MASK)))


@compiled
def seed_game(game: GameState, seed: np.uint64) -> None:
    """Make all of the game's future chance a function of `seed`."""
    game.seed = seed
    game.rng = mix(seed, _RULES_SALT)
    game.noise_key = mix(seed, _NOISE_SALT)


@inlined
def random_bits(game: GameState) -> Any:
    game.rng = np.add(game.rng, _GAMMA)
    return _scramble(game.rng)


@_taking_a_count
def below(bits: Any, count: int) -> int:
    """A whole number in [0, count) from 64 random bits; `count` is at most 2**31."""
    return (wide(bits >> np.uint64(32)) * count) >> 32


@inlined
def fraction(bits: Any) -> Any:
    """A number in [0, 1) from 64 random bits."""
    return (bits >> np.uint64(11)) * 2.0**-53


@_taking_a_count
def random_below(game: GameState, count: int) -> int:
    return below(random_bits(game), count)


@inlined
def random_fraction(game: GameState) -> float:
    return float(fraction(random_bits(game)))


@inlined
def noise(key: Any, first: int, second: int) -> Any:
    """64 bits that depend on a key and two numbers, not negative, for code that may not write."""
    return mix(mix(np.uint64(key), np.uint64(first)), np.uint64(second))


@inlined
def random_seat(seed: Any) -> int:
    """Drawn apart from the game's own chance, so that the choice of seat changes nothing else."""
    return below(mix(seed, _SEAT_SALT), 2)


@inlined
def key_sticks(game: Any, frame: int, seat: int) -> bool:
    """Whether a seat keeps its last action for a frame of this step. No other chance is used up."""
    bits = noise(mix(game.noise_key, _KEYS_SALT), game.steps, 2 * frame + seat)
    return bool(fraction(bits) < game.settings.repeat_action_probability)


@inlined
def bot_bits(game: GameState, seat: int, part: int) -> Any:
    """The chance of the engine's own random player."""
    return noise(mix(game.noise_key, _BOT_SALT), game.steps, 2 * part + seat)


@inlined
def imagined_seed(game: GameState, seeds: Any, drawn: int, row: int) -> Any:
    """For a simulator that has made `drawn` nodes. No seed of a caller's gives the true future."""
    if len(seeds):
        return mix(seeds[row], _SIMULATOR_SALT)
    return mix(game.rng ^ _SIMULATOR_SALT, np.uint64(drawn + row))


@inlined
def level_generator(number: int) -> Any:
    """The state of the generator that builds a numbered level."""
    return mix(np.uint64(number), _LEVEL_SALT)


def policy_noise(seeds: Any, steps: Any, seats: Any, count: int) -> Any:
    """`count` numbers in [0, 1) for each lane's policy, which no game's own chance shares."""
    keys = mix(mix(mix(seeds, _POLICY_SALT), steps.astype(np.uint64)), seats.astype(np.uint64))
    return fraction(mix(keys[:, None], np.arange(count, dtype=np.uint64)))
