"""An episode that has been played, and the files that show it."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import Env, Envs, Frame, Window, native
from igroteka_agents.evaluation.replays import Replay
from igroteka_agents.games import game_of
from igroteka_agents.limits import MOST_PAGE_STEPS, MOST_SCALE
from igroteka_agents.media import pages, video
from igroteka_agents.media.player import Seat, player_page
from igroteka_agents.media.tables import stats_line
from igroteka_agents.progress import progress_bar
from igroteka_agents.storage.writing import Place, check_picture, path_of

FILE_SECONDS = 60  # of play in a file, unless a number of steps is asked for


def check_file(path: Path, steps: int | None) -> None:
    """Fail at once if `Rollout.save` would."""
    if path.suffix.lower() not in (*video.SUFFIXES, *pages.SUFFIXES):
        raise BadValue(f"{path}: its name must end in .html, {' or '.join(video.SUFFIXES)}")
    if pages.is_page(path):
        _check_page_steps(steps or 0)
    video.require_video()
    check_picture(path)


def check_scale(scale: int) -> None:
    if scale not in range(1, MOST_SCALE + 1):
        raise BadValue(f"scale must be a whole number from 1 to {MOST_SCALE}, not {scale!r}")


def file_steps(env: Env | Envs) -> int:
    return round(FILE_SECONDS * float(env.metadata["render_fps"]))


def show_in_window(env: Env | Envs, frames: Iterable[Frame], scale: int) -> None:
    game = native(env)
    with contextlib.closing(Window(game.task.id, game.film_fps, scale)) as window:
        for frame in frames:
            window.show(frame)
            if window.closed:
                break


class Rollout:
    """Its pictures are drawn when they are wanted, by taking its actions again in `env`."""

    def __init__(
        self,
        env: Env | Envs,
        replay: Replay,
        seats: Sequence[Seat],
        summary: dict[str, Any],
        steps: int,
        progress: bool,
    ) -> None:
        """At most `steps` are shown."""
        self.summary = summary
        self._env, self._replay, self._seats, self._progress = env, replay, seats, progress
        self._count = min(steps, len(replay.actions))

    def save(self, path: Place, scale: int = 1) -> None:
        """As an `.html` page, a `.gif` or an `.mp4`. A page fits its picture to the browser."""
        check_file(path := path_of(path), self._count)
        check_scale(scale)
        if pages.is_page(path):
            pages.write_page(path, self._page(path.name))
        else:
            with contextlib.closing(self._steps(path.name)) as steps:
                video.write_video(path, self._frames(steps), native(self._env).film_fps, scale)

    def show(self, scale: int = 1) -> None:
        """In a window."""
        check_scale(scale)
        with contextlib.closing(self._steps(None)) as steps:
            show_in_window(self._env, self._frames(steps), scale)

    def __repr__(self) -> str:
        summary = self.summary
        players = " against ".join(seat.name for seat in self._seats)
        return (
            f"{players} on {game_of(summary)}, seed {summary['seed']}: "
            f"{'ended' if summary['ended'] else 'stopped'} after {summary['steps']:,} steps "
            f"with {stats_line(summary['stats'])}"
        )

    def _repr_html_(self) -> str:
        _check_page_steps(self._count)
        video.require_video()
        return pages.framed(self._page("drawing"))

    def _page(self, label: str) -> str:
        with contextlib.closing(self._steps(label)) as steps:
            return player_page(self._env, self._replay, self._seats, steps)

    def _frames(self, steps: Iterable[object]) -> Iterator[Frame]:
        return itertools.chain.from_iterable(native(self._env).film() for _ in steps)

    def _steps(self, label: str | None) -> Any:
        """The observations, while the env stands at each."""
        shown = self._progress and label is not None
        with progress_bar(label or "", self._count + 1, "steps", shown) as bar:
            for observation, _ in itertools.islice(self._replay.play(self._env), self._count + 1):
                yield observation
                bar.update()


def _check_page_steps(steps: int) -> None:
    if steps > MOST_PAGE_STEPS:
        raise BadValue(f"a page holds at most {MOST_PAGE_STEPS:,} steps, not {steps:,}")
