"""Recording an episode, and playing it again to see that it comes out the same."""

import contextlib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from pydantic import NonNegativeInt

from igroteka.support import user_files
from igroteka.support.documents import Document
from igroteka.support.mistakes import BadValue, refuse_unknown
from igroteka_agents.envs import (
    GAMES,
    RELEASE,
    Env,
    Envs,
    declaration,
    first_stats,
    make_duels,
    make_env,
    native,
    spaces_of,
)
from igroteka_agents.games import changed_options
from igroteka_agents.storage.archives import check_replaceable, read_archive, write_archive
from igroteka_agents.storage.formats import Format

REPLAY_FORMAT = Format("replay")


class Header(Document):
    release: str
    id: str
    options: dict[str, Any]
    scene: dict[str, Any] | None  # the options of `reset`
    files: dict[str, str]  # the text of each user's file that the options name
    seed: NonNegativeInt
    seats: Literal[1, 2] = 1  # with two, every step has an action and a reward for each


@dataclass(frozen=True)
class Replay:
    header: Header
    actions: NDArray[np.int64]
    rewards: NDArray[np.float64]
    digests: NDArray[np.uint32]  # of the first observation, then of each step

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in ("actions", "rewards", "digests")}
        check_replaceable(path, REPLAY_FORMAT)
        write_archive(path, REPLAY_FORMAT, self.header, arrays)

    @classmethod
    def load(cls, path: Path) -> "Replay":
        header, arrays = read_archive(path, REPLAY_FORMAT, Header)
        kinds = {name: array.dtype.kind for name, array in arrays.items()}
        if kinds != {"actions": "i", "rewards": "f", "digests": "u"}:
            raise REPLAY_FORMAT.foreign(path)
        replay = cls(header, **arrays)
        steps, seats = replay.rewards.size // header.seats, _seat_shape(header.seats)
        shapes = replay.actions.shape[:1], replay.rewards.shape, replay.digests.shape
        if shapes != ((steps,), (steps, *seats), (steps + 1,)):
            raise BadValue(f"{path}: its actions, rewards and digests differ in number")
        if header.id not in GAMES:  # a file must not have us import the module of a `module:id`
            raise BadValue(
                f"{path}: is a replay of {header.id!r}, which this release lacks; "
                "for a game of your own, name it with --task module:id"
            )
        try:  # nor pass `gym.make` an argument of its own, such as another task
            refuse_unknown(header.options, declaration(header.id).options, "option")
        except BadValue as error:
            raise BadValue(f"{path}: {error}") from None
        return replay

    def make_env(self, render_mode: str | None = None) -> Env | Envs:
        header = self.header
        options = declaration(header.id).without_idle(header.options)  # an old file may have some
        with user_files.provided(header.files):
            if header.seats == 1:
                return make_env(header.id, options, render_mode=render_mode)
            return make_duels(
                header.id, 1, options, render_mode=render_mode, autoreset_mode="Disabled"
            )

    def play(self, env: Env | Envs) -> Iterator[tuple[NDArray[Any], str | None]]:
        """Reset `env` and take the actions. Yields each observation, and how its step differs."""
        seen, _ = env.reset(seed=self.header.seed, options=self.header.scene)
        yield seen, None if digest(seen) == self.digests[0] else "the first observation differs"
        ended, one_lane = False, self.header.seats == 1 and isinstance(env, VectorEnv)
        for action, recorded, expected in zip(
            self.actions, self.rewards, self.digests[1:], strict=True
        ):
            if ended:
                yield seen, "the episode is already over"
                return
            seen, reward, terminated, truncated, _ = env.step(action[None] if one_lane else action)
            ended = bool(np.any(terminated | truncated))
            if np.any(reward != recorded):
                yield seen, f"the reward is {reward}, but {recorded} was recorded"
            elif digest(seen, reward, terminated, truncated) != expected:
                yield seen, "the observation or the ending differs"
            else:
                yield seen, None

    def verify(self) -> dict[str, Any]:
        """Play it through. `difference` is the first step that differs and how, or `None`."""
        difference = None
        with contextlib.closing(self.make_env()) as env:
            for step, (_, cause) in enumerate(self.play(env)):
                if cause and difference is None:
                    difference = {"step": step, "cause": cause}
            stats, options = first_stats(env), changed_options(env)
        return {
            "task": self.header.id,
            "changed_options": options,
            "release": self.header.release,
            "seed": self.header.seed,
            "steps": len(self.actions),
            "stats": stats,
            "difference": difference,
        }


class Recorder:
    """Collects one episode, from its first observation on. With two `seats`, all come in pairs."""

    def __init__(
        self,
        env: Env | Envs,
        seed: int,
        observation: NDArray[Any],
        scene: Any = None,
        seats: Literal[1, 2] = 1,
    ) -> None:
        self._header = Header(
            release=RELEASE,
            id=native(env).task.id,
            options=_options_of(env),
            scene=scene and {name: np.asarray(value).tolist() for name, value in scene.items()},
            files=dict(native(env).user_files),
            seed=seed,
            seats=seats,
        )
        self._seat_shape = _seat_shape(seats)
        self._action_shape = self._seat_shape + (spaces_of(env)[1].shape or ())
        self._actions: list[Any] = []
        self._rewards: list[Any] = []
        self._digests = [digest(observation)]

    def add(
        self, action: Any, observation: NDArray[Any], reward: Any, terminated: Any, truncated: Any
    ) -> None:
        self._actions.append(np.asarray(action).tolist())
        self._rewards.append(np.asarray(reward).tolist())
        self._digests.append(digest(observation, reward, terminated, truncated))

    @property
    def steps(self) -> int:
        return len(self._digests) - 1

    def replay(self) -> Replay:
        steps = self.steps  # Ctrl-C may have cut `add` short
        return Replay(
            self._header,
            np.array(self._actions[:steps], np.int64).reshape(steps, *self._action_shape),
            np.array(self._rewards[:steps], np.float64).reshape(steps, *self._seat_shape),
            np.array(self._digests, np.uint32),
        )


def digest(
    observation: NDArray[Any], reward: Any = 0, terminated: Any = False, truncated: Any = False
) -> int:
    """A checksum of what an agent gets from one step."""
    outcome = np.array(reward, "<f8").tobytes() + np.array([terminated, truncated], "?").tobytes()
    return zlib.crc32(outcome, zlib.crc32(observation.tobytes()))


def _seat_shape(seats: int) -> tuple[int, ...]:
    return () if seats == 1 else (seats,)


def _options_of(env: Env | Envs) -> dict[str, Any]:
    """Options under which the game's own id plays as `env` does, were it a user's variant."""
    options: dict[str, Any] = native(env).options
    del options["render_mode"]
    limits = [options["step_limit"], env.spec.max_episode_steps if env.spec else None]
    return options | {"step_limit": min(filter(None, limits), default=None)}
