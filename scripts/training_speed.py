"""The speed of training: all PARTS, or those named. It needs two idle cores.

The tables go into docs/training-speed.md. `core` and `around` compare with the commit --against.
"""

import contextlib
import functools
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import click

from igroteka_agents import train
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.evaluation.statistics import over_runs
from igroteka_agents.media.tables import interval
from igroteka_agents.runs.plan import plan_training
from igroteka_agents.runs.training import Training
from igroteka_agents.teams.local import local_team
from published.checkouts import ROOT, checked_out, environment_of
from published.exchanges import exchange_seconds
from published.laps import KOMBAT_LEAGUE, Lap, Turn, total
from published.tables import Rows, figure, with_table

PAGE = ROOT / "docs" / "training-speed.md"
HEAVY = "kombat-pixels", "bullet-hell-swarm", "bullet-hell-pixels"
ROUNDS, SECONDS = 8, 0.8  # of the turns of a run that is timed by its pace
SEEDS, STEPS = 5, 800_000  # of the runs that show how well it learns
LEARNED = "monster-land-fog", "monster-land-escape", "bullet-hell-swarm"
CORES = 2, 4, 8, 16
AROUND = {  # a command, and what makes it brief
    "a sweep of four runs of `fleet-battle` of 100,000 steps": (
        "sweep fleet-battle --steps 100000 --seeds 0-3",
        "--seeds 0 --set evaluation.episodes=2",
    ),
    "the page of a raid of 16 turns": (
        "watch fleet-battle --policy expert --seed 2 --out raid.html",
        "--steps 1",
    ),
}


def core(old: Path) -> Rows:
    """The two checkouts run side by side, a hundredth of the steps at a time."""
    yield "task", "steps a second", "CPU seconds", "before", "gain", "last tenth over first"
    gains = []
    for task in PROBLEMS:
        with Lap(task, old) as then, Lap(task, workers=1) as now:
            ends = (now.budget * (part + 1) / 100 for part in range(100))
            before, turns = zip(*(_together(then, now, steps=end) for end in ends), strict=True)
        spent, first, last = map(total, (turns, turns[:10], turns[-10:]))
        gains.append(total(before).cpu_seconds / spent.cpu_seconds)
        times = (f"{each.cpu_seconds:.0f}" for each in (spent, total(before)))
        ratios = _ratios(gains[-1], _speed(last) / _speed(first))
        yield f"`{task}`", figure(_speed(spent)), *times, *ratios
    yield "geometric mean", "", "", "", *_ratios(geometric_mean(gains)), ""


def workers(_: Path) -> Rows:
    yield "run", "two workers", "two runs", "their share", "beside a busy process"
    rows = []
    for task in (*HEAVY, "tetris-cells", KOMBAT_LEAGUE):
        with (
            Lap(task, workers=1) as other,
            Lap(task, workers=1) as one,
            Lap(task, workers=2) as two,
        ):
            rounds = []
            for _round in range(ROUNDS):
                turns = _together(one) + _together(two) + _together(one, other)
                with _busy_process():
                    rounds.append(turns + _together(one) + _together(two))
        laps = zip((one, two, one, one, one, two), zip(*rounds, strict=True), strict=True)
        alone, shared, *apart, busy, both_busy = (lap.whole_seconds(x) for lap, x in laps)
        best = sum(alone / each for each in apart)
        rows.append((alone / shared, best, alone / shared / best, busy / both_busy))
        yield task if task == KOMBAT_LEAGUE else f"`{task}`", *_ratios(*rows[-1])
        if task == HEAVY[-1]:
            yield "their geometric mean", *_ratios(*map(geometric_mean, zip(*rows, strict=True)))


