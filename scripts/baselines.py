"""Reproduce the baselines, and remake the manual's tables and curves from their raw figures."""

from pathlib import Path

import click

from igroteka.support.extras import require
from igroteka_agents.cli import common
from igroteka_agents.cli.mistakes import OneLineGroup
from igroteka_agents.jobs.learning import require_training
from igroteka_agents.policies.files import PRETRAINED
from igroteka_agents.storage.writing import atomic_write
from igroteka_agents.workers import Workers
from published import protocol
from published.results import Results
from published.tables import fill_in

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "docs" / "baselines.json"
CURVES = ROOT / "docs" / "images" / "baselines.png"
PAGES = ROOT / "README.md", ROOT / "docs" / "baselines.md"
NAMES = [*protocol.ENTRIES, *protocol.PLAYERS]


@click.group(cls=OneLineGroup, help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES), metavar="[NAME]...")
@click.option("--out", type=common.PATH, default="runs/baselines", show_default=True)
@common.workers_flag
def run(names: tuple[str, ...], out: Path, workers: int | None) -> None:
    """Train and measure these baselines and pretrained players, or all; then publish.

    After an interruption, the same command goes on where it stopped.
    """
    if not PRETRAINED.resolve().is_relative_to(ROOT):
        raise click.ClickException("Igroteka is installed from elsewhere: use `make baselines`")
    require_training()
    from published.running import reproduce

    entries = [entry for name, entry in protocol.ENTRIES.items() if name in (names or NAMES)]
    players = [player for name, player in protocol.PLAYERS.items() if name in (names or NAMES)]
    newer = reproduce(entries, players, out, Workers(workers))
    Results.load(DATA).updated(newer).save(DATA)
    _publish()


@main.command()
def publish() -> None:
    """Remake the tables and the curves from docs/baselines.json."""
    _publish()


def _publish() -> None:
    require("matplotlib", "train")
    from published.plots import plot_baselines

    results = Results.load(DATA)
    if missing := [name for name in NAMES if name not in {*results.entries, *results.pretrained}]:
        raise click.ClickException(f"{DATA} has no figures yet for {', '.join(missing)}")
    plot_baselines(CURVES, results)
    for page in PAGES:
        text = fill_in(page.read_text("utf-8"), results)
        with atomic_write(page) as file:
            file.write(text.encode())
    click.echo(f"Remade {', '.join(str(path.relative_to(ROOT)) for path in (*PAGES, CURVES))}.")


if __name__ == "__main__":
    main()
