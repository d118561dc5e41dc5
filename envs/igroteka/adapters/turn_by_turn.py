"""A game in turns as a PettingZoo `AECEnv`, which asks only the mover."""

from typing import Any

import numpy as np
from gymnasium.spaces import Space
from numpy.typing import NDArray
from pettingzoo import AECEnv

from igroteka.engine.state import SEATS


class TurnEnv(AECEnv):  # type: ignore[misc]
    terminations: dict[str, bool]
    truncations: dict[str, bool]
    _cumulative_rewards: dict[str, float]

    def __init__(self, env: Any) -> None:
        """`env` is the game's parallel form."""
        super().__init__()
        self.env, self.metadata = env, env.metadata | {"is_parallelizable": False}
        self.possible_agents, self.render_mode = env.possible_agents, env.render_mode
        self.observation_spaces, self.action_spaces = env.observation_spaces, env.action_spaces
        self.agents: list[str] = []

    def __getattr__(self, name: str) -> Any:
        """The methods that all our envs have."""
        if name.startswith("_") or name == "env":
            raise AttributeError(name)
        return getattr(self.env, name)

    @property
    def max_cycles(self) -> int | None:
        return self.env.max_cycles  # type: ignore[no-any-return]

    @max_cycles.setter
    def max_cycles(self, steps: int | None) -> None:
        self.env.max_cycles = steps

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]  # type: ignore[no-any-return]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]  # type: ignore[no-any-return]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(self.env.reset(seed, options)[1])

    def set_state(self, state: NDArray[Any], seed: int | None = None) -> dict[str, Any]:
        """No reward is pending afterwards. A snapshot of a game that has ended leaves no agent."""
        observations: dict[str, Any] = self.env.set_state(state, seed)
        masks = self.env.action_masks() if self.env.task.has_masks else {}
        infos = {agent: {"action_mask": mask.astype(np.int8)} for agent, mask in masks.items()}
        self._begin({agent: infos.get(agent, {}) for agent in self.env.agents})
        return observations

    @property
    def agent_selection(self) -> str:
        """It follows the game, also through a snapshot. After the end each steps out in turn."""
        going_on = self.env.agents or not self.agents
        return SEATS[self.env.batch.games[0]["mover"] & 1] if going_on else self.agents[0]

    @agent_selection.setter
    def agent_selection(self, _: str) -> None:
        """PettingZoo's own method for an agent that is done would set it."""

    def observe(self, agent: str) -> NDArray[Any]:
        observation: NDArray[Any] = self.env.batch.look().observations[SEATS.index(agent)]
        return observation

    def step(self, action: Any) -> None:
        self.env.batch.require_open()
        if not self.agents:
            return
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        results = self.env.step(dict.fromkeys(SEATS, action))
        _, self.rewards, self.terminations, self.truncations, infos = results
        self.infos = self._as_spaces_take_them(infos)
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()

    def render(self) -> Any:
        return self.env.render()

    def close(self) -> None:
        self.env.close()

    def _begin(self, infos: dict[str, Any]) -> None:
        self.agents, self.infos = list(infos), self._as_spaces_take_them(infos)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(infos, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(infos, False) for _ in range(2))
        self._skip_agent_selection = None

    def _as_spaces_take_them(self, infos: dict[str, Any]) -> dict[str, Any]:
        """`MultiDiscrete.sample` wants a mask for each part."""
        ends = np.cumsum(self.env.batch.action_sizes)[:-1]
        for info in infos.values():
            if ends.size and "action_mask" in info:
                info["action_mask"] = tuple(np.split(info["action_mask"], ends))
        return infos
