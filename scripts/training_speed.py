"""The speed of training: all PARTS, or those named. It needs two idle cores.

The tables go into docs/training-speed.md. `core` and `around` compare with the commit --against.
"""

import contextlib
import functools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import click
import torch

from igroteka_agents import train
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.evaluation.statistics import over_runs
from igroteka_agents.media.tables import interval
from igroteka_agents.runs.plan import plan_training
from igroteka_agents.runs.training import Training
from igroteka_agents.teams.local import local_team
from igroteka_agents.teams.team import Team
from published.checkouts import ROOT, checked_out, environment_of
from published.laps import KOMBAT_LEAGUE, Lap
from published.tables import Rows, figure, with_table

PAGE = ROOT / "docs" / "training-speed.md"
HEAVY = "kombat-pixels", "bullet-hell-swarm", "bullet-hell-pixels"
SECONDS = 10  # of a run that is timed by its pace
SEEDS = 5
CORES = 2, 4, 8, 16
SWEEP = "sweep fleet-battle --steps 100000 --seeds 0-3 --out"
PAGE_OF_A_RAID = "watch fleet-battle --policy expert --seed 2 --out"


def core(old: Path) -> Rows:
    """The two checkouts run side by side."""
    yield "task", "steps a second", "CPU seconds", "before", "gain", "last tenth over first"
    gains = []
    for task in PROBLEMS:
        _together(Lap(task, old, 0.1), Lap(task, ROOT, 0.1, workers=1))  # they compile
        then, now = _together(Lap(task, old), Lap(task, workers=1))
        spent, before = (lap.moments[-1].cpu_seconds for lap in (now, then))
        gains.append(before / spent)
        times = figure(now.speed()), f"{spent:.0f}", f"{before:.0f}"
        yield f"`{task}`", *times, *_ratios(gains[-1], now.speed(0.9, 1) / now.speed(0, 0.1))
    yield "geometric mean", "", "", "", *_ratios(geometric_mean(gains)), ""


def workers(_: Path) -> Rows:
    yield "run", "two workers", "two runs", "their share", "beside a busy process"
    rows = []
    for task in (*HEAVY, "tetris-cells", KOMBAT_LEAGUE):
        lap = functools.partial(Lap, task, seconds=SECONDS)
        Lap(task, seconds=0.1, workers=1).wait()
        one, two = (lap(workers=count).wait().whole_seconds() for count in (1, 2))
        apart = sum(one / x.whole_seconds() for x in _together(lap(workers=1), lap(workers=1)))
        with _busy_process():
            beside = [lap(workers=count).wait().whole_seconds() for count in (1, 2)]
        rows.append((one / two, apart, one / two / apart, beside[0] / beside[1]))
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
        lanes, settings = learner.envs.num_envs, learner.settings
        steps, shares = lanes * settings.n_steps, {}
        for count in (1, *CORES):
            part = {
                "num_envs": lanes // count,
                "algorithm.batch_size": settings.batch_size // count,
            }
            shares[count] = Lap(task, ROOT, 3, workers=1, **part).wait().pace() * steps / count
        exchange = functools.partial(_exchange_seconds, len(learner.optimizer.first))
        with local_team(2, exchange) as team:  # a minibatch has two: its gradient, and Muon's
            talk = exchange(team) * 2 * settings.n_epochs * steps / settings.batch_size
        serial = (CORES[-1] * shares[CORES[-1]] / shares[1] - 1) / (CORES[-1] - 1)
        gains = (f"{shares[1] / (shares[count] + talk * count / 2):.1f}" for count in CORES)
        yield f"`{task}`", f"{1e3 * shares[1]:.0f}", f"{serial:.0%}", f"{1e3 * talk:.1f}", *gains


def learning(_: Path) -> Rows:
    yield "task", "figure", "steps", "random", "one worker", "two workers"
    for task, steps in {"bullet-hell-swarm": 1_000_000, "monster-land-fog": 1_500_000}.items():
        cells, quiet = [], dict[str, Any](pictures=False, progress=False)
        for count in 1, 2:
            with tempfile.TemporaryDirectory() as folder:
                reports = [
                    train(task, steps, x, Path(folder, str(x)), workers=count, **quiet).evaluation
                    for x in range(SEEDS)
                ]
            stat = reports[0]["main_stat"]
            mean, ends = over_runs(
                [x["players"]["trained"]["stats"][stat]["mean"] for x in reports]
            )
            cells.append(f"{mean:.2f} ({interval(ends, '{:.2f}'.format)})")
        random = reports[0]["players"]["random"]["stats"][stat]["mean"]
        yield f"`{task}`", f"`{stat}`", f"{steps:,}", f"{random:.2f}", *cells


def around(old: Path) -> Rows:
    """Each command is given once before, so that it has compiled, but finds nothing else kept."""
    yield "work", "seconds", "before", "gain"
    works = [("a sweep of four runs of `fleet-battle` of 100,000 steps", SWEEP, "sweep")]
    for name, words, out in (*works, ("the page of a raid of 16 turns", PAGE_OF_A_RAID, "a.html")):
        now, then = ([_command_seconds(x, words, out) for _ in range(2)][1] for x in (ROOT, old))
        yield name, f"{now:.1f}", f"{then:.1f}", f"{then / now:.1f}"


def _command_seconds(checkout: Path, words: str, out: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = sys.executable, "-m", "igroteka_agents", *words.split(), out
        environment = environment_of(checkout) | {"IGROTEKA_USER_FOLDER": folder}
        began = time.monotonic()
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
        return time.monotonic() - began


def _exchange_seconds(numbers: int, team: Team) -> float:
    gradient, repeats = torch.ones(numbers), 1000
    with team.patient(120):
        team.announce()
    began = time.monotonic()
    for _ in range(repeats):
        team.average([gradient])
    return (time.monotonic() - began) / repeats


@contextlib.contextmanager
def _busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def _together(*laps: Lap) -> list[Lap]:
    return [lap.wait() for lap in laps]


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
