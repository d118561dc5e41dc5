"""`igroteka tournament`"""

from collections.abc import Iterator
from pathlib import Path

import click

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, prints, scores_table, table
from igroteka_agents.envs import BadValue, Options, require
from igroteka_agents.evaluation.matches import DEFAULT_AT_ONCE
from igroteka_agents.league.tournament import DEFAULT_MATCHES, ranking, tournament
from igroteka_agents.limits import MOST_MATCHES
from igroteka_agents.storage.writing import check_picture
from igroteka_agents.workers import Workers


def _describe(result: Result) -> str:
    pairs = {f"{pair['player']} v {pair['opponent']}": pair for pair in result["pairs"]}
    return (
        f"{result['task']}: {result['matches']:,} matches a pair, from seed {result['seed']}\n\n"
        f"{_matrix(result)}\n\n{scores_table('pair', pairs)}"
    )


def _matrix(result: Result) -> str:
    names = ranking(result)
    rows = [["", "player", "Elo", "95% interval", *(f"v {n + 1}" for n in range(len(names)))]]
    for place, name in enumerate(names, start=1):
        rating, scores = result["ratings"][name], result["scores"][name]
        interval = " to ".join(str(round(end)) for end in rating["ci95"])
        cells = [f"{scores[other]:.1%}" if other in scores else "-" for other in names]
        rows.append([str(place), name, str(round(rating["elo"])), interval, *cells])
    return table(rows, "><>>" + ">" * len(names))


@click.command("tournament", context_settings={"show_default": True})
@click.argument("task")
@click.argument("players", nargs=-1, required=True)
@click.option(
    "--matches",
    type=click.IntRange(2, MOST_MATCHES),
    default=DEFAULT_MATCHES,
    help="For each pair: half from each seat, on the same seeds.",
)
@click.option("--seed", type=common.SEED, default=0, help="The first of the seeds.")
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
@prints(_describe)
def command(
    task: str,
    players: tuple[str, ...],
    matches: int,
    seed: int,
    out: Path | None,
    num_envs: int,
    workers: int | None,
    ray: str | None,
    options: Options,
) -> Iterator[Result]:
    """Play every pair of PLAYERS at the two-player TASK, and rate them.

    A player is any policy, and may be named twice.
    """
    if out is not None:
        if out.suffix.lower() != ".png":
            raise BadValue(f"{out}: the picture's name must end in .png")
        require("matplotlib", "train")
        check_picture(out)
    result = tournament(
        task, players, matches, seed, options, num_envs, True, Workers(workers, ray)
    )
    yield result
    if out is not None:
        from igroteka_agents.league.plots import plot_matrix

        plot_matrix(out, result)
