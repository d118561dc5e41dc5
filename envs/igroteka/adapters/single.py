"""One game as a Gymnasium environment."""

import sys
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from igroteka.adapters.base import BatchShell, stats_dict
from igroteka.adapters.step_limits import with_limit
from igroteka.engine.batch import Batch, Outputs
from igroteka.engine.checks import ActionCheck, check_seed
from igroteka.engine.kernels import Mode
from igroteka.engine.task import Task
from igroteka.registry import load_task


class GameEnv(BatchShell, gym.Env[NDArray[Any], Any]):
    def __init__(self, task: Task, **options: Any) -> None:
        self.attach(Batch(task, 1, with_limit(options)))
        self.observation_space = self.batch.observation.space
        self.action_space = task.action_space()
        sizes = self.batch.action_sizes
        self._check_action = ActionCheck(sizes, ())
        # Plain actions are looked up, which takes a twentieth of the time of a full check.
        self._known_actions = (
            [self._check_action(action) for action in range(sizes[0])] if len(sizes) == 1 else []
        )
        self._has_masks = task.has_masks
        self._outputs: Outputs | None = None
        self._finished = False
        self._made = True

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_outputs": None}  # copying would part its views from their arrays

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """No wrapper has this name, and the outermost is about to keep it if the env has not."""
        self._is_plain(name, value)
        return super().set_wrapper_attr(name, value, force=force)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        seed = check_seed(seed)
        scene = self.batch.read_scene(options)
        super().reset(seed=seed)
        outputs = self.batch.reset(seed, scene, lambda: self.np_random)
        self._finished = False
        self.display.refresh()
        return outputs.observations[0], {"action_mask": outputs.masks[0]} if self._has_masks else {}

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        if type(action) in (int, np.int64) and 0 <= action < len(self._known_actions):
            actions = self._known_actions[action]
        else:
            actions = self._check_action(action)
        if self._finished:
            gym.logger.warn("the episode has ended, so step() does nothing: call reset()")
        outputs = self._outputs or self._keep_outputs()
        ended = self.batch.advance(Mode.DISABLED, actions, outputs)
        info: dict[str, Any] = {"action_mask": outputs.masks[0].copy()} if self._has_masks else {}
        if ended:
            self._finished = True
            info["stats"] = stats_dict(outputs.final_stats[0])
        if self.render_mode == "human":
            self.display.refresh()
        return (
            outputs.observations[0].copy(),
            outputs.rewards.item(),
            outputs.terminated.item(),
            outputs.truncated.item(),
            info,
        )

    def _keep_outputs(self) -> Outputs:
        self._outputs = self.batch.allocate(Mode.DISABLED)
        return self._outputs

    def render(self) -> Any:
        return self.display.render()[0]

    def close(self) -> None:
        self.batch.closed = True
        self.display.close()

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions make sense now."""
        mask: NDArray[np.bool_] = self.batch.masks()[0]
        return mask

    def expert_action(self, bot: str | None = None) -> Any:
        """What the built-in expert, or a named bot, would do now."""
        action = self.batch.expert_actions(bot)[0]
        return action if action.ndim else int(action)

    def episode_stats(self) -> dict[str, Any]:
        """The episode's figures so far."""
        return stats_dict(self.batch.stats()[0])

    def episode_seeds(self) -> int:
        """The seed with which `reset` would start this episode again."""
        return int(self.batch.seeds()[0])

    def get_state(self) -> NDArray[np.uint8]:
        """A snapshot of the game."""
        snapshot: NDArray[np.uint8] = self.batch.get_state(None)[0]
        return snapshot

    def set_state(self, state: NDArray[np.uint8], seed: int | None = None) -> NDArray[Any]:
        """Go back to a snapshot and observe it. A seed redraws the chance still to come."""
        outputs = self.batch.set_state(state, None, seed, self._outputs or self._keep_outputs())
        self._finished = outputs.terminated.item() or outputs.truncated.item()
        observation: NDArray[Any] = outputs.observations[0].copy()
        return observation


def make(task: str, **options: Any) -> GameEnv:
    """The entry point of every id."""
    if (steps := _limit_given_to_gymnasium()) is not None:
        options["max_episode_steps"] = steps
    return GameEnv(load_task(task), **options)


def _limit_given_to_gymnasium() -> Any:
    """`gym.make` keeps it from the entry point, and puts a `TimeLimit` around what that returns."""
    caller = sys._getframe(2)
    known = caller.f_locals if caller.f_code is gym.make.__code__ else {}
    if (steps := known.get("max_episode_steps")) is not None:
        return steps
    return getattr(known.get("env_spec"), "max_episode_steps", None)


# `gym.make` reads this to offer `rgb_array_list` and `ansi_list`.
make.metadata = {"render_modes": ["human", "rgb_array", "ansi"]}  # type: ignore[attr-defined]
