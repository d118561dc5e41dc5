"""`igroteka play`"""

from pathlib import Path
from typing import Any

import click

from igroteka.viewer.play import play
from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, prints, stats_line
from igroteka_agents.environments import Env, Options, make_env, make_envs, native
from igroteka_agents.files import check_writable, numbered
from igroteka_agents.replays import Recorder


def _describe(result: Result) -> str:
    return "\n".join(
        [stats_line(result["stats"]), *(f"saved {file}" for file in result["replays"])]
    )


@click.command("play")
@click.argument("task")
@common.seed_flag
@common.scale_flag
@common.record_flag
@common.options_flag
@prints(_describe)
def command(
    task: str, seed: int | None, scale: int, record: Path | None, options: Options
) -> Result:
    """Play TASK at the keyboard. P pauses and Esc quits."""
    if record is not None:
        check_writable(record)
    defaults = native(make_envs(task, 1, {})).task.play_options
    with make_env(task, {**defaults, **options}, render_mode="rgb_array") as env:
        games = _Games(env, record)
        try:
            stats = play(env, seed, scale, games.on_reset, games.on_step)
        finally:
            games.save()
    return {"stats": stats, "replays": list(map(str, games.saved))}


class _Games:
    """Saves the first game under the given name, and later ones under free numbered names."""

    def __init__(self, env: Env, path: Path | None) -> None:
        self.saved: list[Path] = []
        self._env = env
        self._path = path
        self._recorder: Recorder | None = None

    def on_reset(self, seed: int, observation: Any) -> None:
        self.save()
        if self._path is not None:
            self._recorder = Recorder(self._env, seed, observation)

    def on_step(self, action: Any, *results: Any) -> None:
        if self._recorder is not None:
            self._recorder.add(action, *results[:4])

    def save(self) -> None:
        recorder, self._recorder = self._recorder, None
        if self._path is not None and recorder is not None and recorder.steps:
            free = (path for path in numbered(self._path) if not path.exists())
            path = next(free) if self.saved else self._path
            recorder.replay().save(path)
            self.saved.append(path)
