"""One side of a batch of duels, with a policy on the other: a one-player vector environment."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from igroteka.adapters.attributes import LaneAttributes
from igroteka.adapters.base import BatchShell
from igroteka.adapters.vector import GameVectorEnv
from igroteka.engine.checks import ActionCheck, check_lanes
from igroteka.engine.state import EITHER
from igroteka.engine.turns import StepPart
from igroteka.support.mistakes import BadType, BadValue

Array = NDArray[Any]


class Versus(BatchShell, LaneAttributes, VectorEnv[Array, Array, Array]):
    def __init__(self, duels: Any, policy: Callable[..., Any], seat: str) -> None:
        native = getattr(duels, "unwrapped", None)
        if not isinstance(native, GameVectorEnv) or native.batch.seats != 2:
            raise BadType(f"duels must come from two_player_vec, not {duels!r}")
        if not callable(policy):
            raise BadType(f"policy must be policy(observations, masks, starts), not {policy!r}")
        seats = native.task.solo_options["seat"]
        self._seat = seats.encode(seats.check("seat", seat))
        self.duels = duels
        self.policy = policy
        self._native = native
        self.batch, self.display, self.render_mode = (
            native.batch,
            native.display,
            native.render_mode,
        )
        self.metadata = duels.metadata
        self.autoreset_mode = native.autoreset_mode
        self.spec = native.spec
        self.num_envs = self.batch.count
        self.single_observation_space = duels.single_observation_space
        self.single_action_space = duels.single_action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._check_actions = ActionCheck(self.batch.action_sizes, (self.num_envs,))
        self._observations: Array = np.zeros(0)  # what the policy is to be shown, in all lanes
        self._starts = np.ones(duels.num_envs, np.bool_)
        self.on_endings: Callable[[Array, dict[str, Any]], None] | None = None  # (ended, info)
        self._made = True

    __del__ = GameVectorEnv.__del__

    @property
    def player_lanes(self) -> NDArray[np.int64]:
        """For each match, the lane of `duels` that the agent plays."""
        seats = self.batch.games["seat"] if self._seat == EITHER else self._seat
        lanes: NDArray[np.int64] = 2 * np.arange(self.num_envs) + seats
        return lanes

    @property
    def opponent_lanes(self) -> NDArray[np.int64]:
        return self.player_lanes ^ 1

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        restarted: Any = slice(None)
        if options is not None and "reset_mask" in options:
            restarted = np.repeat(options["reset_mask"], 2)
            options = {**options, "reset_mask": restarted}
        self._observations, info = self.duels.reset(seed=seed, options=options)
        self._starts[restarted], self.closed = True, False
        return self._opened(_pick(info, self.player_lanes))

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        own = self._check_actions(actions).reshape(self.action_space.shape or ())
        due, before = self.batch.finished().repeat(2), self.player_lanes
        if self.task.takes_turns:
            paid = self._play_turns(own)
            rewards, terminated, truncated, info = self._step_part(StepPart.SETTLE)
            rewards = rewards + paid
        else:
            joint = self._opposing_actions()
            joint[before], self._starts = own, np.zeros_like(due)
            self._observations, rewards, terminated, truncated, info = self.duels.step(joint)
        ended, same_step = terminated | truncated, self.autoreset_mode == AutoresetMode.SAME_STEP
        self._starts = self._starts | (ended if same_step else due)
        masks = {key: info.pop(key) for key in ("action_mask", "_action_mask") if key in info}
        info = _pick(info, before)
        if self.on_endings and ended.any():  # before the policy hears of the next match
            self.on_endings(ended[before], info)
        observations, masks = self._opened(_pick(masks, self.player_lanes))  # with a new seat
        return observations, rewards[before], terminated[before], truncated[before], masks | info

    def render(self) -> tuple[Any, ...]:
        return self.display.render()

    def close_extras(self, **kwargs: Any) -> None:
        self.duels.close()

    def action_masks(self) -> NDArray[np.bool_]:
        return self._native.action_masks()[self.player_lanes]

    def expert_action(self, bot: str | None = None) -> NDArray[np.int64]:
        return self._native.expert_action(bot)[self.player_lanes]

    def policy_noise(self, count: int) -> NDArray[np.float64]:
        return self._native.policy_noise(count)[self.player_lanes]

    def episode_stats(self) -> dict[str, Array]:
        return _pick(self._native.episode_stats(), self.player_lanes)

    def episode_seeds(self) -> NDArray[np.uint64]:
        return self._native.episode_seeds()

    def set_options(self, lanes: Any = None, **options: Any) -> None:
        self._native.set_options(2 * check_lanes(lanes, self.num_envs), **options)

    def get_state(self, lanes: Any = None) -> NDArray[np.uint8]:
        """Snapshots of the matches. What the opposing policy remembers is not in them."""
        return self._native.get_state(lanes)

    def set_state(self, state: NDArray[np.uint8], seed: Any = None, lanes: Any = None) -> Array:
        self._observations = self._native.set_state(state, seed, lanes)
        self._starts.reshape(-1, 2)[check_lanes(lanes, self.num_envs)] = True
        return self._opened({})[0]

    def park(self, lanes: Any) -> None:
        self._native.park(2 * check_lanes(lanes, self.num_envs))

    def _opposing_actions(self) -> Array:
        masks = self._native.action_masks()
        joint = np.array(self.policy(self._observations, masks, self._starts))
        if joint.shape != self.duels.action_space.shape:
            raise BadValue(
                f"the opposing policy must give an action for each lane of the duels, in shape "
                f"{self.duels.action_space.shape}, not {joint.shape}"
            )
        return joint

    # In a game in turns

    def _play_turns(self, own: Array) -> Array:
        """The agent's move, and all that follow before its next. Returns what a table has paid."""
        paid: Array = self._step_part(StepPart.MOVE, own.repeat(2, axis=0))[0]
        return np.asarray(paid.copy() + self._let_policy_move())

    def _let_policy_move(self) -> Any:
        paid: Any = 0.0
        while (moving := self.batch.waiting()[self.player_lanes]).any():
            parts = np.where(moving, StepPart.MOVE, StepPart.NOTHING)
            paid = paid + self._step_part(parts, self._opposing_actions())[0]
            self._starts = self._starts & ~moving.repeat(2)
        return paid

    def _opened(self, info: dict[str, Any]) -> tuple[Array, dict[str, Any]]:
        """What the agent is shown, after the policy's first moves in the matches that it opens."""
        if self.task.takes_turns and self.batch.waiting()[self.player_lanes].any():
            self._let_policy_move()
            if "action_mask" in info:
                masks = self.action_masks() & info["_action_mask"][:, None]
                info = info | {"action_mask": masks.astype(np.int8)}
        return self._observations[self.player_lanes], info

    def _step_part(self, parts: Any, joint: Array | None = None) -> Any:
        if joint is None:
            joint = np.zeros(self.duels.action_space.shape, np.int64)
        self.batch.games["step_part"] = parts
        try:
            self._observations, *results = self.duels.step(joint)
        finally:
            self.batch.games["step_part"] = StepPart.WHOLE
        return results


def _pick(info: dict[str, Any], lanes: Array) -> dict[str, Any]:
    return {
        key: _pick(value, lanes) if isinstance(value, dict) else value[lanes]
        for key, value in info.items()
    }
