"""A game in turns as a PettingZoo `AECEnv`, which asks only the mover."""

from typing import Any

from gymnasium.spaces import Space
from numpy.typing import NDArray
from pettingzoo import AECEnv

from igroteka.engine.state import SEATS


class TurnEnv(AECEnv):  # type: ignore[misc]
    def __init__(self, env: Any) -> None:
        """`env` is the game's parallel form, which is also `unwrapped`."""
        super().__init__()
        self.env, self.metadata = env, env.metadata | {"is_parallelizable": False}
        self.possible_agents, self.render_mode = env.possible_agents, env.render_mode
        self.observation_spaces, self.action_spaces = env.observation_spaces, env.action_spaces
        self.agents: list[str] = []

    @property
    def unwrapped(self) -> Any:
        return self.env

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]  # type: ignore[no-any-return]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]  # type: ignore[no-any-return]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        _, self.infos = self.env.reset(seed, options)
        self.agents = list(SEATS)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(SEATS, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(SEATS, False) for _ in range(2))
        self._skip_agent_selection = None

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
        _, self.rewards, self.terminations, self.truncations, self.infos = results
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()

    def render(self) -> Any:
        return self.env.render()

    def close(self) -> None:
        self.env.close()
