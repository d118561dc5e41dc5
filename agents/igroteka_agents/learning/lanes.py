"""Any Gymnasium vector env, with its three ways to autoreset and two to give masks made alike."""

from collections import deque
from collections.abc import Callable
from statistics import fmean
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from torch import Tensor

from igroteka.support.mistakes import BadType, BadValue
from igroteka_agents.envs import Envs, ended_stats, game_in, native
from igroteka_agents.learning.model import Inputs, Model
from igroteka_agents.policies.choosing import in_space
from igroteka_agents.policies.wrappers import layers_of

RECENT_EPISODES = 100  # that the log's means are of
SAMPLED_STEPS = 2  # of an update, from which the observations' mean and spread are learned

Flags = NDArray[np.bool_]


class Stateful(Protocol):
    @property
    def state(self) -> Tensor: ...


class Step(NamedTuple):
    """Each has a row for every lane."""

    rewards: Tensor
    ended: Tensor  # nothing that follows belongs to the same episode
    counted: Tensor  # false where the step only reset its lane, and ignored the action
    truncated: Tensor  # the episode was cut off, though its game could go on
    final: Inputs | None  # what the truncated lanes saw last, if there are any


class Lanes:
    """`inputs` is what the next actions are to be chosen from."""

    inputs: Inputs

    def __init__(self, envs: Envs, model: Model, stat: str | None, device: torch.device) -> None:
        """`scores` collects the `stat` of the episodes that end, or else their returns."""
        self.steps = 0  # that counted
        self.scores: list[float] = []
        self.sampled: list[Tensor] = []  # the observations of a few steps since it was cleared
        self._envs, self._model, self._stat, self._device = envs, model, stat, device
        # Some vector envs share their metadata with all others of the same game.
        mode = envs.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
        self._mode = AutoresetMode(getattr(envs.unwrapped, "autoreset_mode", mode))
        self._may_reuse = envs is not game_in(envs) or not getattr(envs, "copy", False)
        self._ask_masks = _mask_method(envs)
        self._type = np.uint8 if envs.single_observation_space.dtype == np.uint8 else np.float32
        self._recent: deque[tuple[float, float]] = deque(maxlen=RECENT_EPISODES)

    def reset(self, seed: int) -> None:
        count, model = self._envs.num_envs, self._model
        self._random, self._calls, self.sampled = np.random.default_rng(seed), 0, []
        self._returns, self._lengths = np.zeros(count), np.zeros(count)
        self._due = np.zeros(count, np.bool_)  # to be reset by the next step
        self._masks = np.ones((count, model.spec.choices), np.bool_)
        self.observations, info = self._envs.reset(seed=seed)
        if not isinstance(info, dict):
            raise BadType("a learner needs each `info` as a dict: leave DictInfoToList out")
        self._read_masks(info)
        self._show(~self._due, torch.zeros(count, model.state_size, device=self._device))

    def step(self, actions: Tensor, outputs: Stateful | None = None) -> Step:
        """`actions` have a column for each part. `outputs` have the model's next state."""
        if outputs is None and self._model.state_size:
            raise BadValue("the model has a state, so call lanes.step(actions, outputs)")
        state = self.inputs.state if outputs is None else outputs.state.detach()
        self._sample()
        chosen = in_space(actions.cpu().numpy(), self._envs.single_action_space)
        self.observations, rewards, terminated, truncated, info = self._envs.step(chosen)
        over, void = np.logical_or(terminated, truncated), self._due
        cut, rewards = over & np.logical_not(terminated), np.array(rewards, np.float64)
        final = self._final(cut, info, state) if cut.any() else None
        self._tally(rewards, over, void, info)
        if self._mode == AutoresetMode.DISABLED and over.any():
            self._read_masks(info)
            self.observations, info = self._envs.reset(options={"reset_mask": over})
        self._read_masks(info)
        if self._mode == AutoresetMode.NEXT_STEP:
            self._due, self._masks[over] = over, True  # a finished game may allow nothing
        self._show(void if self._mode == AutoresetMode.NEXT_STEP else over, state)
        flags = (self._tensor(each) for each in (over | void, ~void, cut))
        return Step(self._tensor(rewards.astype(np.float32)), *flags, final)  # type: ignore[call-arg, arg-type]

    def waiting(self) -> Tensor:
        """Where both seats of a game in turns are lanes: those whose move it is not."""
        game = native(self._envs)
        return self._tensor(game.batch.waiting()[game.player_lanes])

    def require_expert(self) -> None:
        native(self._envs).task.require_expert()

    def expert_actions(self) -> Tensor:
        """What the task's expert would do now."""
        return self._tensor(native(self._envs).expert_action().reshape(len(self._masks), -1))

    def figures(self) -> dict[str, float]:
        means = map(fmean, zip(*self._recent, strict=True))
        return dict(zip(("rollout/ep_rew_mean", "rollout/ep_len_mean"), means, strict=False))

    def _show(self, starts: Flags, state: Tensor) -> None:
        flags = self._tensor(self._masks.copy()), self._tensor(starts)
        self.inputs = Inputs(self.viewed(self.observations), *flags, state)

    def viewed(self, observations: Any) -> Tensor:
        """A copy, if the env may use its arrays again."""
        raw = self._tensor(np.require(observations, self._type, ["C", "W"]))
        seen: Tensor = self._model.view(raw)
        return seen.clone() if self._may_reuse and seen.data_ptr() == raw.data_ptr() else seen

    def _final(self, cut: Flags, info: dict[str, Any], state: Tensor) -> Inputs:
        same_step = self._mode == AutoresetMode.SAME_STEP
        seen = self.viewed(
            np.stack(info["final_obs"][cut]) if same_step else self.observations[cut]
        )
        starts = self._tensor(np.zeros(len(seen), np.bool_))
        return Inputs(seen, self._model.final_masks(seen), starts, state[self._tensor(cut)])

    def _sample(self) -> None:
        """Every step has the same chance to be kept."""
        self._calls = self._calls + 1 if self.sampled else 1
        if len(self.sampled) < SAMPLED_STEPS:
            self.sampled.append(self.inputs.observations)
        elif (place := self._random.integers(self._calls)) < SAMPLED_STEPS:
            self.sampled[place] = self.inputs.observations

    def _tally(self, rewards: NDArray[Any], over: Flags, void: Flags, info: dict[str, Any]) -> None:
        self.steps += len(void) - int(np.count_nonzero(void))
        self._returns += rewards
        self._lengths += ~void
        if (lanes := np.flatnonzero(over)).size:
            returns = self._returns[lanes].tolist()
            self._recent.extend(zip(returns, self._lengths[lanes].tolist(), strict=True))
            self.scores += ended_stats(info)[self._stat][lanes].tolist() if self._stat else returns
            self._returns[lanes] = self._lengths[lanes] = 0

    def _read_masks(self, info: dict[str, Any]) -> None:
        given, present = info.get("action_mask"), info.get("_action_mask")
        if self._ask_masks is not None:
            given, present = self._ask_masks(), None
        if given is None:
            return
        if np.shape(given) != self._masks.shape:
            raise BadValue(
                f"the action masks must have the shape {self._masks.shape}, with the parts of an "
                f"action side by side, not {np.shape(given)}"
            )
        lanes = slice(None) if present is None or present.all() else present
        self._masks[lanes] = np.asarray(given)[lanes]

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._device)


def _mask_method(envs: Envs) -> Callable[[], Any] | None:
    """`action_masks()` as sb3-contrib's users write it. A game of ours has the same in `info`."""
    inner: Any = envs.unwrapped
    for layer in layers_of(envs):
        if hasattr(layer, "action_masks"):
            return None if layer is game_in(envs) else layer.action_masks
    if hasattr(inner, "call") and all(inner.call("has_wrapper_attr", "action_masks")):
        return lambda: np.stack(inner.call("action_masks"))
    return None
