"""How soon a task's own config reaches the score that `sb3/TASK` ends with.

Times are CPU seconds of learning on one thread, after compiling and without the evaluations.
Every policy plays the same episodes. FastPPO has arrived at the first of its evenly spaced checks
from which on it is never below that score again.
"""

import itertools
import math
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from igroteka_agents import evaluate
from igroteka_agents.envs import make_envs
from igroteka_agents.learning.learner import Learner
from igroteka_agents.learning.threads import limited_threads
from igroteka_agents.runs.config import Config
from igroteka_agents.runs.plan import plan_training

EPISODES = {
    "tetris": 500,
    "monster-land": 4000,
    "kombat": 500,
    "bullet-hell-dodge": 500,
    "fleet-battle": 4000,
}
CHECKS = 20


class Check(NamedTuple):
    seconds: float
    score: float


def _prepared(task: str, config: Config, seed: int) -> Learner:
    """A new learner, after another has made all compile."""

    def build() -> Learner:
        envs = make_envs(task, config.num_envs, config.env_options, autoreset_mode="SameStep")
        learner: Learner = config.new_learner(envs, seed, stat=envs.task.main_stat)
        return learner

    build().advance(1)
    return build()


def _config(task: str, name: str) -> Config:
    return plan_training(task, config_file=Path(name), torch_threads=1).config


class Lap:
    """One whole run of a shipped config."""

    def __init__(self, task: str, config: str, seed: int) -> None:
        self._task, self._config = task, _config(task, config)
        learner = _prepared(task, self._config, seed)
        budget, self.seconds, self._policies = self._config.steps, 0.0, []
        for check in range(1, CHECKS + 1):
            began = time.process_time()
            while learner.steps * CHECKS < budget * check:
                learner.advance(1 - learner.steps / budget)
            self.seconds += time.process_time() - began
            self._policies.append((self.seconds, learner.policy()))

    def checks(self) -> Iterator[Check]:
        """From the last one backwards."""
        for seconds, policy in reversed(self._policies):
            options = self._config.evaluation_options
            result = evaluate(self._task, policy, EPISODES[self._task], **options)
            yield Check(seconds, result["stats"][result["main_stat"]]["mean"])


def race(task: str, seeds: int) -> float:
    """Print every run, and return how many times sooner the median one arrives."""
    old = Lap(task, f"sb3/{task}", seed=0)
    target = next(old.checks()).score
    _tell(f"sb3/{task}, seed 0", old, target)
    arrivals = []
    for seed in range(seeds):
        lap = Lap(task, task, seed)
        last, earlier = next(checks := lap.checks()), checks
        held = itertools.takewhile(lambda x: x.score >= target, itertools.chain([last], earlier))
        arrivals.append(min((check.seconds for check in held), default=math.inf))
        _tell(f"{task}, seed {seed}", lap, last.score, f"; arrives after {arrivals[-1]:.1f} s")
    return old.seconds / statistics.median(arrivals)


def _tell(name: str, lap: Lap, score: float, more: str = "") -> None:
    click.echo(f"{name}: {score:.4g} in {lap.seconds:.1f} s{more}")


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, type=click.Choice(list(EPISODES)), metavar="[TASK]...")
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True, help="Of FastPPO.")
def main(tasks: tuple[str, ...], seeds: int) -> None:
    gains = []
    with limited_threads(1):
        for task in tasks or EPISODES:
            gains.append(race(task, seeds))
            click.echo(f"{task}: {gains[-1]:.1f} times sooner\n")
    click.echo(f"geometric mean: {math.prod(gains) ** (1 / len(gains)):.1f} times sooner")


if __name__ == "__main__":
    main()
