"""A vector env of ours as a Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from igroteka.engine.options import Options
from igroteka.mistakes import BadType, BadValue
from igroteka.registry import resolve_id

_PER_LANE_METHODS = ("action_masks", "expert_action", "episode_seeds", "get_state", "render")


class GameVecEnv(VecEnv):
    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        self.envs = envs
        self._same_step = envs.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP
        self._must_copy = not getattr(envs.unwrapped, "copy", True)
        self._actions: NDArray[Any] = np.zeros(0)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = dict(envs.metadata)

    def reset(self) -> NDArray[Any]:
        scenes = self._options
        if all(scene is scenes[0] or scene == {} == scenes[0] for scene in scenes):
            observations, _ = self.envs.reset(seed=self._seeds, options=scenes[0] or None)  # type: ignore[arg-type]
        else:
            self.envs.reset(seed=self._seeds)  # type: ignore[arg-type]
            seeds = self._native.episode_seeds()
            for lane, scene in enumerate(scenes):
                only = {"reset_mask": np.arange(self.num_envs) == lane}
                observations, _ = self.envs.reset(seed=seeds, options=scene | only)
        self._reset_seeds()
        self._reset_options()
        return np.array(observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(len(ended))]
        if ended.any():
            final = info["final_obs"] if self._same_step else observations
            stats = (info["final_info"] if self._same_step else info)["stats"]
            names = [name for name in stats if not name.startswith("_")]
            lanes = np.flatnonzero(ended)
            figures = zip(*(stats[name][lanes].tolist() for name in names), strict=True)
            for lane, values in zip(lanes.tolist(), figures, strict=True):
                infos[lane] = {
                    "TimeLimit.truncated": not terminated[lane],
                    "terminal_observation": np.array(final[lane]),
                    "stats": dict(zip(names, values, strict=True)),
                }
            if not self._same_step:
                observations, _ = self.envs.reset(options={"reset_mask": ended})
        if self._must_copy:  # PPO reads an observation only after the following step
            observations = observations.copy()
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[Any]:
        return self.envs.render() or ()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name in ("observation_space", "action_space"):
            attr_name = f"single_{attr_name}"
        value = getattr(self._native, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise BadValue(
                f"all lanes share {attr_name!r}; "
                "change one lane with env_method('set_options', indices=...)"
            )
        setattr(self._native, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        lanes = list(self._get_indices(indices))
        method = getattr(self._native, method_name)
        if method_name in _PER_LANE_METHODS:
            answers = method(*args, **kwargs)
            return list(answers) if indices is None else [answers[lane] for lane in lanes]
        if method_name == "episode_stats":
            stats = method()
            return [{name: stats[name][lane].item() for name in stats} for lane in lanes]
        if method_name == "set_state":
            return list(method(*args, lanes=lanes, **kwargs)[lanes])
        if method_name == "set_options":
            return [method(lanes, **kwargs)] * len(lanes)
        raise AttributeError(f"{method_name!r} cannot be called on single lanes")

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    @property
    def _native(self) -> Any:
        return self.envs.unwrapped


class Monitor(VecMonitor):
    """`VecMonitor`, visiting only the lanes that ended."""

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, ended, infos = self.venv.step_wait()
        self.episode_returns += rewards
        self.episode_lengths += 1
        seconds = round(time.time() - self.t_start, 6)
        for lane in np.flatnonzero(ended).tolist():
            returned, length = self.episode_returns[lane], self.episode_lengths[lane]
            infos[lane]["episode"] = {"r": returned, "l": length, "t": seconds}
            self.episode_count += 1
        self.episode_returns[ended], self.episode_lengths[ended] = 0, 0
        return observations, rewards, ended, infos


def make_vec_env(
    env: str | VectorEnv[Any, Any, Any], num_envs: int | None, options: Options
) -> VecEnv:
    if isinstance(env, str):
        given: dict[str, Any] = {"autoreset_mode": AutoresetMode.SAME_STEP, **options}
        env = gym.make_vec(resolve_id(env), 1 if num_envs is None else num_envs, **given)
    elif not isinstance(env, VectorEnv):
        raise BadType(f"expected a task's name or a Gymnasium vector env, not {env!r}")
    elif getattr(getattr(env.unwrapped, "batch", None), "count", env.num_envs) != env.num_envs:
        raise BadType("Stable-Baselines3 trains one side: pass igroteka.versus(duels, policy)")
    elif options or num_envs not in (None, env.num_envs):
        raise BadValue("num_envs and options go with an id; a vector env has its own already")
    return Monitor(GameVecEnv(env))
