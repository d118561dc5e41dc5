"""A game for two as a PettingZoo environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray
from pettingzoo import ParallelEnv
from pettingzoo.utils import parallel_to_aec

from igroteka.adapters.base import BatchShell, stats_dict
from igroteka.adapters.step_limits import limit_of, with_limit
from igroteka.adapters.turn_by_turn import TurnEnv
from igroteka.engine.batch import Batch, Outputs
from igroteka.engine.checks import ActionCheck, check_seed
from igroteka.engine.kernels import Mode
from igroteka.engine.state import SEATS
from igroteka.engine.task import Task
from igroteka.registry import load_task
from igroteka.support.mistakes import NEAR, BadValue, suggestion

ByAgent = dict[str, Any]


class DuelEnv(BatchShell, ParallelEnv):  # type: ignore[misc]
    def __init__(self, task: Task, **options: Any) -> None:
        if options.get("max_cycles") is not None:
            options.pop("max_episode_steps", None)  # that of a variant, which this overrides
        self.attach(Batch(task, 1, with_limit(with_limit(options), "max_cycles"), seats=2))
        self.metadata |= {"name": task.id, "is_parallelizable": True}
        self.possible_agents = list(SEATS)
        self.agents: list[str] = []
        space = self.batch.observation.space
        self.observation_spaces = {
            agent: Box(space.low, space.high, dtype=space.low.dtype.type) for agent in SEATS
        }
        self.action_spaces = {agent: task.action_space() for agent in SEATS}
        self._check_action = ActionCheck(self.batch.action_sizes, ())
        self._made = True

    @property
    def max_cycles(self) -> int | None:
        """PettingZoo's step limit, which its checkers set."""
        return self.batch.step_limit or None

    @max_cycles.setter
    def max_cycles(self, steps: int | None) -> None:
        self.batch.change_step_limit(limit_of("max_cycles", steps))

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """PettingZoo requires that an option which is nothing like ours is ignored."""
        ours = (*self.task.scene_keys, *self.task.options)
        known = {key: x for key, x in (options or {}).items() if suggestion(str(key), ours, NEAR)}
        if ignored := [str(key) for key in options or () if key not in known]:
            gym.logger.warn(
                "reset ignores %s: its options are %s",
                ", ".join(ignored),
                ", ".join(self.task.scene_keys) or "none",
            )
        scene = self.batch.read_scene(known)
        outputs = self.batch.reset(check_seed(seed), scene, np.random.default_rng)
        self.agents = list(SEATS)
        self.display.refresh()
        return _by_agent(outputs.observations), self._infos(outputs, ended=False)

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        self.batch.require_open()
        if not self.agents:
            return {}, {}, {}, {}, {}
        if not isinstance(actions, Mapping) or set(actions) != set(SEATS):
            raise BadValue(f"actions must be a dict with the keys left and right, not {actions!r}")
        rows = np.concatenate([self._check_action(actions[agent]) for agent in SEATS])
        outputs = self.batch.allocate(Mode.DISABLED)
        ended = bool(self.batch.advance(Mode.DISABLED, rows, outputs))
        if ended:
            self.agents = []
        self.display.refresh()
        return (
            _by_agent(outputs.observations),
            _by_agent(outputs.rewards.tolist()),
            _by_agent(outputs.terminated.tolist()),
            _by_agent(outputs.truncated.tolist()),
            self._infos(outputs, ended),
        )

    def render(self) -> Any:
        return self.display.render()[0]

    def close(self) -> None:
        self.batch.closed = True
        self.display.close()

    def action_masks(self) -> ByAgent:
        return _by_agent(self.batch.masks())

    def expert_action(self, bot: str | None = None) -> ByAgent:
        return _by_agent(self.batch.expert_actions(bot))

    def waiting(self) -> ByAgent:
        self.batch.require_started()
        return _by_agent(self.batch.waiting().tolist())

    def episode_stats(self) -> ByAgent:
        return _by_agent(map(stats_dict, self.batch.stats()))

    def episode_seeds(self) -> int:
        return int(self.batch.seeds()[0])

    def get_state(self) -> NDArray[np.uint8]:
        snapshot: NDArray[np.uint8] = self.batch.get_state(None)[0]
        return snapshot

    def set_state(self, state: NDArray[np.uint8], seed: int | None = None) -> ByAgent:
        observations = self.batch.set_state(state, None, seed).observations
        self.agents = [] if self.batch.finished()[0] else list(SEATS)
        return _by_agent(observations)

    def _infos(self, outputs: Outputs, ended: bool) -> ByAgent:
        infos: list[dict[str, Any]] = [{}, {}]
        for seat, info in enumerate(infos):
            if self.task.has_masks:
                info["action_mask"] = outputs.masks[seat]
            if ended:
                info["stats"] = stats_dict(outputs.final_stats[seat])
        return _by_agent(infos)


def _by_agent(rows: Any) -> ByAgent:
    return dict(zip(SEATS, rows, strict=True))


def make(task: str, **options: Any) -> DuelEnv:
    """The entry point in PettingZoo's registry of parallel environments."""
    return DuelEnv(load_task(task), **options)


def make_aec(task: str, **options: Any) -> Any:
    """The entry point in its registry of turn-by-turn ones."""
    env = make(task, **options)
    return TurnEnv(env) if env.task.takes_turns else parallel_to_aec(env)
