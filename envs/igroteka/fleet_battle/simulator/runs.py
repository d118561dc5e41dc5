"""Fighting a scenario many times, on all cores, and summing up."""

import math
import os
import queue
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from igroteka.engine.chance import SEED_MASK, hash_seed, mix
from igroteka.engine.threads import core_count
from igroteka.fleet_battle.simulator.arena import Arena
from igroteka.fleet_battle.simulator.report import report_of
from igroteka.fleet_battle.simulator.scenario import Scenario, read_scenario
from igroteka.fleet_battle.state import SIDES, Mission
from igroteka.kit import Flag, Integer
from igroteka.support import intervals
from igroteka.support.limits import check_memory

MAX_RUNS = 10**9
MAX_THREADS = 4096
MEMORY = 160 * 2**20  # bytes: beyond it no further thread gets an arena, unless asked for
CHUNK_SHOTS = 2 * 10**7  # a share of the work, and so about how long Ctrl-C waits
MOST_IN_CHUNK = 4096

RESULTS = ("attacker_wins", "defender_wins", "draws")

Sums = dict[str, Any]
_JOINS = {"least": np.minimum, "greatest": np.maximum}  # the others are added


def simulate(
    scenario: str | os.PathLike[str] | Mapping[str, Any],
    runs: int = 1000,
    seed: int = 0,
    *,
    report: bool = False,
    threads: int | None = None,
    progress: Callable[[int], Any] | None = None,
) -> dict[str, Any]:
    """The odds, losses and plunder of a scenario: a TOML file, or a dict of the same tables.

    The result depends on `seed` and not on `threads`. `report` adds the first run's report, and
    `progress` is told how many more runs are done.
    """
    runs = Integer(None, "", 1, MAX_RUNS).check("runs", runs) or 0
    seed = Integer(None, "", 0, SEED_MASK).check("seed", seed) or 0
    threads = Integer(None, "", 1, MAX_THREADS, optional=True).check("threads", threads)
    report = Flag(None, "").check("report", report)
    battle = read_scenario(scenario)
    arena, sums = Arena(battle), dict[str, Any]()
    for chunk in _chunks(battle, arena, runs, seed, threads):
        sums = {name: _JOINS.get(name, np.add)(x, chunk[name]) for name, x in sums.items()} or chunk
        if progress is not None:
            progress(int(chunk["results"].sum()))
    result = {"runs": runs, "seed": seed, **_summary(battle, sums, runs), "notes": [*battle.notes]}
    if report:
        result["report"] = report_of(battle, int(_keys(seed, 0, 1)[0]), arena)
    return result


def _keys(seed: int, start: int, stop: int) -> Any:
    return mix(np.uint64(hash_seed(seed)), np.arange(start, stop, dtype=np.uint64))


def _chunks(
    battle: Scenario, first: Arena, runs: int, seed: int, threads: int | None
) -> Iterator[Sums]:
    work = battle.expected_shots() + battle.counts.sum()
    size = int(min(max(CHUNK_SHOTS // work, 1), MOST_IN_CHUNK))
    starts = range(0, runs, size)
    workers = min(threads or min(core_count(), max(MEMORY // first.bytes, 1)), len(starts))
    check_memory(f"{workers} threads of this battle", workers * first.bytes)
    arenas: queue.SimpleQueue[Arena] = queue.SimpleQueue()
    for worker in range(workers):
        arenas.put(Arena(battle) if worker else first)

    def fight(start: int) -> Sums:
        arena = arenas.get()
        try:
            return _sums(battle, *arena.fight(_keys(seed, start, min(start + size, runs))))
        finally:
            arenas.put(arena)

    with ThreadPoolExecutor(workers) as pool:
        for batch in range(0, len(starts), 64 * workers):
            yield from pool.map(fight, starts[batch : batch + 64 * workers])


def _sums(battle: Scenario, runs: Any, survivors: Any) -> Sums:
    """As floats, which cannot overflow."""
    lost = _value(battle, battle.counts.sum(axis=1) - survivors)
    amounts = np.column_stack([runs["plunder"], lost])
    return {
        "results": np.bincount(runs["result"], minlength=len(RESULTS)),
        "survivors": survivors.sum(axis=0, dtype=np.float64),
        "amounts": amounts.sum(axis=0),
        "squares": (amounts**2).sum(axis=0),
        "least": amounts.min(axis=0),
        "greatest": amounts.max(axis=0),
        **{name: runs[name].sum(dtype=np.float64) for name in ("rounds", "shots", "mission")},
    }


def _value(battle: Scenario, counts: Any) -> Any:
    costs = np.array([unit.cost for unit in battle.units.values()], np.float64)
    return (counts * costs).sum(axis=-1)


def _summary(battle: Scenario, sums: Sums, runs: int) -> dict[str, Any]:
    odds = dict(zip(RESULTS, (sums["results"] / runs).tolist(), strict=True))
    survivors, start = sums["survivors"] / runs, battle.counts.sum(axis=1)
    means = sums["amounts"] / runs
    limits = [battle.resources / 2, *_value(battle, start)]
    plunder, *lost = (_amount_interval(sums, i, runs, most) for i, most in enumerate(limits))

    def by_unit(counts: Any) -> dict[str, dict[str, float]]:
        return {
            side: {name: float(counts[s, k]) for k, name in enumerate(battle.units) if start[s, k]}
            for s, side in enumerate(SIDES)
        }

    return {
        **odds,
        "rounds": float(sums["rounds"] / runs),
        "shots": float(sums["shots"] / runs),
        "survivors": by_unit(survivors),
        "losses": by_unit(start - survivors),
        "lost_value": dict(zip(SIDES, means[1:].tolist(), strict=True)),
        "plunder": float(means[0]),
        "mission": Mission(battle.mission).name.lower(),
        "mission_done": float(sums["mission"] / runs),
        "ci95": {
            **{name: _odds_interval(share, runs) for name, share in odds.items()},
            "plunder": plunder,
            "lost_value": dict(zip(SIDES, lost, strict=True)),
        },
    }


def _odds_interval(share: float, runs: int) -> list[float]:
    sd = math.sqrt(share * (1 - share) * runs / max(runs - 1, 1))
    return intervals.within((0, 1), share, sd, runs)


def _amount_interval(sums: Sums, column: int, runs: int, most: float) -> list[float] | None:
    """Of an amount that lies from 0 to `most`."""
    if runs == 1:
        return None
    mean, seen = sums["amounts"][column] / runs, (sums["least"][column], sums["greatest"][column])
    sd = math.sqrt(max(sums["squares"][column] - runs * mean**2, 0) / (runs - 1))
    if intervals.is_constant(seen):
        low, high = intervals.within((0, most), mean, 0, runs)
    else:
        low, high = intervals.of_sample(seen, mean, sd, runs)
    return [float(max(low, 0)), float(min(high, most))]
