"""The `igroteka` command."""

import click

import igroteka
from igroteka_agents.cli import (
    battle,
    bench,
    dataset,
    evaluate,
    exploit,
    listing,
    play,
    replay,
    selfplay,
    sweep,
    tournament,
    train,
    watch,
)
from igroteka_agents.cli.mistakes import OneLineGroup


@click.group(cls=OneLineGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(igroteka.__version__, prog_name="igroteka")
def main() -> None:
    """Fast reinforcement-learning environments: train, evaluate, watch and play.

    A TASK is a short name, as `igroteka list` shows, or a Gymnasium id.
    """


_MODULES = listing, train, evaluate, watch, play, replay, selfplay, tournament, exploit
for module in (*_MODULES, battle, dataset, sweep, bench):
    main.add_command(module.command)
