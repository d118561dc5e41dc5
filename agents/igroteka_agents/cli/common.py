"""The flags that commands share."""

import json
from pathlib import Path
from typing import Any

import click

from igroteka_agents.evaluation import MAX_SEED
from igroteka_agents.watching import FILE_SECONDS

PATH = click.Path(path_type=Path)
SEED = click.IntRange(0, MAX_SEED)
POLICY_HELP = "random, expert, a bot, pretrained, a run folder, a policy file or module:factory."

_PYTHON_WORDS = {"True": True, "False": False, "None": None}


def _parse_options(_: object, __: object, pairs: tuple[str, ...]) -> dict[str, Any]:
    options = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not (key and equals):
            raise click.BadParameter(f"expected KEY=VALUE, not {pair!r}")
        try:
            options[key] = json.loads(text)
        except ValueError:
            options[key] = _PYTHON_WORDS.get(text, text)
    return options


options_flag = click.option(
    "--option",
    "options",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_parse_options,
    help="An option of the environment; VALUE is JSON or plain text. May be repeated.",
)
seed_flag = click.option("--seed", type=SEED, help="The episode's seed.  [default: a random one]")
scale_flag = click.option("--scale", type=click.IntRange(1, 8), default=1, help="Magnification.")
record_flag = click.option("--record", type=PATH, help="Save a replay in this file.")
video_flag = click.option("--out", type=PATH, help="Write a .gif or .mp4 instead of a window.")
steps_flag = click.option(
    "--steps",
    type=click.IntRange(1, 2**62),
    help=f"Show at most this many steps.  [default: all; {FILE_SECONDS} s of play in a file]",
)
