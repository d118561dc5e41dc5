"""`igroteka tournament`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.envs import core_count
from igroteka_agents.evaluation.matches import DEFAULT_AT_ONCE
from igroteka_agents.jobs.rating import tournament
from igroteka_agents.jobs.results import check_matrix
from igroteka_agents.league.tournament import DEFAULT_MATCHES
from igroteka_agents.limits import MOST_MATCHES
from igroteka_agents.seeds import EVALUATION_SEED


@click.command(
    "tournament",
    context_settings={"show_default": True},
    epilog=examples("tournament kombat easy hard pretrained --out matrix.png"),
)
@click.argument("task")
@click.argument("players", nargs=-1, required=True)
@click.option(
    "--matches",
    type=click.IntRange(2, MOST_MATCHES),
    default=DEFAULT_MATCHES,
    help="For each pair: half from each seat, on the same seeds.",
)
@click.option("--seed", type=common.SEED, default=EVALUATION_SEED, help="The first of the seeds.")
@click.option("--out", type=common.PATH, help="Draw the matrix of results in this .png file.")
@click.option(
    "--num-envs",
    type=click.IntRange(1),
    default=DEFAULT_AT_ONCE,
    help="Matches played at once; changes only the speed.",
)
@common.workers_flag
@common.ray_flag
@common.options_flag
@prints(str)
def command(out: Path | None, workers: int | None, **arguments: Any) -> Iterator[Result]:
    """Play every pair of PLAYERS at the two-player TASK, and rate them.

    A player is any policy, and may be named twice.
    """
    if out is not None:
        check_matrix(out)
    workers = workers or (None if arguments["ray"] else core_count())
    yield (result := tournament(workers=workers, **arguments))
    if out is not None:
        result.save(out)
