"""The contract suite: what every game must keep to, tried by playing it."""

from typing import Any

from igroteka.checking.faults import Faults
from igroteka.checking.trial import GAMES, Trial
from igroteka.engine.options import Options
from igroteka.engine.task import Task

CHECKS = {
    "bounds": "every index is inside its array",
    "python": "the compiled game is the one that its Python plays",
    "outputs": "observations are within their bounds, and rewards and stats are finite",
    "masks": "masks are never empty, and bots keep to them",
    "whole": "observations and masks are written whole",
    "writing": "nothing but reset and step writes to a game, and nothing to the world",
    "lanes": "an episode is the same in any lane",
    "snapshots": "a snapshot brings back the observation and the future",
    "redraw": "a redrawn root shows the same observation and mask",
    "screen": "the screen draws, and changes nothing",
}


def check(task: Task, steps: int, bounds: bool, options: Options) -> dict[str, Any]:
    types = [options["obs_type"]] if "obs_type" in options else list(task.observers)
    faults, episodes, compared = Faults(), 0, False
    for obs_type in types:
        trial = Trial(task, {**options, "obs_type": obs_type}, bounds, faults)
        if not trial.compiles():
            continue
        episodes += trial.play(steps)
        compared |= trial.has_users_code
        for part in trial.watch_writing, trial.compare_lanes, trial.redraw, trial.draw:
            with faults.caught():
                part()
    faults.raise_all(task.id)
    tried = {
        "bounds": bounds or (task.safe and compared),
        "python": compared,
        "masks": task.has_masks or task.expert,
        "redraw": task.redraw,
        "screen": task.screen,
    }
    return {
        "task": task.id,
        "obs_types": types,
        "steps": len(types) * GAMES * steps,
        "episodes": episodes,
        "passed": [said for name, said in CHECKS.items() if tried.get(name, True)],
    }
