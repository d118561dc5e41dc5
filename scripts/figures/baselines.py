"""Train and measure these baselines and pretrained players, or all, into results/baselines.json.

After an interruption, the same command goes on where it stopped.
"""

from pathlib import Path

import click

from igroteka.support.mistakes import BadValue
from igroteka_agents.cli import common
from igroteka_agents.jobs.learning import require_training
from igroteka_agents.policies.files import PRETRAINED
from igroteka_agents.workers import Workers
from published import ROOT, protocol
from published.results import BASELINES, Results

NAMES = [*protocol.ENTRIES, *protocol.PLAYERS]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES), metavar="[NAME]...")
@click.option("--out", type=common.PATH, default="runs/baselines", show_default=True)
@common.workers_flag
def main(names: tuple[str, ...], out: Path, workers: int | None) -> None:
    if not PRETRAINED.resolve().is_relative_to(ROOT):
        raise click.ClickException("Igroteka is installed from elsewhere: use `make baselines`")
    require_training()
    from published.running import reproduce

    entries = [entry for name, entry in protocol.ENTRIES.items() if name in (names or NAMES)]
    players = [player for name, player in protocol.PLAYERS.items() if name in (names or NAMES)]
    try:
        newer = reproduce(entries, players, out, Workers(workers))
    except BadValue as error:
        raise click.ClickException(str(error)) from None
    Results.load(BASELINES).updated(newer).save(BASELINES)


if __name__ == "__main__":
    main()
