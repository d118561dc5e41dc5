"""A vector env that counts its steps against a budget, and notes what else it is asked for."""

import dataclasses
import math
import os
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from igroteka.adapters.vector import Array, GameVectorEnv
from igroteka.engine.checks import spread_seeds
from igroteka.registry import load_task, resolve_id
from igroteka.support import aids
from igroteka.support.mistakes import BadValue

CURVE_POINTS = 50
_OF_LEARNING = ("obs_type", "reward", "render_mode")  # options that leave the game as it is
_ELSEWHERE = "steps in another process cannot be counted: use num_threads, or one larger batch"


class Meter:
    """Makes envs of one task, and keeps the account that they share."""

    def __init__(
        self,
        task: str,
        budget: float = math.inf,
        slack: float = 0,
        reserved: range = range(0),
        inspect: Callable[[], None] = lambda: None,
    ) -> None:
        """`slack` is the share of the budget by which it may be overrun. No episode may be begun
        from a `reserved` seed. `inspect` is called when an env is about to take up the rules."""
        self.steps = 0
        self.inspect = inspect
        self._sums = np.zeros((CURVE_POINTS, 2))  # of the main stat, and of the episodes
        self._id, self._budget, self._slack = resolve_id(task), budget, slack
        self._reserved, self._process = reserved, os.getpid()

    def make_envs(self, num_envs: int = 1, **options: Any) -> "MeteredEnvs":
        return MeteredEnvs(self, self._id, num_envs, options)

    def count(self, steps: int) -> None:
        if os.getpid() != self._process:
            raise BadValue(_ELSEWHERE)
        if self.steps + steps > self._budget * (1 + self._slack):
            raise BadValue(
                f"the budget of {self._budget:,} steps is spent: the learner has taken "
                f"{self.steps:,} and asks for {steps:,} more, which is over {self._slack:.0%} too "
                "many. A step of a vector env counts once for each lane that plays, and one "
                "of a simulator for each node"
            )
        self.steps += steps

    def note_endings(self, figures: NDArray[Any]) -> None:
        point = min(int(CURVE_POINTS * (self.steps - 1) / self._budget), CURVE_POINTS - 1)
        self._sums[point] += figures.sum(), len(figures)

    def curve(self) -> list[list[float]]:
        """Steps, and the mean main stat of the episodes that ended since the point before."""
        ends = (self._budget * (point + 1) / CURVE_POINTS for point in range(CURVE_POINTS))
        points = zip(ends, self._sums.tolist(), strict=True)
        return [[min(end, self.steps), float(f"{x / n:.5g}")] for end, (x, n) in points if n]

    def check_seeds(self, seed: Any, count: int) -> None:
        seeds, given = spread_seeds(seed, count)
        if kept := [each for each in seeds[given].tolist() if each in self._reserved]:
            raise BadValue(f"the seed {kept[0]} is kept for the evaluation")

    def __deepcopy__(self, _: Any) -> "Meter":
        """A copy of an env is a snapshot, and its steps count too."""
        aids.note("snapshots")
        return self

    def __reduce__(self) -> Any:
        raise BadValue(_ELSEWHERE)


class MeteredEnvs(GameVectorEnv):
    def __init__(self, meter: Meter, id_: str, count: int, options: dict[str, Any]) -> None:
        self._meter, spec = meter, gym.spec(id_)
        super().__init__(load_task(id_), count, 1, dict(options))
        self.spec = dataclasses.replace(spec, kwargs=spec.kwargs | options | {"num_envs": count})
        self.batch.meter = meter.count
        meter.inspect()
        self._usual = True  # else its episodes are another game's, and are left out of the curve
        given = self.options | {"step_limit": self.step_limit}
        for name, value in given.items():
            if value != self.task.options[name].default and name != "render_mode":
                self._note_option(name)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        self._meter.check_seeds(seed, self.num_envs)
        if not self.batch.started:
            self._meter.inspect()
        begun = super().reset(seed=seed, options=options)
        if set(options or ()) - {"reset_mask"}:
            aids.note("scenes")
            self._usual = False
        return begun

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        *_, terminated, truncated, info = result = super().step(actions)
        if self._usual and (stats := info.get("final_info", info).get("stats")):
            self._meter.note_endings(stats[self.task.main_stat][terminated | truncated])
        return result

    def set_options(self, lanes: Any = None, **options: Any) -> None:
        super().set_options(lanes, **options)
        for name in options:
            self._note_option(name)

    def _note_option(self, name: str) -> None:
        aids.note(f"option {name}")
        self._usual &= name in _OF_LEARNING

    def get_state(self, lanes: Any = None) -> NDArray[np.uint8]:
        aids.note("snapshots")
        return super().get_state(lanes)

    def set_state(self, state: NDArray[np.uint8], seed: Any = None, lanes: Any = None) -> Array:
        aids.note("snapshots")
        return super().set_state(state, seed, lanes)
