"""Search the bullet hell's field for places at which a player who never moves lasts 30 seconds.

One game of a pattern serves all places: it drops each that is hit by a bullet whose flight does not
depend on where the player is. Each place that is left then gets a game of its own.
"""

import argparse
import itertools
import math
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell import tables
from igroteka.bullet_hell.names import DIFFICULTIES, Difficulty, spelled
from igroteka.bullet_hell.patterns.library import CARDS
from igroteka.bullet_hell.patterns.rows import NONE, OWN_ROWS, Aim, Origin
from igroteka.bullet_hell.state import BOSS
from igroteka.engine.compiling import cached_njit
from igroteka.engine.levels import GENERATED

TEAM = "reimu"  # her box is the smallest, and familiars spare her: what hits her hits anyone
LANES = 128

Pattern = str | int  # a card, or the number of a generated pattern
Spot = tuple[Pattern, float, float]


def grid(step: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The x and the y of places at most `step` apart, from wall to wall."""
    walls = (tables.LEFT_WALL, tables.RIGHT_WALL), (tables.TOP_WALL, tables.BOTTOM_WALL)
    xs, ys = (np.linspace(low, high, math.ceil((high - low) / step) + 1) for low, high in walls)
    return xs, ys


def search(
    patterns: Sequence[Pattern], difficulty: str, focus: bool, step: float, seed: int = 0
) -> list[Spot]:
    xs, ys = grid(step)
    dropped = _sieve(patterns, difficulty, focus, step, seed)
    left = [(patterns[i], float(xs[x]), float(ys[y])) for i, y, x in np.argwhere(~dropped)]
    seconds = stay(left, difficulty, focus, seed)
    return list(itertools.compress(left, seconds >= tables.DODGE_FRAMES / tables.SECOND))


def stay(spots: Sequence[Spot], difficulty: str, focus: bool, seed: int = 0) -> NDArray[np.float64]:
    """The seconds that a player lasts at each spot."""
    seconds = np.zeros(len(spots))
    if not spots:
        return seconds
    envs = _make([spot[0] for spot in spots], LANES, difficulty, tables.SECOND)
    for first in range(0, len(spots), LANES):
        some = spots[first : first + LANES]
        patterns, xs, ys = zip(*itertools.islice(itertools.cycle(some), LANES), strict=True)
        games, playing = _begin(envs, patterns, seed), np.ones(LANES, bool)
        games["player"]["x"], games["player"]["y"] = xs, ys
        while playing.any():
            ended = envs.step(np.tile([0, focus], (LANES, 1)))[2]
            playing &= ~ended
            envs.batch.park(np.flatnonzero(ended))
        lasted = (games["frame"] - games["struck"]) / tables.SECOND
        seconds[first : first + LANES] = lasted[: len(some)]
    return seconds


def _make(patterns: Sequence[Pattern], lanes: int, difficulty: str, frame_skip: int) -> Any:
    files = sorted({card for card in patterns if isinstance(card, str)} - {*CARDS})
    return gym.make_vec(
        "igroteka/BulletHellDodge-v0",
        lanes,
        autoreset_mode="Disabled",
        card=files or GENERATED,
        difficulty=difficulty,
        team=TEAM,
        frame_skip=frame_skip,
    )


def _begin(envs: Any, patterns: Sequence[Pattern], seed: int) -> Any:
    envs.set_options(
        card=[each if isinstance(each, str) else GENERATED for each in patterns],
        start_level=[0 if isinstance(each, str) else each for each in patterns],
        num_levels=[None if isinstance(each, str) else 1 for each in patterns],
    )
    envs.reset(seed=[seed] * len(patterns))
    return envs.batch.games


def _sieve(
    patterns: Sequence[Pattern], difficulty: str, focus: bool, step: float, seed: int
) -> NDArray[np.bool_]:
    """By pattern, y and x: whether the place is surely hit."""
    envs, (xs, ys) = _make(patterns, len(patterns), difficulty, 1), grid(step)
    games, world = _begin(envs, patterns, seed), envs.batch.world
    games["player"]["invulnerable"] = 1
    blind = np.zeros((len(games), len(world.legs)), bool)
    for lane, game in enumerate(games):
        blind[lane, list(_blind_legs(game, world))] = True
    dropped = np.zeros((len(games), len(ys), len(xs)), bool)
    columns = [games["bullets"][name] for name in ("count", "x", "y", "half", "born", "leg")]
    actions, half = np.tile([0, focus], (len(games), 1)), games["crew"]["half"][0]
    for frame in range(tables.DODGE_FRAMES):
        envs.step(actions)
        _drop(dropped, xs, ys, half, frame, blind, *columns)
    return dropped


@cached_njit
def _drop(
    dropped: Any, xs: Any, ys: Any, own: float, frame: int, blind: Any, *columns: Any
) -> None:
    """Mark the places under the hatched bullets on blind legs."""
    count, x, y, half, born, leg = columns
    per_x, per_y = 1 / (xs[1] - xs[0]), 1 / (ys[1] - ys[0])
    for lane in range(len(count)):
        for i in range(count[lane]):
            if blind[lane, leg[lane, i]] and frame - born[lane, i] >= tables.HATCHING:
                reach = half[lane, i] + own - 0.01  # clear of rounding
                across, down = x[lane, i] - xs[0], y[lane, i] - ys[0]
                left = max(math.ceil((across - reach) * per_x), 0)
                right = min(math.ceil((across + reach) * per_x), len(xs))
                top = max(math.ceil((down - reach) * per_y), 0)
                for row in range(top, min(math.ceil((down + reach) * per_y), len(ys))):
                    for column in range(left, right):
                        dropped[lane, row, column] = True


def _blind_legs(game: Any, world: Any) -> Iterator[int]:
    """The legs on which a bullet flies alike wherever the player is."""

    def row_of(table: str, row: int) -> Any:
        return (game["own"][table] if row < OWN_ROWS else getattr(world, table))[row]

    def chain(table: str, row: int) -> Iterator[tuple[int, Any]]:
        last = NONE
        while row not in (NONE, last):  # a leg that repeats follows itself
            yield row, row_of(table, row)
            last, row = row, row_of(table, row)["following"]

    def legs_of(emitter: Any) -> Iterator[int]:
        if emitter["aim"] == Aim.PLAYER or emitter["origin"] == Origin.PLAYER:
            return
        for row, leg in chain("legs", emitter["leg"]):
            if leg["aim"]:
                return
            yield row
            split = row_of("emitters", leg["split"])
            # Splits draw their chance in the pool's order, which the aimed bullets disturb.
            if leg["split"] != NONE and not (split["scattered"] or split["speed_jitter"]):
                yield from legs_of(split)

    boss = row_of("troops", game["enemies"][BOSS]["troop"])
    if not boss["chase"]:
        for troop in (boss, *(group for _, group in chain("troops", boss["escort"]))):
            for _, emitter in chain("emitters", troop["emitter"]):
                yield from legs_of(emitter)


def main() -> None:
    difficulties = spelled(Difficulty)[:DIFFICULTIES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cards", nargs="*", help="names or files; all built-in cards by default")
    parser.add_argument("--generated", type=int, help="patterns; 32 by default, or 0 with cards")
    parser.add_argument("--step", type=float, default=8.0, help="of the grid, from 1 to 200 pixels")
    parser.add_argument("--difficulty", choices=difficulties, help="all by default")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if not 1 <= given.step <= 200:
        parser.error("--step must be from 1 to 200")
    generated = (0 if given.cards else 32) if given.generated is None else given.generated
    patterns, safe = [*(given.cards or CARDS), *range(generated)], 0
    for difficulty in [given.difficulty] if given.difficulty else difficulties:
        for focus in (False, True):
            try:
                spots = search(patterns, difficulty, focus, given.step, given.seed)
            except ValueError as error:
                parser.error(str(error))
            print(f"{difficulty}, {'focused' if focus else 'unfocused'}: {len(spots)} safe places")
            for pattern, group in itertools.groupby(spots, lambda spot: spot[0]):
                (_, x, y), *others = group
                print(f"  {pattern}: {len(others) + 1}, such as x={x:g}, y={y:g}", flush=True)
            safe += len(spots)
    sys.exit(1 if safe else 0)


if __name__ == "__main__":
    main()
