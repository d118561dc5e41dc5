"""A vector env of ours as a Stable-Baselines3 `VecEnv`."""

import secrets
import time
from collections.abc import Iterator, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv, VectorWrapper
from gymnasium.wrappers import vector as wrappers
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from igroteka.adapters.attributes import LaneAttributes
from igroteka.engine.chance import hash_seed
from igroteka.engine.checks import check_seed
from igroteka.engine.options import Options
from igroteka.registry import resolve_id
from igroteka.support.mistakes import BadType, BadValue
from igroteka.support.values import plain

_FOLLOW_RESET_MASKS = ("gymnasium.vector.", "gymnasium.wrappers.vector.common")


class _Singles:
    """Gymnasium's vector of single envs, answering as ours do."""

    def __init__(self, envs: SyncVectorEnv | AsyncVectorEnv) -> None:
        self._envs = envs

    def episode_seeds(self) -> list[int]:
        return list(map(int, self._envs.call("episode_seeds")))

    def get_in_lanes(self, lanes: Sequence[int], name: str) -> list[Any]:
        values = self._envs.get_attr(name)
        return [values[lane] for lane in lanes]

    def set_in_lanes(self, lanes: Sequence[int], name: str, value: Any) -> None:
        self.call_lanes(lanes, "set_wrapper_attr", name, value)

    def call_lanes(self, lanes: Sequence[int], name: str, /, *args: Any, **kwargs: Any) -> Any:
        if list(lanes) != list(range(self._envs.num_envs)):
            raise BadValue(f"{self._envs} reaches all of its envs at once: leave indices= out")
        return list(self._envs.call(name, *args, **kwargs))


class _RefusingOptions:
    """`venv.level = 9` would be stored and never read."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self).get("_refused", ()) and name not in vars(self):
            raise BadValue(f"{name} would be ignored here: use set_attr({name!r}, ...)")
        super().__setattr__(name, value)


class GameVecEnv(_RefusingOptions, VecEnv):
    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        self.envs = envs
        native: Any = envs.unwrapped
        ours = isinstance(native, LaneAttributes)
        self._native: Any = native if ours else _Singles(native)
        self._same_step = envs.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP
        self._must_copy = not getattr(envs.unwrapped, "copy", True)
        self._actions: NDArray[Any] = np.zeros(0)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = dict(envs.metadata)
        self._refused = {*native.batch.task.options} if ours else set()

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """A run's seed, as `PPO(seed=...)` gives it. Unhashed, 0 and 1 would share their lanes."""
        given = check_seed(seed)
        return super().seed(hash_seed(secrets.randbits(64) if given is None else given))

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

    def set_options(self, options: Any = None) -> None:
        super().set_options(plain(options))

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(len(ended))]
        if ended.any():
            final = info["final_obs"] if self._same_step else observations
            stats = (info.get("final_info", {}) if self._same_step else info).get("stats", {})
            names = [name for name in stats if not name.startswith("_")]
            lanes = np.flatnonzero(ended)
            columns = (stats[name][lanes].tolist() for name in names)
            for lane, *values in zip(lanes.tolist(), *columns, strict=True):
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
        lanes = self._lanes(indices)
        if wrapper := self._wrapper_with(attr_name):
            return [getattr(wrapper, attr_name)] * len(lanes)
        return list(self._native.get_in_lanes(lanes, attr_name))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is None and (wrapper := self._wrapper_with(attr_name)):
            setattr(wrapper, attr_name, value)
        else:
            self._native.set_in_lanes(self._lanes(indices), attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        answers: list[Any] = self._native.call_lanes(
            self._lanes(indices), method_name, *args, **kwargs
        )
        return answers

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _lanes(self, indices: VecEnvIndices) -> Sequence[int]:
        everything = range(self.num_envs)
        if indices is None:
            return everything
        return [everything[lane] for lane in self._get_indices(plain(indices))]

    def _wrapper_with(self, name: str) -> Any:
        """The outermost with a setting of its own by that name, such as a reward's scale."""
        own = (each for each in _wrappers(self.envs) if hasattr(each, name))
        return None if hasattr(self._native, name) else next(own, None)


class Monitor(_RefusingOptions, VecMonitor):
    """`VecMonitor`, visiting only the lanes that ended."""

    def __init__(self, venv: GameVecEnv) -> None:
        super().__init__(venv)
        self._refused = venv._refused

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
    elif not isinstance(native := env.unwrapped, LaneAttributes | SyncVectorEnv | AsyncVectorEnv):
        raise BadType(f"sb3_vec_env takes our vector envs, or one of single envs, not {native}")
    elif isinstance(native, LaneAttributes) and native.batch.count != env.num_envs:
        raise BadType("Stable-Baselines3 trains one side: pass igroteka.versus(duels, policy)")
    elif options or num_envs not in (None, env.num_envs):
        raise BadValue("num_envs and options go with an id; a vector env has its own already")
    _check_wrappers(env)
    return Monitor(GameVecEnv(env))


def _wrappers(envs: Any) -> Iterator[Any]:
    while isinstance(envs, VectorWrapper):
        yield envs
        envs = envs.env


def _check_wrappers(envs: VectorEnv[Any, Any, Any]) -> None:
    """Stable-Baselines3 needs a finished lane to start again in the same step.

    In the other modes we reset that lane alone, and a wrapper may take this for a reset of all.
    """
    resets_lanes = envs.metadata["autoreset_mode"] != AutoresetMode.SAME_STEP
    for wrapper in _wrappers(envs):
        kind = type(wrapper)
        if isinstance(wrapper, wrappers.DictInfoToList) or "conversion" in kind.step.__module__:
            raise BadValue(f"sb3_vec_env needs NumPy's arrays and dicts: leave {kind.__name__} out")
        if not resets_lanes:
            continue
        if isinstance(wrapper, wrappers.NormalizeObservation | wrappers.NormalizeReward):
            raise BadValue(
                f"{kind.__name__} cannot follow the reset of single lanes: leave it out, and put "
                "Stable-Baselines3's VecNormalize around what sb3_vec_env returns"
            )
        if not kind.reset.__module__.startswith(_FOLLOW_RESET_MASKS):
            raise BadValue(
                f"{kind.__name__} may take the reset of a finished lane for a reset of all: "
                "make the env with autoreset_mode='SameStep'"
            )
