"""A shipped config's run in a process of its own, which trains only when it has a turn.

A machine's speed drifts, so runs that are compared take many short turns.
"""

import contextlib
import json
import os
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

KOMBAT_LEAGUE = "a kombat league"
_OWN_VARIABLES = {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(Path(__file__).parents[1])}


class Turn(NamedTuple):
    steps: int
    seconds: float


class Lap(contextlib.AbstractContextManager["Lap"]):
    def __init__(self, task: str, **changes: Any) -> None:
        """`start` is from when its learner was built: workers, the first update and an export."""
        code = f"from published.laps import serve; serve({task!r}, {changes!r})"
        environment, pipe = os.environ | _OWN_VARIABLES, subprocess.PIPE
        self._process: Any = subprocess.Popen(
            [sys.executable, "-c", code], stdin=pipe, stdout=pipe, text=True, env=environment
        )
        self.budget, self.start = self._heard(), self.end_turn()

    def begin_turn(self, seconds: float) -> None:
        print(seconds, file=self._process.stdin, flush=True)

    def end_turn(self) -> Turn:
        return Turn(*self._heard())

    def whole_seconds(self, turns: Sequence[Turn]) -> float:
        """By the clock: its start, and all its steps at the pace of these turns."""
        steps, seconds = map(sum, zip(*turns, strict=True))
        return float(self.start.seconds + self.budget * seconds / steps)

    def _heard(self) -> Any:
        return json.loads(self._process.stdout.readline())

    def __exit__(self, *_: object) -> None:
        self._process.communicate()


def serve(task: str, changes: dict[str, Any]) -> None:
    """Each line that it reads is the seconds of a turn, and the end of the input ends the run."""
    with tempfile.TemporaryDirectory() as folder:
        run: Any
        if task == KOMBAT_LEAGUE:
            changes |= {"measuring.time_share": 0}
            run = League(LEAGUE.plan("kombat", out=Path(folder), changes=changes))
        else:
            changes |= {"evaluation.curve_points": 0}
            run = Training(plan_training(task, out=Path(folder), changes=changes))

        def now() -> Turn:
            return Turn(run.learner.steps, time.monotonic())

        usual, limit, began = run.observe, 0.0, now()

        def observe(*given: Any) -> Any:
            nonlocal began, limit
            if not began.steps:
                run.policy()
            turn = [after - before for after, before in zip(now(), began, strict=True)]
            if turn[1] >= limit:
                print(json.dumps(turn), flush=True)
                if line := sys.stdin.readline():
                    limit = float(line)
                else:
                    run.remaining = lambda _: 0
                began = now()
            return usual(*given)

        print(run.config.steps, flush=True)
        run.observe = observe
        run.train()
