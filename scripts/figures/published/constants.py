"""The player that holds one action for ever: in each task, the best that there is."""

import functools
import itertools
import math
from typing import Any

import numpy as np

from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.envs import declaration
from igroteka_agents.evaluation.scoring import mean_stat
from igroteka_agents.policies.interface import Factory, Policy

TRIED_ON = range(32)  # the seeds by which it is chosen, which are not the benchmark's


def best_constant() -> Factory:
    """The search comes first, as the benchmark would take its steps for an aid."""
    actions = {task: _best_action(task) for task in PROBLEMS}
    return lambda envs: _holding(actions[envs.task.name], envs)


def _best_action(task: str) -> tuple[int, ...]:
    actions = _constant_actions([len(part) for part in declaration(task).parts])
    return max(actions, key=lambda x: mean_stat(task, functools.partial(_holding, x), TRIED_ON, {}))


def _constant_actions(sizes: list[int]) -> list[tuple[int, ...]]:
    """All of them; but of a raid's billions, those that buy at most one kind of ship."""
    if math.prod(sizes) < 1000:
        return list(itertools.product(*map(range, sizes)))
    purchases = (4 * np.eye(len(sizes) - 1, len(sizes) - 2, dtype=int)).tolist()
    return [(*x, saving, order) for x in purchases for saving in (0, 4) for order in range(4)]


def _holding(action: tuple[int, ...], envs: Any) -> Policy:
    actions = np.tile(action, (envs.num_envs, 1)).reshape(envs.action_space.shape)
    return lambda *_: actions
