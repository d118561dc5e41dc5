"""A shipped config's run in a process of its own, which trains only when it has a turn.

A machine's speed drifts, so runs that are compared take many short turns.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from igroteka_agents.league.config import LEAGUE
from igroteka_agents.league.selfplay import League
from igroteka_agents.runs.plan import plan_training
from igroteka_agents.runs.training import Training
from published.checkouts import ROOT, environment_of

KOMBAT_LEAGUE = "a kombat league"


class Turn(NamedTuple):
    steps: int
    seconds: float
    cpu_seconds: float  # of the first worker


class Lap(contextlib.AbstractContextManager["Lap"]):
    def __init__(self, task: str, checkout: Path = ROOT, **changes: Any) -> None:
        """`start` is from when its learner was built: workers, the first update and an export."""
        code = f"from published.laps import serve; serve({task!r}, {changes!r})"
        environment, pipe = environment_of(checkout) | {"OMP_NUM_THREADS": "1"}, subprocess.PIPE
        self._process: Any = subprocess.Popen(
            [sys.executable, "-c", code], stdin=pipe, stdout=pipe, text=True, env=environment
        )
        self.budget, self.start = self._heard(), self.end_turn()

    def begin_turn(self, seconds: float, steps: float) -> None:
        print(seconds, steps, file=self._process.stdin, flush=True)

    def end_turn(self) -> Turn:
        return Turn(*self._heard())

    def whole_seconds(self, turns: Sequence[Turn]) -> float:
        """By the clock: its start, and all its steps at the pace of these turns."""
        return float(self.start.seconds + self.budget * total(turns).seconds / total(turns).steps)

    def _heard(self) -> Any:
        return json.loads(self._process.stdout.readline())

    def __exit__(self, *_: object) -> None:
        self._process.communicate()


def total(turns: Sequence[Turn]) -> Turn:
    return Turn(*map(sum, zip(*turns, strict=True)))


def serve(task: str, changes: dict[str, Any]) -> None:
    """A turn ends after so many seconds, or when the run has made so many steps in all."""
    with tempfile.TemporaryDirectory() as folder:
        run: Any
        if task == KOMBAT_LEAGUE:
            changes |= {"measuring.time_share": 0}
            run = League(LEAGUE.plan("kombat", out=Path(folder), changes=changes))
        else:
            changes |= {"evaluation.curve_points": 0}
            run = Training(plan_training(task, out=Path(folder), changes=changes))

        def now() -> Turn:
            return Turn(run.learner.steps, time.monotonic(), time.process_time())

        usual, limits, began = run.observe, [0.0, 0.0], now()

        def observe(*given: Any) -> Any:
            nonlocal began, limits
            if not began.steps:
                run.policy()
            turn = [after - before for after, before in zip(now(), began, strict=True)]
            if turn[1] >= limits[0] or run.learner.steps >= limits[1]:
                print(json.dumps(turn), flush=True)
                if not (limits := [*map(float, sys.stdin.readline().split())]):
                    run.remaining = lambda _: 0
                began = now()
            return usual(*given)

        print(run.config.steps, flush=True)
        run.observe = observe
        run.train()
