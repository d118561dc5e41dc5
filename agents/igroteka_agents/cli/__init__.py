"""The `igroteka` command."""

import click

from igroteka_agents.cli import (
    battle,
    benchmark,
    check,
    compare,
    dataset,
    evaluate,
    exploit,
    listing,
    play,
    replay,
    selfplay,
    speed,
    sweep,
    tournament,
    train,
    watch,
)
from igroteka_agents.cli.mistakes import OneLineGroup
from igroteka_agents.envs import RELEASE
from igroteka_agents.workers import collect_seldom


@click.group(cls=OneLineGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(RELEASE, prog_name="igroteka")
def main() -> None:
    """Fast reinforcement-learning environments: train, evaluate, watch and play.

    A TASK is a short name, as `igroteka list` shows, a Gymnasium id, or module:id for your own.
    """
    collect_seldom()


_MODULES = listing, train, evaluate, watch, play, replay, selfplay, tournament, exploit
for module in (*_MODULES, battle, dataset, sweep, compare, benchmark, speed, check):
    main.add_command(module.command)
