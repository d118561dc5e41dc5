"""Recording an episode, and playing it again to see that it comes out the same."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt

import igroteka
from igroteka.registry import TASKS
from igroteka_agents.archives import read_archive, write_archive
from igroteka_agents.documents import Document, Format
from igroteka_agents.environments import Env, Envs, make_env, native, spaces_of

REPLAY_FORMAT = Format("replay", 1)


class Header(Document):
    release: str
    id: str
    options: dict[str, Any]
    scene: dict[str, Any] | None  # the options of `reset`
    files: dict[str, str]  # the text of each user's file that the options name
    seed: NonNegativeInt


@dataclass(frozen=True)
class Replay:
    header: Header
    actions: NDArray[np.int64]
    rewards: NDArray[np.float64]
    digests: NDArray[np.uint32]  # of the first observation, then of each step

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in ("actions", "rewards", "digests")}
        write_archive(path, REPLAY_FORMAT, self.header, arrays)

    @classmethod
    def load(cls, path: Path) -> "Replay":
        header, arrays = read_archive(path, REPLAY_FORMAT, Header)
        kinds = {name: array.dtype.kind for name, array in arrays.items()}
        if kinds != {"actions": "i", "rewards": "f", "digests": "u"}:
            raise REPLAY_FORMAT.foreign(path)
        replay = cls(header, **arrays)
        steps = replay.rewards.size
        shapes = replay.actions.shape[:1], replay.rewards.shape, replay.digests.shape
        if shapes != ((steps,), (steps,), (steps + 1,)):
            raise ValueError(f"{path}: its actions, rewards and digests differ in number")
        # Only a built-in id will do, as Gymnasium imports the module of a `module:id`.
        if header.id not in {entry.id for entry in TASKS.values()}:
            raise ValueError(f"{path}: is a replay of {header.id!r}, which this release lacks")
        return replay

    def make_env(self, render_mode: str | None = None) -> Env:
        return make_env(self.header.id, self.header.options, render_mode=render_mode)

    def play(self, env: Env) -> Iterator[str | None]:
        """Reset `env` and take the actions. After each, yield how it differs from the record."""
        observation, _ = env.reset(seed=self.header.seed, options=self.header.scene)
        yield None if digest(observation) == self.digests[0] else "the first observation differs"
        ended = False
        for action, recorded, expected in zip(
            self.actions, self.rewards, self.digests[1:], strict=True
        ):
            if ended:
                yield "the episode is already over"
                return
            observation, reward, terminated, truncated, _ = env.step(action)
            ended = terminated or truncated
            if reward != recorded:
                yield f"the reward is {reward}, but {recorded} was recorded"
            elif digest(observation, float(reward), terminated, truncated) != expected:
                yield "the observation or the ending differs"
            else:
                yield None

    def verify(self) -> dict[str, Any]:
        """Play it through. `difference` is the first step that differs and how, or `None`."""
        difference = None
        with self.make_env() as env:
            for step, cause in enumerate(self.play(env)):
                if cause and difference is None:
                    difference = {"step": step, "cause": cause}
            stats = native(env).episode_stats()
        return {
            "task": self.header.id,
            "release": self.header.release,
            "seed": self.header.seed,
            "steps": len(self.actions),
            "stats": stats,
            "difference": difference,
        }


class Recorder:
    """Collects one episode, from its first observation on."""

    def __init__(
        self, env: Env | Envs, seed: int, observation: NDArray[Any], scene: Any = None
    ) -> None:
        self._header = Header(
            release=igroteka.__version__,
            id=native(env).task.id,
            options=_options_of(env),
            scene=scene and {name: np.asarray(value).tolist() for name, value in scene.items()},
            files={},
            seed=seed,
        )
        self._action_shape = spaces_of(env)[1].shape or ()
        self._actions: list[Any] = []
        self._rewards: list[float] = []
        self._digests = [digest(observation)]

    def add(
        self,
        action: Any,
        observation: NDArray[Any],
        reward: float,
        terminated: bool,
        truncated: bool,
    ) -> None:
        self._actions.append(np.asarray(action).tolist())
        self._rewards.append(float(reward))
        self._digests.append(digest(observation, reward, terminated, truncated))

    @property
    def steps(self) -> int:
        return len(self._digests) - 1

    def replay(self) -> Replay:
        steps = self.steps  # Ctrl-C may have cut `add` short
        return Replay(
            self._header,
            np.array(self._actions[:steps], np.int64).reshape(steps, *self._action_shape),
            np.array(self._rewards[:steps], np.float64),
            np.array(self._digests, np.uint32),
        )


def digest(
    observation: NDArray[Any], reward: float = 0, terminated: bool = False, truncated: bool = False
) -> int:
    """A checksum of what an agent gets from one step."""
    outcome = struct.pack("<d??", reward, terminated, truncated)
    return zlib.crc32(outcome, zlib.crc32(observation.tobytes()))


def _options_of(env: Env | Envs) -> dict[str, Any]:
    """Options under which the built-in id plays as `env` does, were it a user's variant."""
    options: dict[str, Any] = native(env).options
    del options["render_mode"]
    limits = [options["step_limit"], env.spec.max_episode_steps if env.spec else None]
    return options | {"step_limit": min(filter(None, limits), default=None)}
