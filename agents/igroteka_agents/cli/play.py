"""`igroteka play`"""

import contextlib
from pathlib import Path
from typing import Any

import click
from gymnasium.vector import VectorEnv

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, prints, stats_line
from igroteka_agents.envs import Env, Envs, Options, declaration, make_duels, make_env, play
from igroteka_agents.evaluation.replays import REPLAY_FORMAT, Recorder
from igroteka_agents.policies.loading import load_policy
from igroteka_agents.storage.archives import check_replaceable
from igroteka_agents.storage.writing import numbered


def _describe(result: Result) -> str:
    return "\n".join(
        [stats_line(result["stats"]), *(f"saved {file}" for file in result["replays"])]
    )


@click.command("play")
@click.argument("task")
@click.option("--policy", help=f"The left seat of a two-player task: {common.POLICY_HELP}")
@common.versus_flag
@common.seed_flag
@common.scale_flag
@common.record_flag
@common.options_flag
@prints(_describe)
def command(
    task: str,
    policy: str | None,
    versus: str | None,
    seed: int | None,
    scale: int,
    record: Path | None,
    options: Options,
) -> Result:
    """Play TASK at the keyboard. P pauses and Esc quits.

    In the bullet hell Esc pauses too; then R restarts and Q quits.

    In a two-player task, a seat with no policy is a person's.
    """
    if record is not None:
        check_replaceable(record, REPLAY_FORMAT)
    specs = policy, versus
    with contextlib.closing(_make(task, options, seated=specs != (None, None))) as env:
        policies = [None if spec is None else load_policy(spec, env) for spec in specs]
        games = _Games(env, record)
        try:
            stats = play(env, seed, scale, games.on_reset, games.on_step, policies)
        finally:
            games.save()
    return {"stats": stats, "replays": list(map(str, games.saved))}


def _make(task: str, options: Options, seated: bool) -> Env | Envs:
    declared = declaration(task)
    options = {**declared.play_options, **options}
    if declared.players == 1 and not seated:
        return make_env(task, options, render_mode="rgb_array")
    return make_duels(task, 1, options, render_mode="rgb_array", autoreset_mode="Disabled")


class _Games:
    """Saves the first game under the given name, and later ones under free numbered names."""

    def __init__(self, env: Env | Envs, path: Path | None) -> None:
        self.saved: list[Path] = []
        self._env = env
        self._path = path
        self._recorder: Recorder | None = None

    def on_reset(self, seed: int, observation: Any) -> None:
        self.save()
        if self._path is not None:
            match = isinstance(self._env, VectorEnv)
            self._recorder = Recorder(self._env, seed, observation, seats=2 if match else 1)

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
