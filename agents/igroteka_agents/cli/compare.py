"""`igroteka compare`"""

from collections.abc import Iterator
from pathlib import Path

import click

from igroteka_agents.cli import common
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.comparing.comparison import compare
from igroteka_agents.media.pages import check_page


@click.command("compare", epilog=examples("compare runs/a runs/b --out report.html"))
@click.argument("folders", nargs=-1, required=True, type=common.PATH)
@click.option("--out", type=common.PATH, help="Write an .html page, with curves.")
@prints(str)
def command(folders: tuple[Path, ...], out: Path | None) -> Iterator[Result]:
    """Put the runs, sweeps, leagues or benchmark results in FOLDERS side by side.

    Runs in one folder that differ only by their seeds make one row.
    """
    if out is not None:
        check_page(out)
    yield (result := compare(*folders))
    if out is not None:
        result.save(out)
