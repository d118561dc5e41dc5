"""Time training. It needs two idle cores."""

import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from igroteka_agents import train
from igroteka_agents.evaluation.statistics import over_runs
from igroteka_agents.learning.threads import limited_threads
from published import race
from published.laps import KOMBAT_LEAGUE, Lap, Turn
from published.parts import Row, measuring_command

TIMED = "kombat-pixels", "bullet-hell-swarm", "bullet-hell-pixels", "tetris-cells", KOMBAT_LEAGUE
LEARNED = "monster-land-fog", "monster-land-escape", "bullet-hell-swarm"
ROUNDS, SECONDS = 8, 0.8  # of the turns of a run that is timed by its pace
SEEDS, STEPS = 5, 800_000  # of the runs that show how well it learns


def workers() -> Iterator[Row]:
    """Speeds over that of one worker, for a whole run of the shipped config: its start as it was
    timed, and its steps at the pace of eight short turns. They are those of two workers, of two
    independent runs, and of two workers while another process keeps a core busy.
    """
    for task in TIMED:
        with (
            Lap(task, workers=1) as other,
            Lap(task, workers=1) as one,
            Lap(task, workers=2) as two,
        ):
            rounds = []
            for _ in range(ROUNDS):
                turns = _together(one) + _together(two) + _together(one, other)
                with _busy_process():
                    rounds.append(turns + _together(one) + _together(two))
        laps = zip((one, two, one, one, one, two), zip(*rounds, strict=True), strict=True)
        alone, shared, *apart, busy, both_busy = (lap.whole_seconds(x) for lap, x in laps)
        gains = {"two_workers": alone / shared, "two_runs": sum(alone / each for each in apart)}
        yield {"run": task, **gains, "busy": busy / both_busy}


def _together(*laps: Lap) -> list[Turn]:
    for lap in laps:
        lap.begin_turn(SECONDS)
    return [lap.end_turn() for lap in laps]


@contextlib.contextmanager
def _busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def learning() -> Iterator[Row]:
    """The main stat after 800,000 steps with one worker and with two, over five seeds."""
    for task in LEARNED:
        for count in 1, 2:
            mean, ends = over_runs([_learned(task, seed, count) for seed in range(SEEDS)])
            yield {"task": task, "workers": count, "mean": mean, "ci95": ends}


def _learned(task: str, seed: int, count: int) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        run = train(task, STEPS, seed, Path(folder), workers=count, pictures=False, progress=False)
        return run.evaluation["players"]["trained"]["stats"][run.evaluation["main_stat"]]["mean"]


def races() -> list[Row]:
    """The score that one run of `sb3/TASK` ends with, and its CPU seconds of learning. FastPPO is
    checked 20 times, and its seconds are those of the first check from which on it is never below
    that score. They and its final score are medians of three seeds. All play the same episodes.
    """
    with limited_threads(1):
        return list(map(race.race, race.EPISODES))


main = measuring_command("training-speed", __doc__, workers, learning, races)

if __name__ == "__main__":
    main()
