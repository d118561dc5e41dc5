"""How soon a task's own config reaches the score that `sb3/TASK` ends with."""

import itertools
import math
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from igroteka_agents import evaluate
from igroteka_agents.envs import make_envs
from igroteka_agents.learning.learner import Learner
from igroteka_agents.runs.config import Config
from igroteka_agents.runs.plan import plan_training
from published.parts import Row

EPISODES = {
    "tetris": 500,
    "monster-land": 4000,
    "kombat": 500,
    "bullet-hell-dodge": 500,
    "fleet-battle": 4000,
}
CHECKS, SEEDS = 20, 3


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


def race(task: str) -> Row:
    old = Lap(task, f"sb3/{task}", seed=0)
    target = next(old.checks()).score
    arrivals, scores = [], []
    for seed in range(SEEDS):
        last = next(earlier := Lap(task, task, seed).checks())
        held = itertools.takewhile(lambda x: x.score >= target, itertools.chain([last], earlier))
        arrivals.append(min((check.seconds for check in held), default=math.inf))
        scores.append(last.score)
    seconds = statistics.median(arrivals)
    return {
        "task": task,
        "sb3_score": target,
        "sb3_seconds": old.seconds,
        "seconds": seconds if math.isfinite(seconds) else None,
        "score": statistics.median(scores),
        "sooner": old.seconds / seconds,
    }
