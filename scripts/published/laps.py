"""A shipped config's run in a process of its own, with the time of each update."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from igroteka_agents.league.config import LEAGUE
from igroteka_agents.league.selfplay import League
from igroteka_agents.runs.plan import plan_training
from igroteka_agents.runs.training import Training
from published.checkouts import ROOT, environment_of

KOMBAT_LEAGUE = "a kombat league"


class Moment(NamedTuple):
    """The end of an update. Times are since the run began."""

    steps: int
    seconds: float
    cpu_seconds: float


class Lap:
    """It runs from when it is made: to its end, or for about so many `seconds` of updates."""

    def __init__(
        self, task: str, checkout: Path = ROOT, seconds: float | None = None, **changes: Any
    ) -> None:
        code = f"from published.laps import run; run({task!r}, {seconds!r}, {changes!r})"
        environment = environment_of(checkout) | {"OMP_NUM_THREADS": "1"}
        command = sys.executable, "-c", code
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, env=environment)

    def wait(self) -> "Lap":
        told = json.loads(self._process.communicate()[0])
        self.budget: int = told["budget"]
        self.moments = [Moment(*each) for each in told["moments"]]
        return self

    def speed(self, begin: float = 0.0, end: float = 1.0) -> float:
        """Steps a CPU second in this stretch of it. The first update also warms up."""
        first, last = (self.moments[round(x * (len(self.moments) - 1))] for x in (begin, end))
        return (last.steps - first.steps) / (last.cpu_seconds - first.cpu_seconds)

    def pace(self) -> float:
        """Seconds a step, by the clock."""
        first, last = self.moments[1], self.moments[-1]
        return (last.seconds - first.seconds) / (last.steps - first.steps)

    def whole_seconds(self) -> float:
        """By the clock: its start, with that of its workers, and all its steps at its pace."""
        return self.moments[1].seconds + (self.budget - self.moments[1].steps) * self.pace()


def run(task: str, seconds: float | None, changes: dict[str, Any]) -> None:
    moments: list[Moment] = []
    with tempfile.TemporaryDirectory() as folder:
        lap: Any
        if task == KOMBAT_LEAGUE:
            changes |= {"measuring.time_share": 0}
            lap = League(LEAGUE.plan("kombat", out=Path(folder), changes=changes))
        else:
            changes |= {"evaluation.curve_points": 0}
            lap = Training(plan_training(task, out=Path(folder), changes=changes))
        began, observe = (time.monotonic(), time.process_time()), lap.observe

        def timed(*given: Any) -> Any:
            times = time.monotonic() - began[0], time.process_time() - began[1]
            moments.append(Moment(lap.learner.steps, *times))
            if seconds and len(moments) > 3 and times[0] - moments[1].seconds > seconds:
                lap.remaining = lambda _: 0
            return observe(*given)

        lap.observe = timed
        lap.train()
    print(json.dumps({"budget": lap.config.steps, "moments": moments}))
