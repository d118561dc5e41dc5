"""How many times as fast this checkout is as the commit REVISION: in all CASES, or those named.

Each checkout runs in a process of its own, and the two take turns on one core. A figure is that of
the best round at the best batch size, for each of them.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import click

from igroteka.entries import GAME_TASKS
from igroteka_agents.envs import address, declaration
from igroteka_agents.speed.timing import Work, rate, start_seconds
from published import ROOT
from published.works import expert_work, one_core, restoring_work, settled_work

SECONDS = 0.025  # of one turn

Timer = Callable[[], float]  # the seconds that one step, or one start, takes


def _steps(*works: Work) -> Timer:
    for work in works:
        rate(work, 4 * SECONDS)
    return lambda: 1 / max(rate(work, SECONDS) for work in works)


def _played(
    work: Callable[..., Work], task: str, sizes: tuple[int, ...], **options: object
) -> Timer:
    return _steps(*(work(task, lanes, options) for lanes in sizes))


def _restoring(task: str) -> Timer:
    return _steps(restoring_work(task))


def _cold_start(task: str) -> Timer:
    return lambda: start_seconds(address(declaration(task).id))[0]


_random, _expert = (partial(partial, _played, work) for work in (settled_work, expert_work))
_WIDE, _HEAVY, _DODGE = (256, 512, 1024, 4096), (16, 32, 128), "bullet-hell-dodge"
CASES: dict[str, Callable[[], Timer]] = {
    "tetris": _random("tetris", _WIDE),
    "tetris-small": _random("tetris-small", _WIDE),
    "monster-land-expert": _expert("monster-land", (32, 512)),
    "kombat": _random("kombat", (128, 256, 1024)),
    "kombat-pixels": _random("kombat", _HEAVY, obs_type="pixels", peek=False, frame_skip=1),
    "lunatic": _random(_DODGE, _HEAVY, difficulty="lunatic"),
    "lunatic-expert": _expert(_DODGE, _HEAVY[:2], difficulty="lunatic"),
    "dodge-pixels": _random(_DODGE, _HEAVY, obs_type="pixels", frame_skip=1),
    "fleet-duel": _random("fleet-duel", (256, 1024)),
    **{f"set_state:{task}": partial(_restoring, task) for task in GAME_TASKS},
    **{f"start:{task}": partial(_cold_start, task) for task in GAME_TASKS},
}


def serve() -> None:
    """Time one turn of each case that is named on a line."""
    prepared = lru_cache(1)(lambda name: CASES[name]())
    for line in sys.stdin:
        print(prepared(line.strip())(), flush=True)


@contextlib.contextmanager
def checked_out(revision: str) -> Iterator[Path]:
    archive = subprocess.run(["git", "archive", revision], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        raise click.BadParameter(f"git does not know {revision!r}")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        Path(folder, "configs").rename(Path(folder, "agents", "igroteka_configs"))
        yield Path(folder)


@contextlib.contextmanager
def _worker(checkout: Path) -> Iterator[Callable[[str], float]]:
    """A process that imports that checkout's packages, and this one's scripts."""
    paths = checkout / "envs", checkout / "agents", Path(__file__).parent
    command = [sys.executable, "-c", f"import {Path(__file__).stem} as script; script.serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    pipe = subprocess.PIPE
    process: Any = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)
    with process:

        def ask(case: str) -> float:
            print(case, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield ask


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("revision")
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)), metavar="[CASES]...")
@click.option("--rounds", type=click.IntRange(1), default=40, help="A start is timed once.")
def main(revision: str, cases: tuple[str, ...], rounds: int) -> None:
    with checked_out(revision) as folder, one_core(), _worker(folder) as old, _worker(ROOT) as new:
        for case in cases or CASES:
            turns = [(old(case), new(case)) for _ in range(1 if "start" in case else rounds)]
            then, now = map(min, zip(*turns, strict=True))
            click.echo(f"{case:28} {then:9.3g} s, now {now:9.3g} s: {then / now:5.2f} times")


if __name__ == "__main__":
    main()