def projection(_: Path) -> Rows:
    """A worker's share is timed alone. An exchange is taken to grow with the number of workers."""
    heads = "an update, ms", "of it not shared", "exchanges of two, ms"
    yield "task", *heads, *(f"{count} cores" for count in CORES)
    for task in (*HEAVY, "tetris-cells"):
        with tempfile.TemporaryDirectory() as folder:
            learner = Training(plan_training(task, out=Path(folder))).learner
        lanes, settings, counts = learner.envs.num_envs, learner.settings, (1, *CORES)
        steps, rows = lanes * settings.n_steps, settings.batch_size
        parts = ({"num_envs": lanes // n, "algorithm.batch_size": rows // n} for n in counts)
        with contextlib.ExitStack() as stack:
            laps = [stack.enter_context(Lap(task, workers=1, **part)) for part in parts]
            rounds = [[_together(x, seconds=0.3)[0] for x in laps] for _ in range(ROUNDS)]
        speeds = (_speed(total(each)) for each in zip(*rounds, strict=True))
        shares = {count: steps / count / x for count, x in zip(counts, speeds, strict=True)}
        exchange = functools.partial(exchange_seconds, len(learner.optimizer.first))
        with local_team(2, exchange) as team:  # a minibatch has two: its gradient, and Muon's
            talk = exchange(team) * 2 * settings.n_epochs * steps / rows
        serial = (CORES[-1] * shares[CORES[-1]] / shares[1] - 1) / (CORES[-1] - 1)
        gains = (f"{shares[1] / (shares[count] + talk * count / 2):.1f}" for count in CORES)
        yield f"`{task}`", f"{1e3 * shares[1]:.0f}", f"{serial:.0%}", f"{1e3 * talk:.1f}", *gains


def learning(_: Path) -> Rows:
    yield "task", "figure", "steps", "random", "one worker", "two workers"
    for task in LEARNED:
        cells, quiet = [], dict[str, Any](pictures=False, progress=False)
        for count in 1, 2:
            with tempfile.TemporaryDirectory() as folder:
                reports = [
                    train(task, STEPS, x, Path(folder, str(x)), workers=count, **quiet).evaluation
                    for x in range(SEEDS)
                ]
            stat = reports[0]["main_stat"]
            mean, ends = over_runs(
                [x["players"]["trained"]["stats"][stat]["mean"] for x in reports]
            )
            cells.append(f"{mean:.2f} ({interval(ends, '{:.2f}'.format)})")
        random = reports[0]["players"]["random"]["stats"][stat]["mean"]
        yield f"`{task}`", f"`{stat}`", f"{STEPS:,}", f"{random:.2f}", *cells


def around(old: Path) -> Rows:
    """Each command is given briefly first, so that it has compiled, but finds nothing else kept."""
    yield "work", "seconds", "before", "gain"
    for name, (words, briefly) in AROUND.items():
        for checkout in ROOT, old:
            _command_seconds(checkout, f"{words} {briefly}")
        now, then = (_command_seconds(checkout, words) for checkout in (ROOT, old))
        yield name, f"{now:.1f}", f"{then:.1f}", f"{then / now:.1f}"


def _command_seconds(checkout: Path, words: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = sys.executable, "-m", "igroteka_agents", *words.split()
        environment = environment_of(checkout) | {"IGROTEKA_USER_FOLDER": folder}
        began = time.monotonic()
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
        return time.monotonic() - began


@contextlib.contextmanager
def _busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def _together(*laps: Lap, seconds: float = SECONDS, steps: float | None = None) -> list[Turn]:
    for lap in laps:
        lap.begin_turn(*(seconds, math.inf) if steps is None else (math.inf, steps))
    return [lap.end_turn() for lap in laps]


def _speed(turn: Turn) -> float:
    return turn.steps / turn.cpu_seconds


def _ratios(*values: float) -> list[str]:
    return [f"{value:.2f}" for value in values]


PARTS = {part.__name__: part for part in (core, workers, projection, learning, around)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--against", default="60bdca6", show_default=True, help="The commit before workers.")
def main(parts: tuple[str, ...], against: str) -> None:
    with checked_out(against) as old:
        for name in parts or PARTS:
            rows: list[Any] = []
            for row in PARTS[name](old):
                rows.append(row)
                click.echo(" | ".join(row))
            PAGE.write_text(with_table(PAGE.read_text(), name, rows))


if __name__ == "__main__":
    main()
