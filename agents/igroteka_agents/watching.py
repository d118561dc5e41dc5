"""Showing an episode, in a window or in a file."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from igroteka_agents.environments import Env, Envs, Options, make_envs, native
from igroteka_agents.policies.interface import Spec, spec_name
from igroteka_agents.policies.loading import default_spec, load_policy
from igroteka_agents.progress import progress_bar
from igroteka_agents.replays import Recorder
from igroteka_agents.video import Frame, write_video

FILE_SECONDS = 60  # of play in a file, unless a number of steps is asked for


class Performance:
    """One episode of a policy, played as its frames are taken and recorded on the way."""

    def __init__(self, task: str, spec: Spec | None, seed: int | None, options: Options) -> None:
        self.envs = make_envs(task, 1, options, render_mode="rgb_array", autoreset_mode="Disabled")
        self._spec = default_spec(self.envs) if spec is None else spec
        self._policy = load_policy(self._spec, self.envs)
        self._observations, _ = self.envs.reset(seed=seed)
        self._seed = int(native(self.envs).episode_seeds()[0])
        self._ended = False
        self.recorder = Recorder(self.envs, self._seed, self._observations[0])

    def frames(self) -> Iterator[Frame]:
        yield native(self.envs).render()[0]
        while not self._ended:
            self._step()
            yield native(self.envs).render()[0]

    def summary(self) -> dict[str, Any]:
        game = native(self.envs)
        return {
            "task": game.task.id,
            "policy": spec_name(self._spec),
            "seed": self._seed,
            "steps": self.recorder.steps,
            "ended": self._ended,
            "stats": {name: row[0].item() for name, row in game.episode_stats().items()},
        }

    def _step(self) -> None:
        starts = np.array([self.recorder.steps == 0])
        actions = self._policy(self._observations, native(self.envs).action_masks(), starts)
        self._observations, rewards, terminated, truncated, _ = self.envs.step(actions)
        self.recorder.add(
            actions[0], self._observations[0], rewards[0], terminated[0], truncated[0]
        )
        self._ended = bool(terminated[0] or truncated[0])


def show(
    env: Env | Envs,
    frames: Iterable[Frame],
    out: Path | None,
    steps: int | None = None,
    scale: int = 1,
    progress: bool = False,
) -> None:
    """Put the first frame of `env`, and those of at most `steps` steps, in `out` or a window."""
    fps = env.metadata["render_fps"]
    if out is None:
        limit = None if steps is None else steps + 1
        _show_in_window(native(env).task.id, itertools.islice(frames, limit), fps, scale)
    else:
        count = (round(FILE_SECONDS * fps) if steps is None else steps) + 1
        with contextlib.closing(_counted(frames, count, out.name, progress)) as counted:
            write_video(out, counted, fps, scale)


def _show_in_window(title: str, frames: Iterable[Frame], fps: float, scale: int) -> None:
    from igroteka.viewer.window import Window

    with contextlib.closing(Window(title, fps, scale)) as window:
        for frame in frames:
            window.show(frame)
            if window.closed:
                break


def _counted(frames: Iterable[Frame], most: int, label: str, progress: bool) -> Any:
    with progress_bar(label, most, "frames", progress) as bar:
        for frame in itertools.islice(frames, most):
            yield frame
            bar.update()
        bar.total = bar.n  # an episode that ends early is complete too
