"""`igroteka watch`"""

import contextlib
from pathlib import Path

import click

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, prints, stats_line
from igroteka_agents.envs import BadValue, Options
from igroteka_agents.evaluation.replays import REPLAY_FORMAT
from igroteka_agents.media.watching import Performance, show
from igroteka_agents.storage.archives import check_replaceable


def _describe(result: Result) -> str:
    ending = "ended" if result["ended"] else "stopped"
    players = " against ".join(result[role] for role in ("policy", "versus") if role in result)
    return (
        f"{players} on {result['task']}, seed {result['seed']}: "
        f"{ending} after {result['steps']:,} steps with {stats_line(result['stats'])}"
    )


@click.command("watch")
@click.argument("task")
@click.option(
    "--policy", help=f"{common.POLICY_HELP}  [default: pretrained, else expert, else random]"
)
@common.versus_flag
@common.video_flag
@common.seed_flag
@common.steps_flag
@common.scale_flag
@common.record_flag
@common.options_flag
@prints(_describe)
def command(
    task: str,
    policy: str | None,
    versus: str | None,
    out: Path | None,
    seed: int | None,
    steps: int | None,
    scale: int,
    record: Path | None,
    options: Options,
) -> Result:
    """Watch a policy play one episode of TASK, or one match from the left seat."""
    if record is not None:
        check_replaceable(record, REPLAY_FORMAT)
        if out is not None and out.resolve() == record.resolve():
            raise BadValue(f"--out and --record both name {out}")
    episode = Performance(task, policy, seed, options, versus)
    with contextlib.closing(episode.envs):
        try:
            show(episode.envs, episode.films(), out, steps, scale, progress=True)
        finally:  # what was played is worth keeping after Ctrl-C too
            if record is not None and episode.recorder.steps:
                episode.recorder.replay().save(record)
        return episode.summary()
