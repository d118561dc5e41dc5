"""`igroteka replay`"""

import contextlib
from pathlib import Path

import click

from igroteka.support.mistakes import BadValue, Mistake
from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.envs import NoDisplay, resolve_id
from igroteka_agents.evaluation.replays import Replay
from igroteka_agents.games import game_of
from igroteka_agents.media.player import Seat
from igroteka_agents.media.rollouts import Rollout, check_file, file_steps
from igroteka_agents.media.tables import stats_line


def _describe(result: Result) -> str:
    return (
        f"{game_of(result)}, seed {result['seed']}: all {result['steps']:,} steps are as recorded; "
        f"{stats_line(result['stats'])}"
    )


@click.command("replay", epilog=examples("replay game.npz --out game.html"))
@click.argument("file", type=common.PATH)
@click.option("--task", metavar="MODULE:ID", help="Imports the game, if it is your own.")
@common.video_flag
@common.steps_flag
@common.scale_flag
@click.option("--check", is_flag=True, help="Only verify it.")
@click.option("--force", is_flag=True, help="Show it even if it differs from the record.")
@prints(_describe)
def command(
    file: Path,
    task: str | None,
    out: Path | None,
    steps: int | None,
    scale: int,
    check: bool,
    force: bool,
) -> Result:
    """Verify the replay in FILE, and show it."""
    if check and (out or force):
        raise BadValue("--check shows nothing, so it cannot go with --out or --force")
    if out is not None:
        check_file(out, steps)
    if task is not None:
        resolve_id(task)
    replay = Replay.load(file)
    try:
        result = replay.verify()
    except Mistake as error:
        raise BadValue(f"{file}: {error}") from None
    difference = result["difference"]
    if not check and (force or not difference):
        _show(file, replay, out, steps, scale)
    if difference:
        raise BadValue(
            f"{file}: differs at step {difference['step']}: {difference['cause']} "
            f"(it was recorded by release {result['release']})"
        )
    return result


def _show(file: Path, replay: Replay, out: Path | None, steps: int | None, scale: int) -> None:
    with contextlib.closing(replay.make_env("rgb_array")) as env:
        most = steps or (file_steps(env) if out else len(replay.actions))
        rollout = Rollout(env, replay, [Seat(file.name)] * replay.header.seats, {}, most, True)
        try:
            if out is None:
                rollout.show(scale)
            else:
                rollout.save(out, scale)
        except NoDisplay:
            click.echo(
                "There is no display, so it is only verified; --out writes a file.", err=True
            )
