"""The flags that commands share."""

from pathlib import Path
from typing import Any, get_args

import click

from igroteka_agents.cli.values import parse_value
from igroteka_agents.limits import MOST_SCALE, MOST_WORKERS
from igroteka_agents.media.rollouts import FILE_SECONDS
from igroteka_agents.seeds import MAX_SEED
from igroteka_agents.storage.writing import path_of
from igroteka_agents.values import Device


class _Path(click.Path):
    def convert(self, *given: Any) -> Path:
        return path_of(str(super().convert(*given)))


PATH = _Path()
SEED = click.IntRange(0, MAX_SEED)
POLICY_HELP = "random, expert, a bot, pretrained, a run, a file, search:POLICY or module:factory."


def _parse_options(_: object, __: object, pairs: tuple[str, ...]) -> dict[str, Any]:
    options = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not (key and equals):
            raise click.BadParameter(f"expected KEY=VALUE, not {pair!r}")
        options[key] = parse_value(text)
    return options


options_flag = click.option(
    "--option",
    "options",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_parse_options,
    help="An option of the environment, such as 3, maze or [arena,maze]. May be repeated.",
)
changes_flag = click.option(
    "--set",
    "changes",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_parse_options,
    help="Replaces a key of the config, such as algorithm.gamma=0.9. May be repeated.",
)
seed_flag = click.option("--seed", type=SEED, help="The episode's seed.  [default: a random one]")
scale_flag = click.option(
    "--scale", type=click.IntRange(1, MOST_SCALE), default=1, help="Magnification."
)
record_flag = click.option("--record", type=PATH, help="Save a replay in this file.")
versus_flag = click.option("--versus", help="The policy in the right seat of a two-player task.")
video_flag = click.option(
    "--out", type=PATH, help="Write an .html, .gif or .mp4 instead of a window."
)
steps_flag = click.option(
    "--steps",
    type=click.IntRange(1, 2**62),
    help=f"Show at most this many steps.  [default: all; {FILE_SECONDS} s of play in a file]",
)

config_flag = click.option(
    "--config",
    "config_file",
    type=PATH,
    help="A TOML file, or a shipped config such as sb3/TASK.  [default: the task's own]",
)
start_flag = click.option(
    "--from", "start", metavar="POLICY", help="Begin from a policy file, a run or pretrained."
)
run_seed_flag = click.option("--seed", type=click.IntRange(0), help="Replaces the config's seed.")
run_workers_flag = click.option(
    "--workers",
    type=click.IntRange(1, MOST_WORKERS),
    help="Processes that share the run.  [default: the cores that it can keep busy]",
)
threads_flag = click.option(
    "--torch-threads",
    type=click.IntRange(1),
    help="Threads of each process.  [default: 1; for CEM all, up to 8]",
)
device_flag = click.option(
    "--device",
    type=click.Choice(get_args(Device), case_sensitive=False),
    help="Replaces the config's device.",
)
workers_flag = click.option(
    "--workers",
    type=click.IntRange(1, MOST_WORKERS),
    help="Jobs at once.  [default: one for each core]",
)
ray_flag = click.option("--ray", metavar="ADDRESS", help="Run the jobs on this Ray cluster.")
folder_flag = click.option(
    "--out", type=PATH, help="The run's folder.  [default: a new one in runs/]"
)
resume_flag = click.option(
    "--resume", is_flag=True, help="Go on with the run in --out, or with the newest."
)
