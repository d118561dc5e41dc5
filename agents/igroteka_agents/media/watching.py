"""Showing an episode, in a window or in a file."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np

from igroteka_agents.envs import (
    Env,
    Envs,
    Frame,
    Options,
    Window,
    first_stats,
    make_duels,
    make_envs,
    native,
)
from igroteka_agents.evaluation.episodes import Episodes
from igroteka_agents.evaluation.replays import Recorder
from igroteka_agents.media.video import write_video
from igroteka_agents.policies.interface import Spec, spec_name
from igroteka_agents.policies.loading import default_spec, load_policy
from igroteka_agents.progress import progress_bar

FILE_SECONDS = 60  # of play in a file, unless a number of steps is asked for


class Performance:
    """One episode of a policy, played as its frames are taken and recorded on the way.

    With `versus` it is a match, in which that policy has the right seat.
    """

    def __init__(
        self,
        task: str,
        spec: Spec | None,
        seed: int | None,
        options: Options,
        versus: Spec | None = None,
    ) -> None:
        make = make_envs if versus is None else make_duels
        self.envs = make(task, 1, options, render_mode="rgb_array", autoreset_mode="Disabled")
        self._specs = {"policy": default_spec(self.envs) if spec is None else spec}
        if versus is not None:
            self._specs["versus"] = versus
        self._policies = [load_policy(each, self.envs) for each in self._specs.values()]
        if seed is None:
            self.envs.reset()
            seed = int(self.envs.episode_seeds()[0])
        seats: Literal[1, 2] = 1 if versus is None else 2
        self._seed, self._episode = seed, Episodes(self.envs, self._act, [seed], seats)
        self._recorded = 0 if versus is None else slice(None)  # the one lane, or both
        first = self._episode.observations[self._recorded]
        self.recorder = Recorder(self.envs, seed, first, seats=seats)

    def films(self) -> Iterator[Iterable[Frame]]:
        yield self.envs.film()
        for *step, _ in self._episode.steps():
            self.recorder.add(*(part[self._recorded] for part in step))
            yield self.envs.film()

    def summary(self) -> dict[str, Any]:
        return {
            "task": self.envs.task.id,
            **{role: spec_name(spec) for role, spec in self._specs.items()},
            "seed": self._seed,
            "steps": self.recorder.steps,
            "ended": not self._episode.playing,
            "stats": first_stats(self.envs),
        }

    def _act(self, *seen: Any) -> Any:
        return np.array([policy(*seen)[lane] for lane, policy in enumerate(self._policies)])


def show(
    env: Env | Envs,
    films: Iterable[Iterable[Frame]],
    out: Path | None,
    steps: int | None = None,
    scale: int = 1,
    progress: bool = False,
) -> None:
    """Put the start of `env`'s game, and at most `steps` steps, in `out` or a window."""
    fps = native(env).film_fps
    if out is None:
        shown = itertools.islice(films, None if steps is None else steps + 1)
        _show_in_window(native(env).task.id, itertools.chain.from_iterable(shown), fps, scale)
    else:
        count = (round(FILE_SECONDS * env.metadata["render_fps"]) if steps is None else steps) + 1
        with contextlib.closing(_counted(films, count, out.name, progress)) as counted:
            write_video(out, counted, fps, scale)


def _show_in_window(title: str, frames: Iterable[Frame], fps: float, scale: int) -> None:
    with contextlib.closing(Window(title, fps, scale)) as window:
        for frame in frames:
            window.show(frame)
            if window.closed:
                break


def _counted(films: Iterable[Iterable[Frame]], most: int, label: str, progress: bool) -> Any:
    with progress_bar(label, most, "steps", progress) as bar:
        for film in itertools.islice(films, most):
            yield from film
            bar.update()
        bar.total = bar.n  # an episode that ends early is complete too
