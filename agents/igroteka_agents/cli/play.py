"""`igroteka play`"""

import contextlib
from pathlib import Path
from typing import Any

import click
from gymnasium.vector import VectorEnv

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.envs import (
    Env,
    Envs,
    Options,
    declaration,
    make_duels,
    make_env,
    play,
    resolve_id,
)
from igroteka_agents.evaluation.replays import REPLAY_FORMAT, Recorder
from igroteka_agents.games import changed_options, game_of
from igroteka_agents.loading.own_game import own_options
from igroteka_agents.loading.specs import default_spec, load_policy
from igroteka_agents.media.tables import stats_line
from igroteka_agents.printable import printable
from igroteka_agents.storage.archives import check_replaceable
from igroteka_agents.storage.user_folder import SavedMemory, scores_file
from igroteka_agents.storage.writing import numbered


def _describe(result: Result) -> str:
    played = f"{game_of(result)}: {stats_line(result['stats'])}"
    return "\n".join([played, *(f"saved {file}" for file in result["replays"])])


@click.command("play", epilog=examples("play kombat --versus hard"))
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
    """Play TASK at the keyboard or with a gamepad. P pauses and Esc quits.

    A first screen offers the main options, unless --option, --policy, --versus or --seed is given.

    During a game of the bullet hell Esc pauses; then R restarts and Q quits.

    In a two-player task the first screen begins with a bot as the opponent. When a flag skips it,
    a seat with no policy is a person's.
    """
    if record is not None:
        check_replaceable(record, REPLAY_FORMAT)
    with (
        own_options(task, [policy, versus], options, seats=2) as own,
        contextlib.closing(_Host(task, own, policy, versus)) as host,
    ):
        env, policies = host.remake({}, host.opponent)
        games = _Games(host, record)
        try:
            stats = play(
                *(env, seed, scale, games.on_reset, games.on_step, policies),
                memory=SavedMemory(scores_file()),
                host=host,
                first_screen=not options and (policy, versus, seed) == (None, None, None),
            )
        except KeyboardInterrupt:
            games.save()
            for file in games.saved:  # click ends the line
                click.echo(f"\nsaved {printable(str(file))}", err=True, nl=False)
            raise
        finally:
            games.save()
    game = {"task": resolve_id(task), "changed_options": changed_options(host.env)}
    return game | {"stats": stats, "replays": list(map(str, games.saved))}


class _Host:
    """Holds the env in play. Each choice gets a new one, as a replay keeps its env's options."""

    env: Env | Envs

    def __init__(self, task: str, options: Options, left: str | None, right: str | None) -> None:
        self._name, self._task = task, declaration(task)
        self._options = {**self._task.play_options, **options}
        self._specs = [left, right]
        self._closing = contextlib.ExitStack()
        self._seat = int(left is None)  # the opponent's

    @property
    def opponents(self) -> list[str]:
        if self._task.players == 1 or None not in self._specs:
            return []
        bots = self._task.bots if self._task.expert else ("random",)
        return [*bots, *["pretrained"] * (default_spec(self.env) == "pretrained")]

    @property
    def opponent(self) -> str | None:
        return self._specs[self._seat] if None in self._specs else None

    def remake(self, chosen: Options, opponent: str | None) -> tuple[Env | Envs, list[Any]]:
        if None in self._specs:
            self._specs[self._seat] = opponent
        options = {**self._options, **chosen}
        options = self._task.without_idle(options) if chosen else options
        if self._task.players == 1 and self._specs == [None, None]:
            self.env = make_env(self._name, options, render_mode="rgb_array")
        else:
            fixed = {"render_mode": "rgb_array", "autoreset_mode": "Disabled"}
            self.env = make_duels(self._name, 1, options, **fixed)
        self._closing.callback(self.env.close)
        policies = [None if spec is None else load_policy(spec, self.env) for spec in self._specs]
        return self.env, policies

    def close(self) -> None:
        self._closing.close()


class _Games:
    """Saves the first game under the given name, and later ones under free numbered names."""

    def __init__(self, host: _Host, path: Path | None) -> None:
        self.saved: list[Path] = []
        self._host = host
        self._path = path
        self._recorder: Recorder | None = None

    def on_reset(self, seed: int, observation: Any) -> None:
        self.save()
        if self._path is not None:
            match = isinstance(env := self._host.env, VectorEnv)
            self._recorder = Recorder(env, seed, observation, seats=2 if match else 1)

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
